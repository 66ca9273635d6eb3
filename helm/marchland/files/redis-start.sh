# shellcheck shell=sh
# Starts one of three Redis pods in the role that the Sentinels give it. The working directory is its volume.
umask 077
# As process 1, the shell would ignore this while it waits.
trap 'exit 1' TERM
ask() { timeout 2 redis-cli -h "$@" 2>/dev/null | tr -d '\r'; }
field() { printf '%s\n' "$answer" | sed -n "/^$1\$/{n;p;}"; }

# Sets primary, and says why not if this pod cannot start yet.
decide() {
  answers=0 epoch=-1 known=0 has_replica=0 doubt=
  for host in $SENTINELS; do
    answer=$(ask "$host" -p 26379 sentinel master world)
    [ -n "$(field config-epoch)" ] || { doubt="$host does not answer"; continue; }
    answers=$((answers + 1)) known=$((known + $(field num-slaves)))
    case $(field flags) in *failover_in_progress*) echo "Waiting for a failover to end"; return 1 ;; esac
    if [ "$(field config-epoch)" -gt "$epoch" ]; then epoch=$(field config-epoch) primary=$(field ip); fi
  done
  [ "$answers" -ge 2 ] || { echo "Waiting for two Sentinels to answer"; return 1; }
  [ "$primary" = "$POD_NAME" ] || return 0

  # A failover could begin just as this pod starts. So it lets a replica take over, if one can.
  for host in $PEERS; do
    [ "$host" != "$POD_NAME" ] || continue
    case $(ask "$host" info replication) in
      *role:master*) echo "Waiting, because $host is a primary"; return 1 ;;
      *slave_priority:100*) has_replica=1 doubt="$host can take over" ;;
      *role:slave*) has_replica=1 ;;
    esac
  done
  # Not for ever: Sentinels pass over a replica that has long been cut off.
  [ -n "$doubt" ] || return 0
  [ "$(date +%s)" -ge "${deadline:=$(($(date +%s) + 30))}" ] || { echo "Waiting, because $doubt"; return 1; }
}
until decide; do sleep 1; done

# Sentinels have Redis rewrite redis.conf at each change of role. A volume from a single Redis has no such file.
# An empty volume may lead only in a new release, whose Sentinels have seen no failover and no replica.
may_lead() {
  if grep -qs '^replicaof ' redis.conf; then return 1; fi
  [ -d appendonlydir ] || [ $((epoch + known + has_replica)) = 0 ]
}
role="replicaof $primary 6379"
if [ "$primary" = "$POD_NAME" ]; then
  # As its own replica it takes no writes and nobody can copy it, but the pods after it can start.
  if may_lead; then role=; else
    echo "The Sentinels name this pod, but its volume is empty or a replica's. See 'If no pod takes over' in docs/ops/kubernetes.md"
  fi
fi

password=$(printf %s "$REDISCLI_AUTH" | od -An -v -tx1 | tr -d ' \n' | sed 's/../\\x&/g')
# A restart forgets how far a replica had come, so it may not be promoted until redis-ready.sh has seen it catch up.
# Saving waits for a replica whose node has vanished until repl-timeout drops it.
cat >redis.conf.new <<END
requirepass "$password"
masterauth "$password"
replica-announce-ip $POD_NAME
replica-priority 0
repl-diskless-sync-delay 0
repl-backlog-size 32mb
repl-ping-replica-period 1
repl-timeout 5
$role
END
sync redis.conf.new
mv redis.conf.new redis.conf
exec "$0" ./redis.conf "$@"
