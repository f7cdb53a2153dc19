# OSS-Fuzz also requires `homepage`, `main_repo` and `primary_contact`. Whoever enrols the project adds them.
base_os_version: ubuntu-24-04
language: rust
sanitizers:
  - address
fuzzing_engines:
  - libfuzzer
