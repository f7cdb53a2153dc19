//! Test vectors in Wycheproof's JSON format, as cases.

use anyhow::{Context, Result, bail, ensure};
use dissent_oracles::{Case, Input, Outcome, Primitive, Value};
use dissent_subjects::Error;
use dissent_subjects::process::interrupted;
use serde::Deserialize;
use serde_json::Value as Json;

pub struct Vector {
    pub number: u64,
    pub case: Case,
    /// Absent where the file allows either answer.
    pub expected: Option<Outcome>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    algorithm: String,
    test_groups: Vec<Group>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Group {
    #[serde(default, rename = "type")]
    kind: String,
    /// Older files call it `key`.
    #[serde(default, alias = "key")]
    public_key: Json,
    curve: Option<String>,
    sha: Option<String>,
    tag_size: Option<usize>,
    /// These two are for BLS.
    ciphersuite: Option<String>,
    dst: Option<String>,
    tests: Vec<Test>,
}

/// A test's JSON, with no spaces. As a tree it would take ten times the memory, and a file has many.
#[derive(Deserialize)]
#[serde(from = "Json")]
struct Test(Box<str>);

impl From<Json> for Test {
    fn from(test: Json) -> Self {
        Test(test.to_string().into())
    }
}

/// How the tests of a group become calls.
struct Layout {
    primitive: String,
    operation: &'static str,
    /// Our name for each field of a test, and theirs.
    fields: &'static [(&'static str, &'static str)],
    /// What is the same for the whole group.
    fixed: Vec<(&'static str, String)>,
    /// The field that holds a valid test's answer, unless the operation only decides.
    answer: Option<&'static str>,
}

/// The file's primitive, which must be one of these, and its vectors.
pub fn read(text: &str, primitives: &[&'static dyn Primitive]) -> Result<(&'static str, Vec<Vector>)> {
    let file: File =
        serde_json::from_str(text).context("it is neither a folder nor in Wycheproof's JSON format")?;
    let (mut found, mut vectors) = (None, Vec::new());
    for group in file.test_groups {
        let layout = group.layout(&file.algorithm)?;
        let name = &layout.primitive;
        let primitive = primitives.iter().find(|primitive| primitive.spec().name == *name);
        let spec = primitive
            .with_context(|| format!("it holds tests of {name}; run `dissent fuzz {name}` with it"))?
            .spec();
        ensure!(
            *found.get_or_insert(spec.name.as_str()) == spec.name,
            "it holds tests of several primitives; split it"
        );
        for test in group.tests {
            ensure!(!interrupted(), Error::Interrupted);
            let test: Json = serde_json::from_str(&test.0)?;
            let number = test["tcId"].as_u64().context("a test has no `tcId`")?;
            if has_unequal_lists(&test) {
                continue;
            }
            let (input, expected) = layout.call(&test).with_context(|| format!("test {number}"))?;
            let case =
                input.to_case(spec, layout.operation, "plain").with_context(|| format!("test {number}"))?;
            vectors.push(Vector { number, case, expected });
        }
    }
    Ok((found.context("it holds no test")?, vectors))
}

impl Group {
    fn layout(&self, algorithm: &str) -> Result<Layout> {
        let layout = |primitive: &str, operation, fields, answer| Layout {
            primitive: primitive.to_owned(),
            operation,
            fields,
            fixed: Vec::new(),
            answer,
        };
        let curve = self.curve.as_deref().or(self.public_key["curve"].as_str());
        let signed = |primitive, key: &str| {
            let key =
                self.public_key[key].as_str().with_context(|| format!("a group's key has no `{key}`"))?;
            let fields = &[("message", "msg"), ("signature", "sig")];
            anyhow::Ok(Layout {
                fixed: vec![("public_key", key.to_owned())],
                ..layout(primitive, "verify", fields, None)
            })
        };
        let algorithm = algorithm.to_lowercase();
        Ok(match (algorithm.as_str(), curve) {
            ("eddsa", None | Some("edwards25519")) => signed("ed25519", "pk")?,
            ("ecdsa", Some(curve @ ("secp256r1" | "secp256k1"))) => {
                ensure!(self.sha.as_deref() == Some("SHA-256"), "only ECDSA with SHA-256 can be imported");
                let primitive = if curve == "secp256r1" { "ecdsa-p256" } else { "ecdsa-secp256k1" };
                let mut layout = signed(primitive, "uncompressed")?;
                layout
                    .fixed
                    .push(("format", if self.kind.contains("P1363") { "fixed" } else { "der" }.to_owned()));
                layout
            }
            ("bls", _) if self.kind == "BlsHashToG2" => {
                let fixed = vec![("dst", hex::encode(self.dst.as_deref().context("a group has no `dst`")?))];
                Layout { fixed, ..layout("bls12-381", "hash-to-g2", &[("message", "msg")], Some("expected")) }
            }
            ("bls", _) => {
                let (primitive, suite) = self.bls_scheme()?;
                let lists = &[("public_keys", "pubkeys"), ("messages", "messages"), ("signature", "sig")];
                let mut layout = match self.kind.as_str() {
                    "BlsAggregateVerify" => layout(primitive, "aggregate-verify", lists, None),
                    _ => signed(primitive, "pk")?,
                };
                layout.fixed.push(("suite", suite.to_owned()));
                layout
            }
            ("xdh", Some("curve25519")) if self.kind == "XdhComp" => layout(
                "x25519",
                "agree",
                &[("secret_key", "private"), ("public_key", "public")],
                Some("shared"),
            ),
            ("aes-gcm" | "chacha20-poly1305", _) => {
                let fields =
                    &[("key", "key"), ("nonce", "iv"), ("aad", "aad"), ("ciphertext", "ct"), ("tag", "tag")];
                let fixed = vec![("tag_length", (self.tag_size.unwrap_or(128) / 8).to_string())];
                Layout { fixed, ..layout(&algorithm, "decrypt", fields, Some("msg")) }
            }
            (name, _) if name.starts_with("hmacsha") => {
                let fields = &[("key", "key"), ("message", "msg"), ("tag", "tag")];
                layout(&format!("hmac-{}", name[4..].replace('/', "-")), "verify-truncated", fields, None)
            }
            (name, _) if name.starts_with("hkdf-sha-") => {
                let fields = &[("ikm", "ikm"), ("salt", "salt"), ("info", "info"), ("length", "size")];
                layout(&name.replace("sha-", "sha"), "derive", fields, Some("okm"))
            }
            _ => bail!(
                "it holds `{algorithm}` tests of a kind that can't be imported. These can: Ed25519, ECDSA on P-256 \
                 and secp256k1, raw X25519, AES-GCM, ChaCha20-Poly1305, HMAC, HKDF and BLS"
            ),
        })
    }

    /// Our primitive and suite for the group's ciphersuite.
    fn bls_scheme(&self) -> Result<(&'static str, &'static str)> {
        let name = self.ciphersuite.as_deref().context("a group has no `ciphersuite`")?;
        let primitive = if name.starts_with("BLS_SIG_BLS12381G1") { "bls-min-sig" } else { "bls-min-pk" };
        match name.split_once("_XMD:SHA-256_SSWU_RO_") {
            Some((_, "NUL_")) => Ok((primitive, "basic")),
            Some((_, "POP_")) => Ok((primitive, "proof-of-possession")),
            _ => bail!("tests of the ciphersuite `{name}` can't be imported"),
        }
    }
}

/// A case pairs each key with a message, so no subject can be given such a test.
fn has_unequal_lists(test: &Json) -> bool {
    let [keys, messages] = ["pubkeys", "messages"].map(|field| test[field].as_array().map(Vec::len));
    keys != messages && test["result"] == "invalid"
}

/// Bitcoin refuses a signature whose `s` is in the upper half, and SEC 1 doesn't. The search holds each library to its own rule.
fn is_bitcoins_own_rule(test: &Json) -> bool {
    test["flags"].as_array().into_iter().flatten().any(|flag| flag == "SignatureMalleabilityBitcoin")
}

impl Layout {
    fn call(&self, test: &Json) -> Result<(Input, Option<Outcome>)> {
        let mut input = Input(
            self.fixed.iter().map(|(name, word)| ((*name).to_owned(), Value::Word(word.clone()))).collect(),
        );
        for &(ours, theirs) in self.fields {
            let value =
                Value::deserialize(&test[theirs]).with_context(|| format!("it has no usable `{theirs}`"))?;
            input.0.insert(ours.to_owned(), value);
        }
        let expected = match (test["result"].as_str().unwrap_or_default(), self.answer) {
            ("invalid", _) if is_bitcoins_own_rule(test) => None,
            ("valid", Some(field)) => {
                let answer = test[field].as_str().with_context(|| format!("it has no `{field}`"))?;
                Some(Outcome::ok(hex::decode(answer).with_context(|| format!("its `{field}` is not hex"))?))
            }
            (result @ ("valid" | "invalid"), _) => Some(Outcome::decision(result == "valid")),
            ("acceptable", _) => None,
            (other, _) => bail!("it has the result `{other}`; write valid, invalid or acceptable"),
        };
        Ok((input, expected))
    }
}
