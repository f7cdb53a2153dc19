# Add this file to `include:` in .gitlab-ci.yml, and set the variables DISSENT_GIT and DISSENT_REV to
# dissent's Git URL and a commit of it. The runner needs Linux 6.2 or later, with Landlock.
.dissent:
  image: rust:1
  before_script:
    - apt-get update && apt-get install --yes valgrind
    # Not from the project's folder, whose Cargo configuration could name a program to run.
    - (cd / && cargo install --locked --git "${DISSENT_GIT:?}" --rev "${DISSENT_REV:?}" dissent)
  artifacts:
    when: always
    paths: [dissent.out/findings]
    reports:
      junit: dissent.xml

# This job builds code that nobody has reviewed. Give it no protected variable.
dissent-audit:
  extends: .dissent
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - dissent audit --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --junit dissent.xml

dissent-gate:
  extends: .dissent
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  variables:
    DISSENT_CACHE: $CI_PROJECT_DIR/.dissent-cache
  cache:
    key: dissent-gate
    when: always
    paths: [dissent.out, .dissent-cache/builds]
  script:
    - dissent gate --time 20m --history dissent.out/history --junit dissent.xml
