//! The rust-argon2 crate, on one thread.

use argon2::{Config, Variant, Version};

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
    let config = Config {
        secret,
        ad: data,
        mem_cost: memory_kib as u32,
        time_cost: passes as u32,
        lanes: lanes as u32,
        hash_length: length as u32,
        variant: [Variant::Argon2id, Variant::Argon2i, Variant::Argon2d][variant],
        version: [Version::Version13, Version::Version10][version],
        ..Config::default()
    };
    Ok(argon2::hash_raw(password, salt, &config)?)
}
