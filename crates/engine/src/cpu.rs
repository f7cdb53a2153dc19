//! What this processor is, and which of the features that libraries choose their back ends by it has.

use std::fs;

pub fn model() -> String {
    let about = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model =
        about.lines().find(|line| line.starts_with("model name")).and_then(|line| line.split_once(':'));
    format!("{} {}", std::env::consts::ARCH, model.map_or("", |(_, model)| model.trim())).trim().to_owned()
}

pub fn features() -> Vec<&'static str> {
    macro_rules! detected {
        ($detect:ident: $($name:tt)*) => {
            [$(($name, std::arch::$detect!($name))),*].into_iter().filter(|found| found.1).map(|found| found.0).collect()
        };
    }
    #[cfg(target_arch = "x86_64")]
    return detected!(is_x86_feature_detected: "sse4.1" "avx2" "avx512f" "avx512ifma" "bmi2" "adx" "aes" "vaes" "pclmulqdq" "sha");
    #[cfg(target_arch = "aarch64")]
    return detected!(is_aarch64_feature_detected: "neon" "aes" "sha2" "sha3");
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    return Vec::new();
}

/// With the rarer ones, which a history doesn't tell machines apart by.
pub fn all_features() -> Vec<String> {
    #[cfg(target_arch = "x86_64")]
    let rarer = [
        ("vpclmulqdq", is_x86_feature_detected!("vpclmulqdq")),
        ("gfni", is_x86_feature_detected!("gfni")),
        ("avx512vbmi", is_x86_feature_detected!("avx512vbmi")),
        ("sha512", is_x86_feature_detected!("sha512")),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let rarer: [(&str, bool); 0] = [];
    let rarer = rarer.into_iter().filter_map(|(name, is_present)| is_present.then_some(name));
    features().into_iter().chain(rarer).map(str::to_owned).collect()
}
