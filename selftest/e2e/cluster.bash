# shellcheck shell=bash
# Two hosts, each a network namespace with a name and /dev/shm of its own. For use in in_namespaces.

# Also writes "rsh", which runs a command on a host, after what ON_EACH_HOST says.
make_hosts() {
    local i
    mount -t tmpfs none /run
    printf '127.0.0.1 localhost\n10.77.0.9 head\n10.77.0.1 node1\n10.77.0.2 node2\n' >etc_hosts
    mount --bind etc_hosts /etc/hosts
    hostname head
    ip link add bridge0 type bridge
    ip address add 10.77.0.9/24 dev bridge0
    ip link set bridge0 up
    for i in 1 2; do
        ip netns add node$i
        ip link add port$i type veth peer name eth0 netns node$i
        ip link set port$i master bridge0 up
        ip -n node$i address add 10.77.0.$i/24 dev eth0
        ip -n node$i link set eth0 up
        ip -n node$i link set lo up
    done
    cat >rsh <<-'EOF'
		#!/bin/sh
		while [ "${1#-}" != "$1" ]; do shift; done
		host=$1
		shift
		exec ip netns exec "$host" unshare -u -m sh -c "hostname $host; mount -t tmpfs none /dev/shm; ${ON_EACH_HOST:-:}; $*"
	EOF
    chmod +x rsh
}

use_rsh() {
    export HYDRA_LAUNCHER=rsh HYDRA_LAUNCHER_EXEC=$PWD/rsh OMPI_MCA_plm_rsh_agent=$PWD/rsh PRTE_MCA_plm_ssh_agent=$PWD/rsh
}

# The last run had ranks on both hosts, and nothing that would tie them to loopback.
crossed_nodes() {
    holds '.stacks[0] | .nodes == 2 and (.command | test("isolated|[ =]lo( |$)") | not)'
    holds '.results[0] | .outcome == "pass" and .path == "proved"'
}
