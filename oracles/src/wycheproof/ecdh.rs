//! Tests of Diffie-Hellman on Weierstrass curves.

use super::test::{Test, TestError, Translation, bytes, text};

pub fn translate(test: &Test) -> Result<Translation, TestError> {
    if matches!(test.kind(), "EcdhPemTest" | "EcdhWebcryptoTest") {
        return Err(TestError::Unsupported("ECDH with keys in PEM or JWK".to_owned()));
    }
    // The width of the curve's integers in bytes, and RFC 5480's `AlgorithmIdentifier` for its keys.
    let (primitive, width, algorithm) = match (test.algorithm, test.curve()) {
        ("ecdh", Some("secp256r1")) => ("ecdh-p256", 32, "301306072a8648ce3d020106082a8648ce3d030107"),
        ("ecdh", Some("secp384r1")) => ("ecdh-p384", 48, "301006072a8648ce3d020106052b81040022"),
        ("ecdh", Some("secp256k1")) => ("ecdh-secp256k1", 32, "301006072a8648ce3d020106052b8104000a"),
        _ => return Ok(Translation::Foreign),
    };
    let public = text(test.fields, "public")?;
    let point = if test.kind() == "EcdhEcpointTest" { Some(public) } else { point_in(public, algorithm) };
    // The other tests are of the parser of the wrapping, which no case has.
    let Some(point) = point else { return Ok(Translation::Calls(Vec::new())) };
    // The secret is written as in ASN.1, with no fixed length and at times with a zero for its sign.
    let secret = hex::encode(bytes(test.fields, "private")?);
    let secret = format!("{:0>digits$}", secret.trim_start_matches('0'), digits = 2 * width);
    let call = test.call(primitive, "agree", &[], Some("shared"))?;
    Ok(call.with("secret_key", secret).with("public_key", point).into())
}

/// The point in a `SubjectPublicKeyInfo` that is strict DER and names this algorithm. All are in hex.
fn point_in<'a>(key: &'a str, algorithm: &str) -> Option<&'a str> {
    let contents = contents_of("30", key)?;
    contents_of("03", contents.strip_prefix(algorithm)?)?.strip_prefix("00")
}

/// What an element holds, if it has this tag and a length under 128.
fn contents_of<'a>(tag: &str, element: &'a str) -> Option<&'a str> {
    let (length, contents) = element.strip_prefix(tag)?.split_at_checked(2)?;
    let length = usize::from_str_radix(length, 16).ok()?;
    (length < 128 && contents.len() == 2 * length).then_some(contents)
}
