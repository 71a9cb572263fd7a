#!/usr/bin/env bash
# Runs a search on three hosts, each in a network namespace of its own, and counts the bytes that they send.
# With CUT=SECONDS the last host loses its network then, and all three resume afterwards. Needs root and iproute2.
#
#   bench/hosts.sh explore pancake --set n=11 --max-memory 64M --threads 1
set -euo pipefail
fewest=${FEWEST:-$(dirname "$0")/../target/release/fewest}
net=fewest$$
folder=$(mktemp -d)

clean_up() {
  for name in 0 1 2 switch; do
    ip netns delete "$net-$name" || true
  done
  rm -r "$folder"
}
trap clean_up EXIT

ip netns add "$net-switch"
ip -n "$net-switch" link add bridge up type bridge
for k in 0 1 2; do
  ip netns add "$net-$k"
  ip -n "$net-switch" link add "port$k" up master bridge type veth peer wire netns "$net-$k"
  ip -n "$net-$k" address add "10.0.0.$((k + 1))/24" dev wire
  ip -n "$net-$k" link set wire up
done

FEWEST_SECRET=$(head -c 24 /dev/urandom | base64)
export FEWEST_SECRET

search() {
  local began=$SECONDS status
  for k in 2 1 0; do
    {
      status=0
      ip netns exec "$net-$k" "$fewest" "$@" --spill "$folder/$k" --process "$k" \
        --hosts 10.0.0.1:7000,10.0.0.2:7000,10.0.0.3:7000 || status=$?
      echo "process $k: status $status after $((SECONDS - began)) s"
    } &
  done
  wait
}

if [ -n "${CUT:-}" ]; then
  (sleep "$CUT" && ip -n "$net-switch" link set port2 down) &
  search "$@"
  ip -n "$net-switch" link set port2 up
fi
search "$@"
for k in 0 1 2; do
  echo "process $k: $(ip netns exec "$net-$k" cat /sys/class/net/wire/statistics/tx_bytes) bytes sent"
done
