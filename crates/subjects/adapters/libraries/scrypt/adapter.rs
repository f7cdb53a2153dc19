//! RustCrypto's scrypt.

#[releases(">=0.6")]
use scrypt::Params;
#[releases("<0.6")]
use scrypt::ScryptParams as Params;

use crate::api::{Answer, Refusal, adapter};

adapter! {
    "scrypt" {
        "derive" => derive(password, salt, length, log_n, r, p),
        "check-parameters" => check(log_n, r, p),
    }
}

fn derive(password: &[u8], salt: &[u8], length: usize, log_n: usize, r: usize, p: usize) -> Answer {
    let mut key = vec![0xaa; length];
    scrypt::scrypt(password, salt, &parameters(log_n, r, p)?, &mut key)?;
    Ok(key)
}

fn check(log_n: usize, r: usize, p: usize) -> Answer {
    parameters(log_n, r, p).map(|_| Vec::new())
}

fn parameters(log_n: usize, r: usize, p: usize) -> Result<Params, Refusal> {
    let log_n = u8::try_from(log_n).map_err(|_| Refusal::Unsupported)?;
    #[releases("<0.11")]
    let parameters = Params::new(log_n, r as u32, p as u32)?;
    // Only PHC strings use this length.
    #[releases(">=0.11, <0.12")]
    let parameters = Params::new(log_n, r as u32, p as u32, Params::RECOMMENDED_LEN)?;
    #[releases(">=0.12")]
    let parameters = Params::new(log_n, r as u32, p as u32)?;
    Ok(parameters)
}
