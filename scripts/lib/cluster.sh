# shellcheck shell=bash
# Starts and stops the processes of a local cluster. Sourced by scripts that have set `dir` and `port`.
#
# A process is named nats, redis, replica-N (1 or 2), sentinel-N (1 to 3), physics, gateway-N (1 to 8) or zone-N (1 to 19), and its
# ports follow from that. Its log and pid file are in `dir`. Gateways serve areas, unless CLUSTER_AREAS=0.

: "${dir:?}" "${port:?}"
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
PATH=$PATH:/usr/sbin

"$root/scripts/install-servers"
[ -n "${CLUSTER_BIN:-}" ] || cargo build --release --locked --manifest-path "$root/Cargo.toml"
marchland=${CLUSTER_BIN:-${CARGO_TARGET_DIR:-$root/target}/release/marchland}
mkdir -p "$dir"

# In the order of their first start.
started=()
# A command that execs each of Marchland's services, such as `prlimit` with its flags.
launcher=()

admin_port() {
  case $1 in
    gateway-[1-5]) echo $((port + 2 * ${1#gateway-} - 1)) ;;
    gateway-*) echo $((port + 2 * ${1#gateway-} + 1)) ;;
    physics) echo $((port + 11)) ;;
    zone-*) echo $((port + 20 + ${1#zone-})) ;;
  esac
}

# One that it listens on.
port_of() {
  case $1 in
    nats) echo $((port + 40)) ;;
    redis) echo $((port + 41)) ;;
    replica-*) echo $((port + 41 + ${1#replica-})) ;;
    sentinel-*) echo $((port + 43 + ${1#sentinel-})) ;;
    *) admin_port "$1" ;;
  esac
}

# Where a gateway's clients connect.
url_of() { echo "ws${MARCHLAND_TLS_CERT:+s}://127.0.0.1:$(($(admin_port "$1") - 1))/ws"; }

MARCHLAND_NATS=nats://127.0.0.1:$(port_of nats) MARCHLAND_REDIS=redis://127.0.0.1:$(port_of redis)
export MARCHLAND_NATS MARCHLAND_REDIS

pid_of() { cat "$dir/$1.pid" 2>/dev/null; }

is_running() { [ -f "$dir/$1.pid" ] && kill -0 "$(pid_of "$1")" 2>/dev/null; }

refuse() { echo "$*" >&2 && exit 1; }

start() {
  local name=$1 admin command redis
  redis=(--bind 127.0.0.1 --port "$(port_of "$name")" --dir "$dir" --save '' --appendonly yes --appendfsync always)
  # Sentinels keep each server's role in its file.
  [ ! -f "$dir/$name.conf" ] || redis=("$dir/$name.conf" "${redis[@]}" --repl-diskless-sync-delay 0)
  admin=$(admin_port "$name")
  case $name in
    nats) command=(nats-server --addr 127.0.0.1 --port "$(port_of nats)") ;;
    redis) command=(redis-server "${redis[@]}") ;;
    replica-*) command=(redis-server "${redis[@]}" --appenddirname "$name" --dbfilename "$name.rdb") ;;
    sentinel-*) command=(redis-server "$dir/$name.conf" --sentinel --bind 127.0.0.1 --port "$(port_of "$name")") ;;
    physics) command=("$marchland" physics --listen "127.0.0.1:$((port + 10))") ;;
    zone-*) command=("$marchland" zone --physics "127.0.0.1:$((port + 10))") ;;
    gateway-*)
      command=("$marchland" gateway --auth guest --listen "127.0.0.1:$((admin - 1))")
      [ "${CLUSTER_AREAS:-1}" = 0 ] || command+=(--public-url "$(url_of "$name")"
        --allowed-origins "${MARCHLAND_ALLOWED_ORIGINS:-http://127.0.0.1:$port,http://localhost:$port}")
      ;;
  esac
  [ -z "$admin" ] || command=(${launcher[@]+"${launcher[@]}"} "${command[@]}")
  if [[ " ${started[*]-} " != *" $name "* ]]; then
    # Or another cluster's answers would be taken for this one's.
    ! (: <>"/dev/tcp/127.0.0.1/$(port_of "$name")") 2>/dev/null || refuse "Port $(port_of "$name") is in use: set CLUSTER_PORT."
    started+=("$name") && : >"$dir/$name.log"
  fi
  # A process group of its own keeps Ctrl-C from it, so that stop_all decides the order.
  set -m
  MARCHLAND_ADMIN_LISTEN=127.0.0.1:$admin "${command[@]}" >>"$dir/$name.log" 2>&1 </dev/null &
  set +m
  echo $! >"$dir/$name.pid"
}

# end NAME SIGNAL: returns once the process is gone, with its exit status in `status`.
# shellcheck disable=SC2034
end() {
  local pid
  status=0
  pid=$(pid_of "$1") || return 0
  # One that has ended long ago may have left its number to a stranger.
  if grep -qx "$pid" <<<"$(jobs -pr && jobs -ps)"; then { kill -"$2" "$pid" && kill -CONT "$pid"; } 2>/dev/null || true; fi
  wait "$pid" 2>/dev/null || status=$?
  rm -f "$dir/$1.pid"
}

# Gateways first and servers last, so that everything is saved.
stop_all() {
  trap '' INT TERM
  local kind name
  for kind in gateway zone physics sentinel replica redis nats; do
    for name in ${started[@]+"${started[@]}"}; do
      [[ $name == "$kind"* ]] || continue
      # A signal to this shell can make it miss a child's end, and `wait` would then never return.
      if is_running "$name"; then end "$name" TERM; else rm -f "$dir/$name.pid"; fi
    done
  done
  # Those whose pid files have gone, as with the whole folder.
  for name in $(jobs -pr); do kill "$name" 2>/dev/null || true; done
}

# get NAME PATH: the response from the process's admin port, headers included.
get() {
  (exec 3<>"/dev/tcp/127.0.0.1/$(admin_port "$1")" &&
    printf 'GET %s HTTP/1.0\r\nAuthorization: Bearer %s\r\n\r\n' "$2" "${MARCHLAND_ADMIN_TOKEN:-}" >&3 && cat <&3) 2>/dev/null
}

# metric NAME SERIES: 0 if it is not there.
metric() { { get "$1" /metrics || true; } | awk -v series="marchland_$2" '$1 == series { value = $2 } END { print value + 0 }'; }

# Starts these, and returns once all are ready. Exits if one of them does.
bring_up() {
  local name other
  for name in "$@"; do start "$name"; done
  for name in "$@"; do
    while [ -n "$(admin_port "$name")" ] && [[ $(get "$name" /readyz) != *" 200 "* ]]; do
      sleep 0.1
      for other in "$@"; do
        is_running "$other" || { echo "$other has exited:" && tail -n 5 "$dir/$other.log" && exit 1; } >&2
      done
    done
  done
}

# What `bots --json` has written to bots.log, but for its progress.
bots_table() { grep -v ' playing  .* hand-offs ' "$dir/bots.log"; }

# A number from the report that `bots --json` has written.
reported() { sed -n "s/.*\"$1\":\([0-9.]*\).*/\1/p" "$dir/report"; }
