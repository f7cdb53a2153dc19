//! Our circuit: the public inputs are w² and w³ + w + 5.

use ark_ff::Field;
#[releases(">=0.6")]
use ark_relations::gr1cs::{ConstraintSynthesizer, ConstraintSystemRef, SynthesisError, Variable};
use ark_relations::lc;
#[releases("<0.6")]
use ark_relations::r1cs::{ConstraintSynthesizer, ConstraintSystemRef, SynthesisError, Variable};

pub struct Circuit<F>(pub F);

impl<F: Field> ConstraintSynthesizer<F> for Circuit<F> {
    fn generate_constraints(self, system: ConstraintSystemRef<F>) -> Result<(), SynthesisError> {
        let (value, five) = (self.0, F::from(5u64));
        let w = system.new_witness_variable(|| Ok(value))?;
        let x = system.new_input_variable(|| Ok(value.square()))?;
        let y = system.new_input_variable(|| Ok(value.square() * value + value + five))?;
        #[releases("<0.6")]
        system.enforce_constraint(lc!() + w, lc!() + w, lc!() + x)?;
        #[releases("<0.6")]
        system.enforce_constraint(lc!() + x, lc!() + w, lc!() + y - w - (five, Variable::One))?;
        #[releases(">=0.6")]
        system.enforce_r1cs_constraint(|| lc!() + w, || lc!() + w, || lc!() + x)?;
        #[releases(">=0.6")]
        system.enforce_r1cs_constraint(
            || lc!() + x,
            || lc!() + w,
            || lc!() + y - w - (five, Variable::One),
        )?;
        Ok(())
    }
}
