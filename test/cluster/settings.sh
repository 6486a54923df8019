# shellcheck shell=bash disable=SC2034,SC2154
# Where a cluster keeps things, and how its scripts wait and fail. Sourced by cluster and node.

fail() {
  echo "cluster: $*" >&2
  exit 1
}

[[ $CLUSTER =~ ^[a-z0-9-]+$ ]] || fail "CLUSTER may hold only lower-case letters, digits and dashes"
state=$PODSTEWARD_CACHE/clusters/$CLUSTER
tools=$("$here/tools" dir)
export PATH=$tools/bin:$PATH KUBECONFIG=$state/kubeconfig

# node-1 has the control plane, and routes between the others. Each node's pods have the /16 of its address.
address_of() { echo "10.$((87 + ${1#node-})).0.1"; }
control_plane=$(address_of node-1)

# await WHAT CMD... tries CMD until it succeeds, for CLUSTER_TIMEOUT seconds.
await() {
  local what=$1 deadline=$((SECONDS + ${CLUSTER_TIMEOUT:-120})) output
  shift
  until output=$("$@" 2>&1); do
    ((SECONDS < deadline)) || fail "gave up waiting for $what: $output (the logs are in $state)"
    sleep 0.2
  done
}
