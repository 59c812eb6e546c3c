# shellcheck shell=bash
# Automake's summary, logs and recheck work, with a transport as the unit.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

check() { exits "$1" make -s -C "$build" "${@:2}"; }

test_failure_is_logged_and_rechecked() {
    inject fetch-and-op-bxor-int64
    local flags="--no-valgrind c_fetch_and_op/shared/lock/self/bxor/int64"
    check 2 check TRANSPORTS='sm' RMACHECK_FLAGS="$flags ${fault[*]}"
    says '^FAIL: sm'
    says '^# FAIL: +1'
    says '^NEW wrong' "$build/test-suite.log"
    check 0 recheck TRANSPORTS='sm' RMACHECK_FLAGS="$flags"
    says '^PASS: sm'
}

test_absent_transport_is_skipped_unless_it_was_named() {
    check 0 check RMACHECK_FLAGS='--no-valgrind c_put/create/lock/peer/int32'
    says '^SKIP: cxi'
    says '^PASS: sm'
    check 2 check TRANSPORTS='cxi' RMACHECK_FLAGS='--no-valgrind c_put'
}

test_flags_and_environment_choose_the_transport() {
    FI_PROVIDER=bogus check 2 check RMACHECK_FLAGS='--no-valgrind c_put'
    says '^FAIL: given'
    if library | grep -q 'Open MPI v4'; then
        check 0 check MPIEXEC_FLAGS='-mca btl self,tcp -mca osc pt2pt' RMACHECK_FLAGS='--no-valgrind c_put/create/lock/peer/int32'
        says '^tcp: Open MPI'
    fi
}
