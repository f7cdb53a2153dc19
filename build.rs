//! Exports the hooks that guided subjects call. A plain `--export-dynamic` would also keep
//! libFuzzer's entry point, which needs a fuzz target that this binary doesn't have.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_apple = std::env::var("CARGO_CFG_TARGET_VENDOR").is_ok_and(|vendor| vendor == "apple");
    for pattern in ["__sanitizer_cov_*", "__wrap_*"] {
        match is_apple {
            true => println!("cargo::rustc-link-arg-bin=dissent=-Wl,-exported_symbol,_{pattern}"),
            false => println!("cargo::rustc-link-arg-bin=dissent=-Wl,--export-dynamic-symbol={pattern}"),
        }
    }
}
