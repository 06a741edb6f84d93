#!/usr/bin/env bash
# Installs the outside programs that tests run Bulkhead against, once for each user, and prints where they are.
#   sdks    a Python that has the official openai and anthropic packages
#   oidc    a script that starts a real OpenID provider
#   llama   llama.cpp's server and, on a second line, a small real model for it
. "$(dirname "$0")/common.sh"
cache=${XDG_CACHE_HOME:-$HOME/.cache}/bulkhead
model=HuggingFaceTB/SmolLM2-135M-Instruct

mkdir -p "$cache"
# Tests run side by side, and each calls this.
if have flock; then exec 9>"$cache/$1.lock" && flock 9; fi

# python_with NAME: prints a Python that has tests/sdk/requirements-NAME.txt.
python_with() {
  local wanted=tests/sdk/requirements-$1.txt env=$cache/python-$1
  if ! cmp -s "$wanted" "$env/installed.txt" || ! [ -x "$env/bin/python" ]; then
    python3 -m venv --clear "$env"
    "$env/bin/pip" install --quiet --requirement "$wanted" >&2
    cp "$wanted" "$env/installed.txt"
  fi
  echo "$env/bin/python"
}

llama_server() {
  local env=$cache/llama.cpp build='cpu*'
  if have llama-server; then command -v llama-server; return; fi
  if ! [ -f "$env/.installed" ]; then
    [ "$(uname)" = Linux ] || build='*'
    rm -rf "$env"
    "$(conda_tool)" create --yes --quiet --override-channels --channel conda-forge --prefix "$env" "llama.cpp=*=$build" >&2
    touch "$env/.installed"
  fi
  echo "$env/bin/llama-server"
}

oidc_provider() {
  local env=$cache/oidc
  if ! cmp -s tests/oidc/package-lock.json "$env/installed.json"; then
    mkdir -p "$env"
    cp tests/oidc/package.json tests/oidc/package-lock.json "$env"
    npm --prefix "$env" ci --silent --ignore-scripts >&2
    cp tests/oidc/package-lock.json "$env/installed.json"
  fi
  # Node looks for packages beside the script.
  cmp -s tests/oidc/issuer.js "$env/issuer.js" || cp tests/oidc/issuer.js "$env"
  echo "$env/issuer.js"
}

case $1 in
  oidc) oidc_provider ;;
  sdks) python_with sdks ;;
  llama)
    llama_server
    gguf=$cache/${model#*/}.gguf
    if ! [ -f "$gguf" ]; then
      python_with gguf >/dev/null
      "$cache/python-gguf/bin/python" tests/sdk/make_gguf.py "$model" "$gguf.part" >&2
      mv "$gguf.part" "$gguf"
    fi
    echo "$gguf"
    ;;
  *) fail "usage: $0 sdks|oidc|llama" ;;
esac
