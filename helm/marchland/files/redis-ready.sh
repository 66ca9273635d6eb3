# shellcheck shell=sh
# Fails while Redis loads or copies the world, and lets Sentinels promote a replica once its copy is on disk.
# A replica with no primary is ready, because the primary may be a later pod, which starts only then.
"$0" "$@" -e ping
info=$("$0" "$@" -e info replication persistence)
case $info in
  *master_sync_in_progress:1*) exit 1 ;;
  *master_link_status:up*slave_priority:0*)
    case $info in *aof_rewrite_in_progress:1* | *aof_rewrite_scheduled:1*) exit 1 ;; esac
    "$0" "$@" -e config set replica-priority 100
    ;;
esac
