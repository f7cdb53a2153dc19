//! The calls of ring, and of aws-lc-rs, which has its API.

macro_rules! calls_of {
    ($library:ident) => {
        use $crate::api::{Answer, Refusal};
        use $library::pbkdf2;

        fn derive(
            algorithm: pbkdf2::Algorithm,
            password: &[u8],
            salt: &[u8],
            iterations: usize,
            length: usize,
        ) -> Answer {
            let iterations = core::num::NonZeroU32::new(iterations as u32).ok_or(Refusal::Unsupported)?;
            let mut key = vec![0xaa; length];
            pbkdf2::derive(algorithm, iterations, salt, password, &mut key);
            Ok(key)
        }
    };
}
pub(crate) use calls_of;
