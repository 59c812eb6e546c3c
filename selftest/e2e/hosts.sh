# shellcheck shell=bash
# Runs across two hosts, each a network namespace with a name and /dev/shm of its own.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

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
		exec ip netns exec "$host" unshare -u -m sh -c "hostname $host; mount -t tmpfs none /dev/shm; $*"
	EOF
    chmod +x rsh
    export HYDRA_LAUNCHER=rsh HYDRA_LAUNCHER_EXEC=$PWD/rsh OMPI_MCA_plm_rsh_agent=$PWD/rsh PRTE_MCA_plm_ssh_agent=$PWD/rsh
}

under_valgrind() {
    make_hosts
    rmacheck 0 run --host node1,node2 --transport tcp --out run 'c_put/{create,shared}/lock/peer/int32'
    says 'ranks on node1: 0; node2: 1'
    holds '[.results[] | [.outcome, .valgrind_checked]] == [["pass", true], ["skip", false]]'
    holds '.results[0].path == "proved" and .stacks[0].nodes == 2'
}

test_logs_of_remote_ranks_are_collected() {
    needs_root
    ! library | grep -q 'ch4:ucx$' || skip "this MPICH can hang in MPI_Finalize over TCP, before the leak check"
    in_namespaces under_valgrind
}

across_hosts() {
    make_hosts
    printf '# two each\r\nnode1 slots=2\r\n\r\nnode2:2' >hosts
    rmacheck 0 run --hostfile hosts --timeout 3 --transport tcp --no-valgrind --out run 'c_put/{create,dynamic}/*/all/int32'
    says 'node1: 0 1; node2: 2 3'

    rmacheck 77 run --host node1,node2 --transport sm --no-valgrind --out run c_put
    says 'cannot span nodes'
}

test_several_ranks_on_each_host() {
    needs_root
    in_namespaces across_hosts
}

with_a_host_cut_off() {
    local status=0
    make_hosts
    "$RMACHECK" run --host node1,node2 --transport tcp --no-valgrind --timeout 2 --out "$PWD/run" \
        'c_put/create/*' 'c_get/create/*' 'c_sizes/put/create/*' --level full >output 2>&1 &
    eventually has_results
    ip link set port2 down
    wait $! || status=$?
    cat output
    [ $status = 1 ] || fail "the exit status should be 1, and is $status"
    says '^NEW (hang|crash|error)'
    says 'NOT TRUSTED: not all ranks started'
    eventually no_own_processes
}

test_host_that_is_cut_off_ends_the_run() {
    needs_root
    in_namespaces with_a_host_cut_off
}
