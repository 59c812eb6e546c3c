# shellcheck shell=bash
# Runs over a real verbs device, Soft-RoCE, in the emulated machine of selftest/guest.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

one=c_put/create/lock/peer/int32
far=c_far_offsets/create/put/past_4g/unit_1

needs_guest() { "$source_dir/selftest/guest" --ready >output || skip "$(cat output)"; }

# in_guest FUNCTION [OPTION...]: calls it there, in this directory.
in_guest() {
    needs_guest
    "$source_dir/selftest/guest" --share . "${@:2}" bash -c "set -eu; $(declare -p one far); $(declare -f); $1"
}

# over TRANSPORT STATUS ARGUMENT...: the guest is slow, and slower still beside other work.
over() { rmacheck "$2" run --transport "$1" --no-valgrind --timeout 20 --out run "${@:3}"; }

is_proved_by_the_device() {
    holds '.stacks[0].windows.create | .path == "proved" and (.facts | contains("rdma=yes device=rxe0"))'
    never_says 'PROBE DIED'
}

test_command_runs_with_what_was_asked_for() {
    local status=0
    needs_guest
    mkdir 'a b,c'
    # shellcheck disable=SC2016 # the guest's shell expands them
    WORD='two words' "$source_dir/selftest/guest" --cores 3 --memory 600 --share 'a b,c' sh -c '
        echo "$(nproc) cores, $WORD, $1," $(ls /sys/class/net /sys/class/infiniband)
        grep MemTotal /proc/meminfo >&2
        touch lost "a b,c/kept"
        exit 7' sh '$*' >output 2>errors || status=$?
    cat output errors
    [ $status = 7 ] || fail "the exit status is $status"
    says '^3 cores, two words, \$\*, /sys/class/infiniband: rxe0 /sys/class/net: dummy0 eth0 lo$'
    says 'MemTotal: +5[0-9]{5} kB' errors
    [[ -e 'a b,c/kept' && ! -e lost ]] || fail "only the shared folder should change"
    exits 2 "$source_dir/selftest/guest" --cores none true
    says 'cores cannot be "none"'
    RMACHECK_GUEST=nowhere exits 125 "$source_dir/selftest/guest" true
    says 'run selftest/guest --prepare'
}

with_ucx() {
    over ucx-ib 0 'c_{put,get}/{create,allocate,dynamic}/lock/peer/int32' 'c_recycled_memory/*/munmap/large/put' \
        c_fork/create/put $far
    is_proved_by_the_device
    holds '.stacks[0].library_hash | test("[1-9a-f]")'
    holds '[.results[] | select(.outcome == "pass")] | length == 9'
    holds '.results[] | select(.id == "'$far'") | .outcome == "skip" and (.message | contains("needs 16 GiB"))'
    ip link set eth0 down
    over ucx-ib 77 $one
    says '^ucx-ib: absent'
}

test_ucx_goes_through_the_device() {
    ! is_openmpi || skip "needs MPICH"
    in_guest with_ucx
}

with_libfabric() {
    over verbs 0 $one c_recycled_memory/create/sbrk/large/get
    is_proved_by_the_device
    says 'gives wrong data silently: verbs-heap-trim'
    UCX_MEM_EVENTS=n over verbs 0 --strict c_recycled_memory/create/sbrk/large/get
    holds '[.results[].outcome] == ["pass"]'
    # These are libfabric's defaults, for which the device's queues are too short.
    FI_UNIVERSE_SIZE=1024 FI_OFI_RXM_MSG_RX_SIZE=4096 FI_OFI_RXM_MSG_TX_SIZE=4096 over verbs 99 $one
    says 'BROKEN: MPI does not start: .*OFI call [a-z_]+ failed'
}

test_verbs_goes_through_the_device() {
    is_slow
    needs_mpich '5\..*'
    in_guest with_libfabric
}

with_osc_ucx() {
    over ucx-ib 0 $one
    says 'PROBE DIED.*UCX +ERROR'
    holds '[.stacks[0].windows[].facts | contains("osc=ucx")] | all'
    UCX_FENCE_MODE=weak over ucx-ib 0 $one
    is_proved_by_the_device
    ip link set eth0 down
    over ucx-ib 77 $one
    says '^ucx-ib: absent'
}

test_osc_ucx_goes_through_the_device_with_a_weak_fence() {
    is_slow
    library | grep -q 'Open MPI v5' || skip "needs Open MPI 5"
    in_guest with_osc_ucx
}

beside_other_traffic() {
    local before counter=/sys/class/infiniband/rxe0/ports/1/hw_counters/rcvd_pkts
    UCX_TLS=ib,self "$(setting mpiexec)" -n 2 env MPIR_CVAR_NOLOCAL=1 \
        "$build/onesided/c_put" --level full >/dev/null &
    eventually grep -q '....' $counter
    before=$(cat $counter)
    rmacheck 0 transports --transport sm --transport ucx
    [ "$(cat $counter)" -gt $((before + 1000)) ] || fail "there was no other traffic"
    never_says 'over rxe0'
}

test_traffic_of_another_job_proves_nothing() {
    is_slow
    ! is_openmpi || skip "needs MPICH"
    in_guest beside_other_traffic --cores 4
}

# Soft-RoCE works in the first network namespace only, so the hosts share the device.
on_two_hosts() {
    printf '192.0.2.1 node1\n192.0.2.1 node2\n' >>/etc/hosts
    cat >rsh <<-'EOF'
		#!/bin/sh
		while [ "${1#-}" != "$1" ]; do shift; done
		host=$1
		shift
		exec unshare -u -m -i sh -c "hostname $host; mount -t tmpfs none /dev/shm; $*"
	EOF
    chmod +x rsh
    export HYDRA_LAUNCHER=rsh HYDRA_LAUNCHER_EXEC=$PWD/rsh
    over ucx-ib 0 --host node1,node2 'c_{put,get,accumulate}/{create,allocate,dynamic}/lock/*/int32'
    is_proved_by_the_device
    holds '.stacks[0].nodes == 2'
}

test_data_goes_between_two_hosts() {
    is_slow
    ! is_openmpi || skip "needs MPICH"
    in_guest on_two_hosts
}

# The guest has enough memory for the case, so only the job's limits can make it skip.
within_the_limits_of_a_job() {
    mkdir -p /sys/fs/cgroup/job/task
    echo +memory >/sys/fs/cgroup/cgroup.subtree_control
    exits 0 setpriv --bounding-set -ipc_lock --inh-caps -ipc_lock prlimit --memlock=1000000000 \
        "$RMACHECK" run --transport ucx-ib --no-valgrind --timeout 20 --out run $far $one
    holds '.results[] | select(.id == "'$far'") | .message | contains("ulimit -l")'
    echo 2G >/sys/fs/cgroup/job/memory.max
    echo $$ >/sys/fs/cgroup/job/task/cgroup.procs
    over ucx-ib 0 $far $one
    holds '.results[] | select(.id == "'$far'") | .message | contains("needs 16 GiB")'
}

test_pinned_windows_keep_within_the_limits_of_the_job() {
    is_slow
    in_guest within_the_limits_of_a_job --memory 20000
}
