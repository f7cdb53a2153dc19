name: Nightly
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  full:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        part: [releases, heavy, fuzz, oss-fuzz]
    steps:
      - uses: actions/checkout@v4
        with:
          # A test installs dissent from this repository by Git.
          fetch-depth: 0
          persist-credentials: false
      - run: ci/full ${{ matrix.part }}

  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: |
            dissent.out/corpus
            ~/.cache/dissent/builds
          key: nightly-${{ github.run_id }}
          restore-keys: nightly-
      - uses: ./ci/action
        with:
          arguments: fuzz base64 ed25519 ct-eq --all-subjects --time 20m --jobs 4
