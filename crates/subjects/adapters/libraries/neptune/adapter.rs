//! neptune, with circomlib's parameters. An arity is a type, so each has its own code.

use std::sync::OnceLock;

use ff::PrimeField;
use neptune::hash_type::HashType;
use neptune::poseidon::{HashMode, PoseidonConstants};
use neptune::{Arity, Poseidon, Strength};
use typenum::*;

use super::family::{FULL_ROUNDS, Fr, FrRepr, parameters, partial_rounds};
use crate::api::{Answer, Refusal, adapter, sized};

adapter! {
    "poseidon" {
        "hash" => hash(inputs, byte_order),
        "hash" via "unoptimised" => hash_by_the_book(inputs, byte_order),
    }
}

fn hash(inputs: Vec<&[u8]>, byte_order: usize) -> Answer {
    run(&inputs, byte_order, HashMode::OptimizedStatic)
}

fn hash_by_the_book(inputs: Vec<&[u8]>, byte_order: usize) -> Answer {
    run(&inputs, byte_order, HashMode::Correct)
}

fn run(inputs: &[&[u8]], byte_order: usize, mode: HashMode) -> Answer {
    let ordered =
        |bytes: [u8; 32]| if byte_order == 0 { core::array::from_fn(|at| bytes[31 - at]) } else { bytes };
    let element =
        |input: &&[u8]| Ok(Fr::from_repr_vartime(FrRepr(ordered(sized(input)?))).ok_or("out of range")?);
    let inputs = inputs.iter().map(element).collect::<Result<Vec<Fr>, Refusal>>()?;
    macro_rules! by_arity {
        ($($arity:ident)*) => {
            match inputs.len() {
                $(count if count == $arity::USIZE => {
                    static CONSTANTS: OnceLock<PoseidonConstants<Fr, $arity>> = OnceLock::new();
                    permute(&CONSTANTS, &inputs, mode)?
                })*
                _ => return Err(Refusal::Unsupported),
            }
        };
    }
    Ok(ordered(by_arity!(U1 U2 U3 U4 U5 U6 U7 U8 U9 U10 U11 U12 U13 U14 U15 U16).to_repr().0).to_vec())
}

/// circomlib's hash is the first word of the state, where neptune's own is the second.
fn permute<A: Arity<Fr>>(
    kept: &OnceLock<PoseidonConstants<Fr, A>>,
    inputs: &[Fr],
    mode: HashMode,
) -> Result<Fr, Refusal> {
    let mut hasher = Poseidon::new(kept.get_or_init(|| {
        let ((constants, matrix), partial) = (parameters(A::USIZE), partial_rounds(A::USIZE));
        let width = A::USIZE + 1;
        PoseidonConstants::new_from_parameters(
            width,
            matrix,
            constants,
            FULL_ROUNDS,
            partial,
            HashType::Sponge,
            Strength::Standard,
        )
    }));
    inputs.iter().try_for_each(|input| hasher.input(*input).map(drop))?;
    hasher.hash_in_mode(mode);
    Ok(hasher.elements[0])
}
