# shellcheck shell=bash
# Runs across two hosts, each a network namespace with a name and /dev/shm of its own.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"
# shellcheck source=selftest/e2e/cluster.bash
. "$source_dir/selftest/e2e/cluster.bash"

under_valgrind() {
    make_hosts
    use_rsh
    rmacheck 0 run --host node1,node2 --transport tcp --out run 'c_put/{create,shared}/lock/peer/int32'
    says 'ranks on node1: 0; node2: 1'
    holds '[.results[] | [.outcome, .valgrind_checked == true]] == [["pass", true], ["skip", false]]'
    holds '.results[0].path == "proved" and .stacks[0].nodes == 2'
}

test_logs_of_remote_ranks_are_collected() {
    needs_root
    ! library | grep -q 'ch4:ucx$' || skip "this MPICH can hang in MPI_Finalize over TCP, before the leak check"
    in_namespaces under_valgrind
}

across_hosts() {
    make_hosts
    use_rsh
    printf '# two each\r\nnode1 slots = 2\r\n\r\nnode2:2' >hosts
    rmacheck 0 run --hostfile hosts --timeout 3 --transport tcp --no-valgrind --out run 'c_put/{create,dynamic}/*/all/int32'
    says 'node1: 0 1; node2: 2 3'

    over_tcp 0 --host node1,node2 -np 2 -N 2
    holds '.stacks[0].nodes == 1'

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
    use_rsh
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
    is_slow
    needs_root
    in_namespaces with_a_host_cut_off
}

# over_tcp STATUS OPTION...: one case, and no wait for a library that hangs in MPI_Finalize over TCP.
over_tcp() {
    rmacheck "$1" run --transport tcp --no-valgrind --timeout 2 --out run "${@:2}" c_put/create/lock/peer/int32
}

in_batch_jobs() {
    make_hosts
    use_rsh
    printf 'node1\n%.0s' 1 2 3 4 >nodes
    printf 'node2\n%.0s' 1 2 3 4 >>nodes
    (
        export PBS_ENVIRONMENT=PBS_BATCH PBS_JOBID=1 PBS_NODEFILE=$PWD/nodes
        if library | grep -q 'Open MPI v4.*Debian'; then
            # Built without PBS, it would run every rank where it was started.
            over_tcp 99 -np 2
            says 'PBS_NODEFILE asks for 2 nodes, but .* put all ranks on one'
            over_tcp 0 -np 2 --hostfile nodes
        else
            over_tcp 0 -np 2
        fi
    )
    crossed_nodes

    if ! is_openmpi; then
        LSF_BINDIR=/usr/bin LSB_JOBID=1 LSB_MCPU_HOSTS='node1 4 node2 4' over_tcp 0 -np 2
        crossed_nodes
    elif library | grep -q 'Debian'; then
        printf 'node%d 4 all.q UNDEFINED\n' 1 2 >engine
        SGE_ROOT=/ ARC=x JOB_ID=1 PE_HOSTFILE=$PWD/engine OMPI_MCA_plm_rsh_disable_qrsh=1 over_tcp 0 -np 2
        crossed_nodes
    fi
}

test_ranks_spread_over_a_batch_job() {
    needs_root
    in_namespaces in_batch_jobs
}

with_hosts_that_the_launcher_knows() {
    local option=-f
    ! is_openmpi || option=--hostfile
    make_hosts
    use_rsh
    printf 'node%d:4\n' 1 2 >hosts
    ! is_openmpi || printf 'node%d slots=4\n' 1 2 >hosts
    over_tcp 0 -np 2 --mpiexec "$(setting mpiexec) $option $PWD/hosts"
    crossed_nodes

    # Nothing but the ranks themselves can tell where this one sends them.
    printf '#!/bin/sh\nexec %s %s %s "$@"\n' "$(setting mpiexec)" $option "$PWD/hosts" >launch
    chmod +x launch
    over_tcp 0 -np 2 --mpiexec "$PWD/launch"
    crossed_nodes
}

test_hosts_that_only_the_launcher_knows_are_found() {
    needs_root
    in_namespaces with_hosts_that_the_launcher_knows
}

# The ranks see the run directory through the kernel's write-back cache, which holds their writes
# until they close or sync the file, as it does for NFS.
with_writes_held_back() {
    make_hosts
    use_rsh
    mkdir -p shared/run empty
    cat >hold <<-EOF
		own=\$(mktemp -d "$PWD/mount.XXXXXX") && mkdir "\$own/work" "\$own/view"
		# A launcher waits for whatever holds its pipes.
		for held in {3..99}; do eval "exec \$held>&-"; done
		fuse-overlayfs -o "lowerdir=$PWD/empty,upperdir=$PWD/shared,workdir=\$own/work" "\$own/view" 2>/dev/null
		mount --move "\$own/view" "$PWD/shared"
	EOF
    export ON_EACH_HOST="bash $PWD/hold"
    ./rsh node1 "{ echo x; nsenter -t $$ -m test -s $PWD/shared/canary || touch held; } >shared/canary; umount shared"
    [ -e held ] || skip "this file system does not hold writes back"

    # Until the launch ends, only the ranks' own flushing can show the harness anything.
    inject_accidents hang:put@c_put/create/lock/peer/int64
    "$RMACHECK" run --host node1,node2 --transport tcp --no-valgrind --timeout 100 --out shared/run \
        "${fault[@]}" 'c_put/create/lock/peer/int{32,64}' &
    trap 'kill $!; wait' EXIT
    eventually has_results shared/run
    eventually grep -qsr '^stalled.*MPI_Put' shared/run/logs
}

test_progress_shows_through_a_file_system_that_holds_writes_back() {
    needs_root
    needs fuse-overlayfs nsenter
    in_namespaces with_writes_held_back
}
