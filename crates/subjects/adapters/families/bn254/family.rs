//! The framing of EIP-196 and EIP-197, which is the precompile's and not a library's.

use crate::api::{Answer, Refusal, sized};

/// Coordinates are big-endian, and in the second group the imaginary part comes first.
pub trait Library {
    type G1: Copy;
    type G2: Copy;
    type Gt: PartialEq;

    fn g1(bytes: &[u8; 64]) -> Result<Self::G1, Refusal>;
    fn g2(bytes: &[u8; 128]) -> Result<Self::G2, Refusal>;
    fn sum(left: Self::G1, right: Self::G1) -> Answer;
    fn product(point: Self::G1, scalar: &[u8; 32]) -> Answer;
    fn pairs_to_one(pairs: &[(Self::G1, Self::G2)], one_by_one: bool) -> bool;

    /// A party's public key in both groups.
    fn public_key(secret: &[u8; 32]) -> (Self::G1, Self::G2);
    fn shared_key(left: Self::G1, right: Self::G2, secret: &[u8; 32]) -> Self::Gt;
    fn one() -> Self::Gt;
}

pub fn add<L: Library>(input: &[u8]) -> Answer {
    L::sum(L::g1(&padded(input, 0))?, L::g1(&padded(input, 64))?)
}

pub fn multiply<L: Library>(input: &[u8]) -> Answer {
    L::product(L::g1(&padded(input, 0))?, &padded(input, 64))
}

pub fn pair<L: Library>(input: &[u8]) -> Answer {
    check::<L>(input, false)
}

pub fn pair_one_by_one<L: Library>(input: &[u8]) -> Answer {
    check::<L>(input, true)
}

pub fn exchange<L: Library>(a: &[u8], b: &[u8], c: &[u8]) -> Answer {
    let secrets: [&[u8; 32]; 3] = [sized(a)?, sized(b)?, sized(c)?];
    let public = secrets.map(L::public_key);
    let keys = [0, 1, 2].map(|at| L::shared_key(public[(at + 1) % 3].0, public[(at + 2) % 3].1, secrets[at]));
    Ok(vec![(keys[0] == keys[1] && keys[1] == keys[2]).into(), (keys[0] == L::one()).into()])
}

fn check<L: Library>(input: &[u8], one_by_one: bool) -> Answer {
    let pair = |bytes: &[u8]| {
        let bytes: &[u8; 192] = sized(bytes)?;
        Ok((L::g1(&padded(bytes, 0))?, L::g2(&padded(bytes, 64))?))
    };
    let pairs = input.chunks(192).map(pair).collect::<Result<Vec<_>, Refusal>>()?;
    Ok([&[0; 31][..], &[L::pairs_to_one(&pairs, one_by_one).into()]].concat())
}

fn padded<const N: usize>(input: &[u8], start: usize) -> [u8; N] {
    core::array::from_fn(|at| input.get(start + at).copied().unwrap_or(0))
}
