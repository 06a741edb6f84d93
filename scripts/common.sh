# Shared by the other scripts, which it leaves at the root of the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# rustup adds this to PATH only in new login shells.
PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
programs=${CARGO_TARGET_DIR:-target}/debug

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf '\n%s\n' "$@" >&2; exit 1; }
have() { command -v "$1" >/dev/null; }

# step TITLE COMMAND...: says what is happening, then how long it took.
step() {
  local title=$1 began=$SECONDS
  shift
  say "$title"
  "$@"
  printf '    took %d s\n' $((SECONDS - began)) >&2
}

# Prints the name of a program that can install from conda-forge, or fails.
conda_tool() {
  local tool
  for tool in micromamba mamba conda; do
    if have "$tool"; then echo "$tool"; return; fi
  done
  return 1
}
