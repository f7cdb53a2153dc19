# What .ci/run and ci/full share. They source it at the top of the checkout.
# shellcheck shell=bash

tools=$PWD/target/tools
# The Python workers find cryptography and PyNaCl in the first of these.
PATH=$tools-python/bin:$PATH:$tools/bin:$tools-fuzz/bin:$tools-node/node_modules/.bin
# Nothing here is compiled twice.
export CARGO_INCREMENTAL=0
# A test that lacks a tool then fails, where it would be skipped.
export TOOLS_ARE_INSTALLED=1

step() {
    local started=$SECONDS
    echo "==> $*"
    "$@"
    echo "<== $((SECONDS - started)) s"
}

# Each argument is PROGRAM:PACKAGE, and the package is installed if the program is missing.
need_packages() {
    local pair missing=() sudo=
    for pair in "$@"; do
        command -v "${pair%%:*}" >/dev/null || missing+=("${pair#*:}")
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || sudo=sudo
    $sudo apt-get update
    $sudo apt-get install --yes --no-install-recommends "${missing[@]}"
}

need_openssl() {
    need_packages pkg-config:pkg-config
    # A library has no program to look for.
    pkg-config --exists openssl || need_packages :libssl-dev
}

need_peers() {
    need_packages go:golang-go javac:default-jdk-headless npm:npm
    if [[ ! -x $tools-python/bin/mypy ]]; then
        python3 -m venv "$tools-python"
        "$tools-python/bin/pip" install --quiet cryptography pynacl ruff==0.14.0 mypy==1.18.2 check-jsonschema
    fi
}

need_linters() {
    { cargo fmt --version && cargo clippy --version; } || rustup component add rustfmt clippy
    command -v oxlint || npm install --silent --prefix "$tools-node" oxlint@1.20.0
    if command -v actionlint && command -v shellcheck; then
        return
    elif command -v micromamba; then
        micromamba create --quiet --yes --prefix "$tools" --channel conda-forge actionlint shellcheck
    else
        need_packages shellcheck:shellcheck
        GOBIN=$tools/bin go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7
    fi
}

# The oldest Rust that adapters and harnesses must compile on.
need_older_rust() {
    if [[ -x $tools-rust/bin/rustc ]]; then
        OLDER_RUST=$tools-rust
    elif command -v micromamba; then
        micromamba create --quiet --yes --prefix "$tools-rust" --channel conda-forge rust=1.85
        OLDER_RUST=$tools-rust
    else
        rustup toolchain install 1.85 --profile minimal
        OLDER_RUST=$(rustup run 1.85 rustc --print sysroot)
    fi
    export OLDER_RUST
}

# For `--target`. The standard libraries are built from their sources, which SP1's guests need in any case.
need_emulators() {
    need_packages qemu-arm:qemu-user aarch64-linux-gnu-gcc:gcc-aarch64-linux-gnu node:nodejs
    [[ -e /usr/aarch64-linux-gnu/lib/libc.a ]] || need_packages :libc6-dev-arm64-cross
    local library=lib/rustlib/src/rust/library release
    if [[ -d $(rustc --print sysroot)/$library ]]; then
        return
    elif command -v micromamba; then
        release=$(rustc --version | cut -d ' ' -f 2)
        [[ -d $tools-src-$release/$library ]] ||
            micromamba create --quiet --yes --no-deps --prefix "$tools-src-$release" --channel conda-forge "rust-src=$release"
        export RUST_SRC_PATH=$tools-src-$release/$library
    else
        rustup component add rust-src
    fi
}

need_cargo_fuzz() {
    rustup run nightly rustc --version || rustup toolchain install nightly --profile minimal
    cargo fuzz --version || cargo install --locked --debug --root "$tools-fuzz" cargo-fuzz
}
