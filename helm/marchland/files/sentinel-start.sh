# shellcheck shell=sh
# Starts a Sentinel with what it last knew, and today's settings. The working directory is its volume.
umask 077
password=$(printf %s "$REDISCLI_AUTH" | od -An -v -tx1 | tr -d ' \n' | sed 's/../\\x&/g')
known='^sentinel (monitor|(config|leader|current)-epoch|known-(replica|sentinel)) '
# The id follows from the name, so that one which has lost its volume is not counted as a fourth.
cat >sentinel.conf.new <<END
requirepass "$password"
sentinel resolve-hostnames yes
sentinel announce-hostnames yes
sentinel announce-ip $POD_NAME
sentinel myid $(printf %s "$POD_NAME" | sha256sum | cut -c 1-40)
$(grep -Es "$known" sentinel.conf || echo "sentinel monitor world $FIRST_PRIMARY 6379 2")
sentinel auth-pass world "$password"
sentinel down-after-milliseconds world 2000
sentinel failover-timeout world 5000
sentinel parallel-syncs world 2
END
sync sentinel.conf.new
mv sentinel.conf.new sentinel.conf
exec "$0" ./sentinel.conf --sentinel "$@"
