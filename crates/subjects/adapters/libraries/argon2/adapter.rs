//! RustCrypto's Argon2.

use argon2::{Algorithm, Argon2, ParamsBuilder, Version};

use crate::api::{Answer, adapter};

adapter! {
    "argon2" {
        "derive" => derive(password, salt, secret, associated_data, memory_kib, passes, lanes, length, variant, version),
    }
}

#[allow(clippy::too_many_arguments, reason = "each is a field of the case")]
fn derive(
    password: &[u8],
    salt: &[u8],
    secret: &[u8],
    data: &[u8],
    memory_kib: usize,
    passes: usize,
    lanes: usize,
    length: usize,
    variant: usize,
    version: usize,
) -> Answer {
    let mut builder = ParamsBuilder::new();
    #[releases("<0.5")]
    let parameters = {
        builder.m_cost(memory_kib as u32)?.t_cost(passes as u32)?.p_cost(lanes as u32)?.data(data)?;
        builder.params()?
    };
    #[releases(">=0.5")]
    let parameters = {
        builder.m_cost(memory_kib as u32).t_cost(passes as u32).p_cost(lanes as u32);
        builder.data(argon2::AssociatedData::new(data)?).build()?
    };
    let algorithm = [Algorithm::Argon2id, Algorithm::Argon2i, Algorithm::Argon2d][variant];
    let version = [Version::V0x13, Version::V0x10][version];
    let hasher = match secret {
        [] => Argon2::new(algorithm, version, parameters),
        _ => Argon2::new_with_secret(secret, algorithm, version, parameters)?,
    };
    let mut hash = vec![0xaa; length];
    hasher.hash_password_into(password, salt, &mut hash)?;
    Ok(hash)
}
