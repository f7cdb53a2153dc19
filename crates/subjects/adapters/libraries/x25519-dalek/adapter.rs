//! x25519-dalek.

use x25519_dalek::{PublicKey, SharedSecret, StaticSecret, x25519};

use crate::api::{Answer, Refusal, adapter, sized};

adapter! {
    "x25519" {
        "derive-public-key" => derive_public_key(secret_key),
        "agree" => agree(secret_key, public_key),
        "agree" via "function" => agree_by_function(secret_key, public_key),
    }
    #[releases(">=1.2")]
    "x25519" in "contributory" {
        "agree" => agree_if_contributory(secret_key, public_key),
    }
}

fn derive_public_key(secret_key: &[u8]) -> Answer {
    Ok(PublicKey::from(&StaticSecret::from(sized::<[u8; 32]>(secret_key)?)).as_bytes().to_vec())
}

fn agree(secret_key: &[u8], public_key: &[u8]) -> Answer {
    Ok(shared(secret_key, public_key)?.as_bytes().to_vec())
}

fn agree_by_function(secret_key: &[u8], public_key: &[u8]) -> Answer {
    Ok(x25519(sized(secret_key)?, sized(public_key)?).to_vec())
}

#[releases(">=1.2")]
fn agree_if_contributory(secret_key: &[u8], public_key: &[u8]) -> Answer {
    let shared = shared(secret_key, public_key)?;
    Ok(shared.was_contributory().then(|| shared.as_bytes().to_vec()).ok_or("not contributory")?)
}

fn shared(secret_key: &[u8], public_key: &[u8]) -> Result<SharedSecret, Refusal> {
    let (secret, public): ([u8; 32], [u8; 32]) = (sized(secret_key)?, sized(public_key)?);
    Ok(StaticSecret::from(secret).diffie_hellman(&public.into()))
}
