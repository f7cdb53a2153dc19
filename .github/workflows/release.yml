# Attaches a Linux binary to the release of each version tag.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  linux:
    # The binary needs a C library no older than this machine's.
    runs-on: ubuntu-22.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build
        run: cargo build --release --locked
      - name: Pack
        run: |
          archive=dissent-x86_64-unknown-linux-gnu.tar.gz
          tar --create --gzip --file "$archive" --directory target/release dissent cargo-dissent
          sha256sum "$archive" > "$archive.sha256"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md dissent-*.tar.gz*
