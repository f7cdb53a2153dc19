//! HKDF in the system's OpenSSL.

use openssl::md::{Md, MdRef};
use openssl::pkey::Id;
use openssl::pkey_ctx::{HkdfMode, PkeyCtx};

use crate::api::{Answer, Refusal, adapter};

adapter! {
    "hkdf-md5"(Md::md5())
    | "hkdf-sha1"(Md::sha1())
    | "hkdf-sha224"(Md::sha224())
    | "hkdf-sha256"(Md::sha256())
    | "hkdf-sha384"(Md::sha384())
    | "hkdf-sha512"(Md::sha512())
    | "hkdf-sha3-224"(Md::sha3_224())
    | "hkdf-sha3-256"(Md::sha3_256())
    | "hkdf-sha3-384"(Md::sha3_384())
    | "hkdf-sha3-512"(Md::sha3_512()) {
        "derive" => derive(ikm, info, length, salt),
        "expand" => expand(prk, info, length),
    }
}

fn derive(hash: &MdRef, ikm: &[u8], info: &[u8], length: usize, salt: &[u8]) -> Answer {
    let mut context = begin(hash, ikm, info)?;
    context.set_hkdf_salt(salt)?;
    finish(context, length)
}

fn expand(hash: &MdRef, prk: &[u8], info: &[u8], length: usize) -> Answer {
    let mut context = begin(hash, prk, info)?;
    context.set_hkdf_mode(HkdfMode::EXPAND_ONLY)?;
    finish(context, length)
}

fn begin(hash: &MdRef, key: &[u8], info: &[u8]) -> Result<PkeyCtx<()>, Refusal> {
    let mut context = PkeyCtx::new_id(Id::HKDF)?;
    context.derive_init()?;
    context.set_hkdf_md(hash)?;
    context.set_hkdf_key(key)?;
    context.add_hkdf_info(info)?;
    Ok(context)
}

fn finish(mut context: PkeyCtx<()>, length: usize) -> Answer {
    let mut output = vec![0; length];
    let written = context.derive(Some(&mut output))?;
    output.truncate(written);
    Ok(output)
}
