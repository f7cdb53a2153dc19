//! Small items that calls may name. A finding shows those that it uses.

use dissent_oracles::calls::Helper;

use crate::types::{RECORDER, SEEDED, World, is_of_serde};

const FILLED: &str = "fn filled<A: Default + AsMut<[u8]>>(bytes: &[u8]) -> A { let mut a = A::default(); a.as_mut().iter_mut().zip(bytes).for_each(|(to, from)| *to = *from); a }";
const PADDED: &str = "fn padded<const N: usize>(bytes: &[u8]) -> [u8; N] { std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)) }";
const IF_READY: &str = "fn if_ready<F: IntoFuture>(future: F) -> Option<F::Output> { match Future::poll(std::pin::pin!(future.into_future()), &mut std::task::Context::from_waker(std::task::Waker::noop())) { std::task::Poll::Ready(value) => Some(value), _ => None } }";
const FORMATTED: &str = "struct Formatted<F: Fn(&mut std::fmt::Formatter<'_>) -> std::fmt::Result>(F); impl<F: Fn(&mut std::fmt::Formatter<'_>) -> std::fmt::Result> std::fmt::Display for Formatted<F> { fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result { (self.0)(f) } }";
const GENERATOR: &str = "#[derive(Clone, Debug)] struct Seeded(u64);
impl Seeded { fn word(&mut self) -> u64 { self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407); self.0 ^ self.0 >> 29 } }";

pub fn helpers(world: &World) -> Vec<Helper> {
    let helper = |name: &str, source: String| Helper { name: name.to_owned(), source };
    let mut helpers: Vec<Helper> =
        [("filled(", FILLED), ("padded(", PADDED), ("if_ready(", IF_READY), ("Formatted(", FORMATTED)]
            .map(|(name, source)| helper(name, source.to_owned()))
            .into();
    helpers.extend(generator_impls(world).map(|impls| helper(SEEDED, format!("{GENERATOR}\n{impls}"))));
    let serde =
        world.dependencies.iter().find(|api| api.traits.keys().any(|name| is_of_serde(name, "Serializer")));
    helpers.extend(
        serde.map(|serde| helper(RECORDER, include_str!("recorder.txt").replace("SERDE", &serde.name))),
    );
    helpers
}

/// The traits have had other names and methods in each release of rand_core.
fn generator_impls(world: &World) -> Option<String> {
    let (name, marker) =
        [("RngCore", "CryptoRng"), ("TryRng", "TryCryptoRng")].into_iter().rfind(|(name, _)| {
            world.trait_named(&format!("rand_core::{name}")).is_some_and(|it| !it.methods.is_empty())
        })?;
    let fill = "for byte in bytes { *byte = (self.word() >> 32) as u8 }";
    let mut items =
        String::from(if name == "TryRng" { "type Error = std::convert::Infallible; " } else { "" });
    for method in &world.trait_named(&format!("rand_core::{name}"))?.methods {
        let error = if name == "TryRng" { "Self::Error" } else { "rand_core::Error" };
        items += &match method.name.as_str() {
            "next_u32" => "fn next_u32(&mut self) -> u32 { (self.word() >> 32) as u32 } ".to_owned(),
            "next_u64" => "fn next_u64(&mut self) -> u64 { self.word() } ".to_owned(),
            "fill_bytes" => format!("fn fill_bytes(&mut self, bytes: &mut [u8]) {{ {fill} }} "),
            "try_next_u32" => format!(
                "fn try_next_u32(&mut self) -> Result<u32, {error}> {{ Ok((self.word() >> 32) as u32) }} "
            ),
            "try_next_u64" => {
                format!("fn try_next_u64(&mut self) -> Result<u64, {error}> {{ Ok(self.word()) }} ")
            }
            "try_fill_bytes" => format!(
                "fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), {error}> {{ {fill}; Ok(()) }} "
            ),
            _ => continue,
        };
    }
    Some(format!("impl rand_core::{name} for Seeded {{ {items}}}\nimpl rand_core::{marker} for Seeded {{}}"))
}
