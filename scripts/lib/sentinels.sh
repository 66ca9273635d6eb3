# shellcheck shell=bash
# Redis with replicas under three Sentinels, for scripts that have sourced cluster.sh. Any of `stores` may be the primary.

: "${dir:?}"
stores=(redis)

redis() { redis-cli -p "$(port_of "$1")" "${@:2}" 2>/dev/null; }

primary() {
  local name number
  number=$(redis sentinel-1 sentinel get-master-addr-by-name world | tail -n 1)
  for name in "${stores[@]}"; do [ "$(port_of "$name")" != "$number" ] || echo "$name"; done
}

# Those that have caught up with the primary.
replicas() {
  local name
  for name in "${stores[@]}"; do [[ $(redis "$name" info replication) != *master_link_status:up* ]] || echo "$name"; done
}

ledger_entries() { redis "$1" hlen '{marchland}:ledger'; }

# bring_up_sentinels REPLICA...
bring_up_sentinels() {
  local name
  stores+=("$@")
  : >"$dir/redis.conf"
  for name in "$@"; do echo "replicaof 127.0.0.1 $(port_of redis)" >"$dir/$name.conf"; done
  bring_up "${stores[@]}"
  until [ "$(replicas | wc -l)" -eq $# ]; do sleep 0.2; done
  for name in sentinel-{1..3}; do
    printf 'sentinel %s\n' "monitor world 127.0.0.1 $(port_of redis) 2" 'down-after-milliseconds world 1000' \
      'failover-timeout world 3000' >"$dir/$name.conf"
  done
  bring_up sentinel-{1..3}
  for name in sentinel-{1..3}; do
    until [[ $(redis "$name" info sentinel) == *slaves=$#,sentinels=3* ]]; do sleep 0.2; done
  done
  MARCHLAND_REDIS=redis+sentinel://$(for name in sentinel-{1..3}; do echo "127.0.0.1:$(port_of "$name")"; done | paste -sd ,)/world
  export MARCHLAND_REDIS
}

# Kills the primary while its replicas lag, and deletes its data. Returns once a Sentinel names the next.
destroy_primary() {
  local old lagging name entries
  old=$(primary) lagging=$(replicas) entries=$(ledger_entries "$old")
  # With a wrong password they cannot connect again.
  for name in $lagging; do printf 'config set masteruser nobody masterauth wrong\nclient kill type master\n' | redis "$name" >/dev/null; done
  sleep 0.8
  echo "        its replicas lack about $(($(ledger_entries "$old") - entries)) ledger entries"
  end "$old" KILL
  for name in $lagging; do redis "$name" config set masteruser '' masterauth '' >/dev/null; done
  if [ "$old" = redis ]; then rm -rf "$dir"/{appendonlydir,dump.rdb}; else rm -rf "${dir:?}/$old"{,.rdb}; fi
  until name=$(primary) && [ "$name" != "$old" ]; do sleep 0.05; done
  echo "replicaof 127.0.0.1 $(port_of "$name")" >"$dir/$old.conf"
}
