#!/bin/bash
# Licensed under the Apache License, Version 2.0: http://www.apache.org/licenses/LICENSE-2.0
#
# Builds every cargo-fuzz target into $OUT, with its seeds, dictionary and options.
# OSS-Fuzz and ClusterFuzzLite both run this file.
set -euo pipefail

cd "$SRC/dissent"
cargo fuzz build -O --fuzz-dir fuzz
binaries="${CARGO_TARGET_DIR:-fuzz/target}/$(rustc --print host-tuple)/release"

for source in fuzz/fuzz_targets/*.rs; do
    target=$(basename "$source" .rs)
    cp "$binaries/$target" "corpora/$target.dict" "$OUT/"
    python3 -m zipfile --create "$OUT/${target}_seed_corpus.zip" "corpora/$target"/*
    # Generators make long cases from short inputs, so longer inputs would only slow the search.
    printf '[libfuzzer]\nmax_len = 512\n' >"$OUT/$target.options"
done
