#!/usr/bin/env bash
# In a copy of editors/sample: types into Helix, in a tmux of its own, and reads the screen.
set -euo pipefail

mkdir -p config/helix
cp "$(dirname "$0")/languages.toml" config/helix/
printf '[editor.lsp]\ndisplay-inlay-hints = true\n' > config/helix/config.toml
terminal() { tmux -u -S "$PWD/tmux" "$@"; }
trap 'terminal kill-server' EXIT

see() {
  for _ in {1..300}; do
    if [[ $(terminal capture-pane -p) == *"$1"* ]]; then
      echo "ok: $1"
      return
    fi
    sleep 0.2
  done
  terminal capture-pane -p
  echo "FAILED: never saw: $1" >&2
  exit 1
}

XDG_CONFIG_HOME=$PWD/config XDG_CACHE_HOME=$PWD/cache terminal new-session -d -x 140 -y 50 hx scale.cpp:14:23
see 'redundant-copy-in'
terminal send-keys l
see '↓ 4 MB'
terminal send-keys Space k
see 'address space: global'
terminal send-keys Escape
sleep 1
terminal send-keys Space a
see 'Silence redundant-copy-in'
terminal send-keys Enter
see 'sycl::write_only, sycl::no_init};'
