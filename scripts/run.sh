#!/usr/bin/env bash
# Opens the console on the sandbox. With no display, runs the sandbox alone.
. "$(dirname "$0")/common.sh"
sandbox=${SANDBOX_DIR:-$PWD/.sandbox}

if [ "$(uname)" = Darwin ] || [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ]; then
  scripts/setup.sh console
  step "Building (the first time takes about 3 minutes on two cores)" cargo build --workspace --locked --bin bulkhead --bin bulkhead-console
  say "Opening the console on the sandbox in $sandbox (about 5 s the first time)"
  exec "$programs/bulkhead-console" --sandbox "$sandbox" --as operator
fi

say "There is no display, so the sandbox will run without the console"
scripts/setup.sh server
step "Building (the first time takes about 2 minutes on two cores)" cargo build --workspace --locked --bin bulkhead
say "Starting the sandbox in $sandbox (about 5 s the first time)"
exec "$programs/bulkhead" sandbox --dir "$sandbox"
