//! Stream ciphers that can seek: ChaCha20, and AES in counter mode.

mod generate;
mod reading;
mod spec;

use self::spec::{APPLY, DATA, Design, NONCE, POSITION, Request, digits, offset};
use crate::case::Case;
use crate::primitive::{Example, Filler, Primitive, Reading};
use crate::primitives::examples;
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::Spec;

pub struct Stream {
    design: Design,
    spec: Spec,
    secrets: [Secret; 2],
}

impl Stream {
    pub fn chacha20() -> Self {
        Self::new(Design::ChaCha)
    }

    pub fn aes_ctr() -> Self {
        Self::new(Design::AesCtr)
    }

    fn new(design: Design) -> Self {
        let secrets = [
            Secret::key(APPLY, 32, move |key| from_the_start(design, key, &[1; 64])),
            Secret {
                field: DATA,
                ..Secret::key(APPLY, 64, move |data| from_the_start(design, &[1; 32], data))
            },
        ];
        Stream { design, spec: design.spec(), secrets }
    }
}

impl Primitive for Stream {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn generate(&self, _operation: u16, route: u16, source: &mut Source) -> Case {
        generate::case(self.design, route, source)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        reading::read(self.design, case)
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&self.spec)
    }

    fn honest(&self, _operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        from_the_start(self.design, &random_bytes(32, dice), &random_bytes(size, dice))
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    fn filler(&self) -> Option<Filler> {
        Some(Filler::Generated)
    }

    /// The same case with a byte to show its keystream, with the nonce of RFC 8439, and begun later. Cutting
    /// the data alone would move its end, which is what most faults turn on.
    fn simpler(&self, case: &Case) -> Vec<Case> {
        let Request { nonce, position, data, .. } = Request::of(case);
        let mut simpler = Vec::new();
        if data.is_empty() {
            simpler.push(case.with_field(DATA, &[0]));
        }
        if self.design == Design::ChaCha && matches!(nonce.len(), 8 | 24) {
            simpler.push(case.with_field(NONCE, &[0; 12]));
        }
        let later = |skipped: usize| {
            let start = offset(position)?.checked_add(skipped as u64)?;
            Some(case.with_field(POSITION, &digits(start)).with_field(DATA, &data[skipped..]))
        };
        let class = self.read(case).class();
        let steps = (0..17).rev().map(|power| 1 << power).filter(|&skipped| skipped < data.len());
        simpler.extend(steps.filter_map(later).filter(|later| self.read(later).class() == class));
        simpler
    }
}

fn from_the_start(design: Design, key: &[u8], data: &[u8]) -> Case {
    let nonce: &[u8] = match design {
        Design::ChaCha => &[7; 12],
        Design::AesCtr => &[7; 16],
    };
    Request { key, nonce, position: &[], data, variant: 0 }.case(&[], &[])
}
