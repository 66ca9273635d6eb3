# shellcheck shell=bash
# The `hostile` drill, whose game and clients are in scripts/lib/hostile. Sourced by scripts/drill before the cluster starts.

: "${dir:?}" "${port:?}" "${seconds:?}" "${zones:?}" "${gateways:?}"
max_stall_ms=500

[ -d node_modules/ws ] || refuse "The hostile clients need Node and \`npm ci\`."
# shellcheck disable=SC2034
launcher=(prlimit --data=$((1 << 30)))

export MARCHLAND_GAME=$dir/game
cp -R crates/game/default "$MARCHLAND_GAME"
cp scripts/lib/hostile/hostile.luau "$MARCHLAND_GAME/scripts"
cat scripts/lib/hostile/badlands.toml >>"$MARCHLAND_GAME/game.toml"

# So that one run gives every figure.
fail_later() { echo "FAILED: $*" | tee -a "$dir/failures"; }

peak_memory() {
  local name sizes=
  for name in "$@"; do sizes+=" $name $(awk '/^VmHWM/ { print int($2 / 1024) }' "/proc/$(pid_of "$name")/status")"; done
  echo "memory      peaks in MiB:$sizes"
}

drill_hostile() {
  local limit
  say "hostile clients play for $seconds s"
  node scripts/lib/hostile/abuse.js "$port" "$seconds" "$dir/regions.json" || fail_later "some abuse did not happen"
  require_running nats redis physics "${zones[@]}" "${gateways[@]}"
  # A client cannot tell a handler that has met a limit from one with a mistake in it.
  for limit in 'has not ended after' 'has hung its region' 'region holds at most .* entities' 'region holds at most .* MiB'; do
    grep -q "$limit" "$dir"/zone-*.log || fail_later "no node has logged \"$limit\""
  done
}

# Once the bots have left, since killing every node would stall them.
judge_hostile() {
  # Keeps the bots' exit status from `end`.
  # shellcheck disable=SC2034
  local name status
  [ "$(reported longest_stall_ms)" -le $max_stall_ms ] || fail_later "the bots stalled for over $max_stall_ms ms"
  require_running "${zones[@]}"
  peak_memory "${zones[@]}"
  say "kill -9 every zone node, and start them again"
  for name in "${zones[@]}"; do end "$name" KILL; done
  bring_up "${zones[@]}"
  node scripts/lib/hostile/reload.js "$port" "$dir/regions.json" || fail_later "not every region loaded in time"
  require_running nats redis physics "${zones[@]}" "${gateways[@]}"
  peak_memory "${zones[@]}" "${gateways[@]}" physics nats redis
}
