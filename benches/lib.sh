# shellcheck shell=bash
# A fresh local cluster for a benchmark, which is removed when the script ends. Sourced from the project's root.
# The cluster is pinned to one core and its clients to another, unless PIN=0. Linux only.

port=${CLUSTER_PORT:-17800}
# Under target/, since /tmp may be in memory, where an fsync costs nothing.
mkdir -p "${CARGO_TARGET_DIR:-target}"
dir=$(mktemp -d "${CARGO_TARGET_DIR:-target}/bench.XXXXXX")
# shellcheck source=scripts/lib/cluster.sh
source scripts/lib/cluster.sh
trap 'stop_all; rm -r "$dir"' EXIT

[ "${PIN:-1}" = 0 ] || server_core=0 client_core=$(($(nproc) - 1))

pin() { [ -z "$1" ] || taskset -pc "$1" $$ >/dev/null; }

# As bring_up. All else that the script starts is on the clients' core.
serve() {
  pin "${server_core:-}"
  bring_up "$@"
  pin "${client_core:-}"
}

read -ra zones <<<"$(seq -s ' ' -f 'zone-%g' "${CLUSTER_ZONES:-2}")"
read -ra gateways <<<"$(seq -s ' ' -f 'gateway-%g' "${CLUSTER_GATEWAYS:-1}")"

serve_everything() { serve nats redis physics "${zones[@]}" "${gateways[@]}"; }

# total SERIES NAME...
total() { for name in "${@:2}"; do metric "$name" "$1"; done | awk '{ sum += $1 } END { print sum }'; }

# start_bots SCENARIO COUNT SECONDS: returns once all are playing, with their process in `swarm`.
start_bots() {
  local urls=() name
  for name in "${gateways[@]}"; do urls+=(--url "$(url_of "$name")"); done
  "$marchland" bots "${urls[@]}" --scenario "$1" --count "$2" --duration "$3s" --json 2>"$dir/bots.log" >"$dir/report" &
  swarm=$!
  until_playing "$2"
}

until_playing() {
  local playing deadline=$((SECONDS + 90))
  while playing=$(total 'sessions{state="ready"}' "${gateways[@]}") && [ "$playing" -lt "$1" ]; do
    kill -0 "$swarm" || { bots_table && exit 1; }
    if [ $SECONDS -gt $deadline ]; then
      echo "After 90 s only $playing of $1 bots are playing: that is more than this machine holds." >&2
      kill "$swarm"
      exit 1
    fi
    sleep 0.2
  done
}

# memory NAME [VmHWM]: resident now, or at its peak, in MiB.
memory() { awk -v field="${2:-VmRSS}:" '$1 == field { printf "%.0f", $2 / 1024 }' "/proc/$(pid_of "$1")/status"; }
