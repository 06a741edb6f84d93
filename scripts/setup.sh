#!/usr/bin/env bash
# Installs what is missing for `server`, `console` or `test` (each includes the one before), or prints the remedy.
. "$(dirname "$0")/common.sh"
goal=$1
rust_min=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
node_min=20.19
missing=()

at_least() { [ "$(printf '%s\n' "$1" "$2" | sort -V | head -n 1)" = "$2" ]; }

# need PACKAGE COMMAND...: the Debian package is missing if the command fails.
need() {
  local package=$1
  shift
  "$@" >/dev/null 2>&1 || missing+=("$package")
}

check_rust() {
  have cargo || fail "Rust $rust_min or newer is needed. Install it with:" \
    "  curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh"
  at_least "$(rustc --version | cut -d ' ' -f 2)" "$rust_min" ||
    fail "Rust $rust_min or newer is needed, not $(rustc --version). Run:" "  rustup update stable"
  if [ "$goal" = test ] && ! { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1; then
    step "Installing rustfmt and clippy" rustup component add rustfmt clippy
  fi
}

check_node() {
  have npm && have node && at_least "$(node --version | tr -d v)" "$node_min" ||
    fail "Node.js $node_min or newer is needed, with npm. Install it from https://nodejs.org/en/download"
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Asks for a password only when someone is there to type it.
can_install() {
  [ "$(id -u)" != 0 ] || return 0
  have sudo || return 1
  sudo -n true 2>/dev/null || { [ -t 0 ] && say "sudo is needed to install: ${missing[*]}" && sudo -v; }
}

install_with_apt() {
  as_root apt-get update -qq || say "Some package lists could not be updated; trying with those at hand"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Bulkhead installs PostgreSQL itself when it has a conda tool. Without one, it needs the system's.
check_postgres() {
  local control package
  if [ -n "${BULKHEAD_POSTGRES_BIN:-}" ] || conda_tool >/dev/null; then return; fi
  for control in /usr/share/postgresql/{1[6-9],2?}/extension /usr/pgsql-*/share/extension /usr/share/{pgsql,postgresql}/extension \
    {/opt/homebrew,/usr/local}/share/postgresql*/extension {/var/lib,"${XDG_DATA_HOME:-$HOME/.local/share}"}/bulkhead/postgres/share/extension; do
    if [ -f "$control/vector.control" ]; then return; fi
  done
  package=$(apt-cache search --names-only '^postgresql-(1[6-9]|2[0-9])-pgvector$' 2>/dev/null | cut -d ' ' -f 1 | sort -V | tail -n 1) || true
  [ -n "$package" ] || fail "PostgreSQL 16 or newer is needed, with pgvector. Do one of these, then run this again:" \
    "  - put micromamba on PATH (https://mamba.readthedocs.io), and Bulkhead installs the rest" \
    "  - Debian 13, Ubuntu 24.04: sudo apt-get update" \
    "  - macOS: brew install postgresql@17 pgvector" \
    "  - set BULKHEAD_POSTGRES_BIN to the bin folder of your own build"
  missing+=("${package%-pgvector}" "$package")
}

install_system_packages() {
  [ "$(uname)" = Linux ] || return 0
  need build-essential have cc
  if [ "$goal" != server ]; then
    need pkg-config have pkg-config
    need libwebkit2gtk-4.1-dev pkg-config --exists webkit2gtk-4.1
    need libdbus-1-dev pkg-config --exists dbus-1
  fi
  if [ "$goal" = test ]; then
    need webkit2gtk-driver have WebKitWebDriver
    need xvfb have Xvfb
    need xauth have xauth
    need dbus-daemon have dbus-daemon
    need libglib2.0-bin have gdbus
    need gnome-keyring have gnome-keyring-daemon
    need fonts-dejavu-core sh -c 'fc-list | grep -q .'
    need python3-venv python3 -c 'import ensurepip'
  fi
  [ ${#missing[@]} -gt 0 ] || return 0
  have apt-get || fail "Install your system's equivalent of these Debian packages, then run this again:" "  ${missing[*]}"
  if ! can_install; then
    fail "Some system packages are missing. Have this run, then try again:" \
      "  sudo apt-get update && sudo apt-get install --no-install-recommends ${missing[*]}"
  fi
  step "Installing ${missing[*]} (about a minute)" install_with_apt
}

check_rust
[ "$goal" = server ] || check_node
check_postgres
install_system_packages
if [ "$goal" != server ] && ! [ ui/node_modules/.package-lock.json -nt ui/package-lock.json ]; then
  step "Installing the console's npm packages" npm --prefix ui ci --include=dev --no-audit --no-fund
fi
