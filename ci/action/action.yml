name: dissent
description: Installs dissent from this action's own revision, and runs one command.
inputs:
  arguments:
    description: The command and its options, split at white space, such as "audit --base origin/main".
    required: true
  working-directory:
    description: The folder of the Cargo project.
    default: .
runs:
  using: composite
  steps:
    - name: Install dissent
      shell: bash
      # Not from the project's folder, whose Cargo configuration could name a program to run.
      working-directory: ${{ runner.temp }}
      run: |
        command -v valgrind || { sudo apt-get update && sudo apt-get install --yes valgrind; }
        [ -d ~/.cargo/advisory-db ] || git clone --depth 1 https://github.com/RustSec/advisory-db ~/.cargo/advisory-db
        rustup toolchain install --profile minimal --no-self-update stable
        cargo +stable install --locked --path "$GITHUB_ACTION_PATH/../.."
    - name: Run dissent
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        read -r -d '' -a arguments <<< "$ARGUMENTS" || true
        case " ${arguments[*]} " in
          *" --summary"* | *" --plan "*) ;;
          " audit "* | " fuzz "* | " gate "* | " merge "*) arguments+=(--summary "$GITHUB_STEP_SUMMARY") ;;
        esac
        dissent "${arguments[@]}"
