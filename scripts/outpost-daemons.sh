# shellcheck shell=bash
# What scripts/play and scripts/play-standby share. Sourcing it builds outpost and its page.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
bin=$root/build/release/bin
keepers=()

"$root/scripts/build" release programs >&2
"$root/scripts/build-web" >&2

# Takes a name for the log, and a daemon's flags. Starts the daemon again 5 s after each end.
keep_daemon() {
  local name=$1 pid=
  shift
  trap 'kill "$pid" 2>/dev/null; wait; exit' TERM
  while true; do
    "$bin/orreryd" "$@" 2> >(sed -u "s/^/$name: /" >&2) &
    pid=$!
    echo "To crash $name: kill -9 $pid"
    wait "$pid" || true
    sleep 5 &
    pid=$!
    wait "$pid"
  done
}

# Does that in the background. Job control keeps Ctrl-C from it, so that stop_daemons can end it.
start_daemon() {
  set -m
  keep_daemon "$@" &
  keepers+=("$!")
  set +m
}

stop_daemons() {
  kill "${keepers[@]}"
  wait "${keepers[@]}"
}
