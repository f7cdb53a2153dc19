# Add this file to `include:` in .gitlab-ci.yml. The runner needs Linux 6.2 or later, with Landlock.
.dissent:
  image: rust:1
  variables:
    DISSENT_GIT: "@GIT@"
    DISSENT_REV: "@REV@"
    # The folder of Cargo.lock.
    DISSENT_FOLDER: "@FOLDER@"
    # In a branch pipeline, a branch's acceptances count only in the project of this path, and not in its forks.
    DISSENT_PROJECT: "@PROJECT@"
    # Set this to "true" only if your own jobs run in merge request pipelines. Otherwise the audit would start a
    # pipeline that holds nothing else, and that one would decide whether a merge request can be merged.
    DISSENT_MERGE_REQUESTS: "@MERGE_REQUESTS@"
    DISSENT_CACHE: $CI_PROJECT_DIR/.dissent/cache
  cache:
    - key: dissent-binary-$DISSENT_REV
      paths: [.dissent/bin]
  before_script:
    - apt-get update && apt-get install --yes valgrind
    - git clone --depth 1 https://github.com/RustSec/advisory-db "${CARGO_HOME:-$HOME/.cargo}/advisory-db"
    # A branch must not bring a dissent of its own.
    - test -z "$(git ls-files .dissent)"
    # Not from the project's folder, whose Cargo configuration could name a program to run.
    - |
      if [ ! -x .dissent/bin/dissent ]; then
        (cd / && cargo install --locked --root "$CI_PROJECT_DIR/.dissent" --git "${DISSENT_GIT:?}" --rev "${DISSENT_REV:?}" dissent)
      fi
  artifacts:
    when: always
    paths: [dissent.out/findings]
    reports:
      junit: dissent.xml

# This job builds code that nobody has reviewed. Give it no protected variable.
dissent-audit:
  extends: .dissent
  rules:
    - if: $DISSENT_MERGE_REQUESTS == "true" && $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $DISSENT_MERGE_REQUESTS != "true" && $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0"
  script:
    - |
      trust=
      if [ -n "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}" ]; then
        base=$CI_MERGE_REQUEST_DIFF_BASE_SHA
        if [ "$CI_MERGE_REQUEST_SOURCE_PROJECT_ID" = "$CI_MERGE_REQUEST_PROJECT_ID" ]; then trust=--trust-acceptances; fi
      else
        git fetch origin "$CI_DEFAULT_BRANCH"
        base=FETCH_HEAD
        if [ "$CI_PROJECT_PATH" = "$DISSENT_PROJECT" ]; then trust=--trust-acceptances; fi
      fi
      .dissent/bin/dissent audit --base "$base" --manifest-path "$DISSENT_FOLDER/Cargo.toml" --install-toolchain $trust --junit dissent.xml

dissent-gate:
  extends: .dissent
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  cache:
    - key: dissent-binary-$DISSENT_REV
      paths: [.dissent/bin]
    - key: dissent-gate
      when: always
      paths: [dissent.out, .dissent/cache/builds, .dissent/cache/sources]
  script:
    - .dissent/bin/dissent gate --manifest-path "$DISSENT_FOLDER/Cargo.toml" --install-toolchain --time 20m --history dissent.out/history --junit dissent.xml
