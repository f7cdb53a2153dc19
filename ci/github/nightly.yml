# Runs the gate on four machines each night, and carries the merged corpus and the history over to the next.
# Set the repository variables DISSENT_GIT and DISSENT_REV to dissent's Git URL and a commit of it.
name: dissent nightly
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
env:
  DISSENT_GIT: ${{ vars.DISSENT_GIT }}
  DISSENT_REV: ${{ vars.DISSENT_REV }}
jobs:
  shard:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Cache dissent and its builds
        uses: actions/cache@v4
        with:
          path: |
            ~/dissent
            ~/.cache/dissent/builds
          key: dissent-builds-${{ env.DISSENT_REV }}-${{ hashFiles('**/Cargo.lock') }}
          restore-keys: dissent-builds-${{ env.DISSENT_REV }}-
      - uses: actions/cache/restore@v4
        with:
          path: dissent.out
          key: dissent-corpus-${{ github.run_id }}
          restore-keys: dissent-corpus-
      - name: Install dissent and Valgrind
        run: |
          rm -f dissent.out/report.json
          sudo apt-get update && sudo apt-get install --yes valgrind
          cargo install --locked --root ~/dissent --git "${DISSENT_GIT:?}" --rev "${DISSENT_REV:?}" dissent
      # The merge gives the verdict, and counts a shard that failed or is missing.
      - run: ~/dissent/bin/dissent gate --time 20m --jobs "$(nproc)" --shard ${{ matrix.shard }}/4 --history dissent.out/history
        continue-on-error: true
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: dissent.out

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/cache/restore@v4
        with:
          path: |
            ~/dissent
            ~/.cache/dissent/builds
          key: dissent-builds-${{ env.DISSENT_REV }}-${{ hashFiles('**/Cargo.lock') }}
      - run: cargo install --locked --root ~/dissent --git "${DISSENT_GIT:?}" --rev "${DISSENT_REV:?}" dissent
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - run: ~/dissent/bin/dissent merge shards/shard-{1,2,3,4} --summary "$GITHUB_STEP_SUMMARY"
      - name: Join the histories, and write the page
        if: ${{ !cancelled() }}
        continue-on-error: true
        run: |
          for history in shards/*/history; do
            if [ -d "$history" ]; then cp -r "$history" dissent.out; fi
          done
          ~/dissent/bin/dissent report --history dissent.out/history
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: dissent.out/report.html
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: dissent.out
          key: dissent-corpus-${{ github.run_id }}
