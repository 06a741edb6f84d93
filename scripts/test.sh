#!/usr/bin/env bash
# Runs every check and test. With `lint`, only the checks.
. "$(dirname "$0")/common.sh"

check_ui() {
  npm --prefix ui run --silent lint
  npm --prefix ui run --silent typecheck
}

if [ "${1:-}" = lint ]; then scripts/setup.sh console; else scripts/setup.sh test; fi
step "rustfmt" cargo fmt --all --check
step "Biome and tsc" check_ui
step "clippy (the first time takes about 2 minutes on two cores)" cargo clippy --workspace --locked --all-targets -- -D warnings
[ "${1:-}" != lint ] || exit 0

step "Building the programs (the first time takes about 3 minutes)" cargo build --workspace --locked --bins
step "Installing the openai and anthropic SDKs" scripts/peers.sh sdks >/dev/null
step "Installing an OpenID provider" scripts/peers.sh oidc >/dev/null
skip=
if have llama-server || conda_tool >/dev/null; then
  step "Installing llama.cpp and a small model (the first time downloads about 400 MB)" scripts/peers.sh llama >/dev/null
else
  skip=real_model::
fi
step "Unit, API and window tests" cargo test --workspace --locked --no-fail-fast --tests -- ${skip:+--skip "$skip"}
[ -z "$skip" ] || say "Not run: the test against a real model, which needs llama-server, micromamba, mamba or conda on PATH"
say "All passed in $SECONDS s"
