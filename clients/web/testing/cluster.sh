#!/usr/bin/env bash
# usage: cluster.sh DIR PORT
#
# Runs each line of its input as a command of scripts/lib/cluster.sh, and then prints a line. The end of its
# input stops the cluster, so none outlives a test, however that ends.
set -euo pipefail

dir=$1 port=$2
# shellcheck source=scripts/lib/cluster.sh
source "$(dirname "$0")/../../../scripts/lib/cluster.sh"
trap 'for name in ${started[@]+"${started[@]}"}; do end "$name" KILL; done' EXIT
trap 'exit 1' INT TERM PIPE

while read -ra words; do
  "${words[@]}" >&2
  echo finished
done
