# Licensed under the Apache License, Version 2.0: http://www.apache.org/licenses/LICENSE-2.0

FROM gcr.io/oss-fuzz-base/base-builder-rust:ubuntu-24-04

# The image pins an older nightly than this project needs, and ignores rust-toolchain.toml.
ENV RUSTUP_TOOLCHAIN=nightly-2026-05-20
RUN rustup toolchain install $RUSTUP_TOOLCHAIN --profile minimal --component rust-src

# Whoever enrols the project gives this the value of `main_repo` as its default.
ARG REPOSITORY
RUN git clone --depth 1 "${REPOSITORY:?set it to the git URL of dissent}" $SRC/dissent
WORKDIR $SRC/dissent
COPY build.sh $SRC/
