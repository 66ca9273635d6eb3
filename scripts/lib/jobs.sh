# shellcheck shell=bash
# Runs commands at the same time.

# side_by_side COMMAND...: shows the first one's output as it comes, and each other's whole after that. Fails if any does.
side_by_side() (
  logs=$(mktemp -d) pids=() status=0
  trap 'kill -- "${pids[@]/#/-}" 2>/dev/null || true; rm -r "$logs"' EXIT
  # Job control gives each a process group to end, and leaves it SIGINT, which tests send to their services.
  set -m
  for command in "${@:2}"; do
    bash -c "$command" </dev/null &>"$logs/${#pids[@]}" &
    pids+=($!)
  done
  set +m
  bash -c "$1" || status=1
  for index in "${!pids[@]}"; do
    wait "${pids[index]}" || status=1
    cat "$logs/$index"
  done
  exit "$status"
)
