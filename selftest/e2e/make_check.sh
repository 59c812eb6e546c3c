# shellcheck shell=bash
# Automake's summary, logs and recheck work, with a transport as the unit.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

check() { exits "$1" make -s -C "$build" "${@:2}"; }

test_failure_is_logged_and_rechecked() {
    is_slow
    inject fetch-and-op-bxor-int64
    local flags="--no-valgrind c_fetch_and_op/shared/lock/self/bxor/int64"
    check 2 check TRANSPORTS='sm' RMACHECK_FLAGS="$flags ${fault[*]}"
    says '^FAIL: sm'
    says '^# FAIL: +1'
    says '^NEW wrong' "$build/test-suite.log"
    says '^# FAIL.*Summary of all transports.*sm: wrong in c_fetch_and_op.*1 NEW FAILURE' <(sed -n '/^# FAIL/,$p' output | tr -d '\n')
    check 0 recheck TRANSPORTS='sm' RMACHECK_FLAGS="$flags"
    says '^PASS: sm'
}

test_absent_transport_is_skipped_unless_it_was_named() {
    check 0 check RMACHECK_FLAGS='--no-valgrind c_put/create/lock/peer/int32'
    says '^SKIP: cxi'
    says '^PASS: sm'
    sed -n '/^# ERROR/,$p' output >end
    says '^  sm +1 +0 ' end
    says '^  tcp +1 +0 |not tested, because.* tcp' end
    says 'No new failure' end
    says "^results: .*/check/report.html" end
    journal "$build/check/cxi" >records
    never_says '^\{"case"' records
    check 2 check TRANSPORTS='cxi,efa' RMACHECK_FLAGS='--no-valgrind c_put'
    says '^FAIL: efa'
    says '^NOTHING WAS TESTED' "$build/check/summary.txt"
}

test_abridged_summary_says_why_a_run_is_not_trusted() {
    local put=c_put/create/lock/peer/int32
    inject_accidents exit=3:put:valgrind
    export CHECK_TRANSPORTS=sm CHECK_NAMED='' RMACHECK_FLAGS="$put ${fault[*]}"
    "$source_dir/build-aux/check-run" ./sm.log
    exits 0 "$source_dir/build-aux/check-driver" --test-name sm --log-file sm.log --trs-file sm.trs --
    says "NOT TRUSTED: .* in $put"
    says '^ERROR: sm'
}

test_flags_and_environment_choose_the_transport() {
    FI_PROVIDER=bogus check 2 check RMACHECK_FLAGS='--no-valgrind c_put'
    says '^FAIL: given'
    if library | grep -q 'Open MPI v4'; then
        check 0 check MPIEXEC_FLAGS='-mca btl self,tcp -mca osc pt2pt' RMACHECK_FLAGS='--no-valgrind c_put/create/lock/peer/int32'
        says '^tcp: Open MPI'
    fi
}

one_case='--no-valgrind c_put/create/lock/peer/int32'

forget_earlier_checks() { rm -f "$build"/check/*.trs "$build"/check/*.log; }

test_recheck_that_runs_nothing_fails() {
    forget_earlier_checks
    check 2 check MPIEXEC_FLAGS='--transport cxi' RMACHECK_FLAGS="$one_case"
    says '^FAIL: given'
    check 2 recheck
    says 'NOTHING WAS TESTED'
    check 0 recheck MPIEXEC_FLAGS='--transport sm' RMACHECK_FLAGS="$one_case"
    says '^PASS: given'
}

# The transport is no longer named, and the pass of sm is an old one.
test_recheck_that_only_skips_fails() {
    forget_earlier_checks
    check 2 check TRANSPORTS='sm cxi' RMACHECK_FLAGS="$one_case"
    check 2 recheck RMACHECK_FLAGS="$one_case"
    says 'NOTHING WAS TESTED'
}

# Without sm in the same run, nothing may be left to it.
test_recheck_runs_the_case_that_failed_though_it_bypasses_the_transport() {
    export CHECK_NAMED='' RMACHECK_FLAGS='--no-valgrind c_put/shared/lock/self/int32'
    "$source_dir/build-aux/check-run" ./tcp.log
    holds '[.results[].outcome] == ["pass"]' tcp/results.json
    cp -R tcp alone
    "$source_dir/build-aux/check-run" ./sm.log ./tcp.log
    holds '[.results[].outcome] == ["skip"]' tcp/results.json
    rmacheck 0 diff alone tcp
    says 'left out 1 case that ran before'
}

test_blank_list_of_transports_is_no_list() {
    TRANSPORTS=' ' check 0 check MPIEXEC_FLAGS='--transport sm' RMACHECK_FLAGS="$one_case"
    says '^PASS: given'
    check 2 check TESTS=
    says 'NOTHING WAS TESTED'
}

test_flags_that_run_no_case_are_an_error() {
    check 0 check TRANSPORTS=sm RMACHECK_FLAGS="$one_case"
    check 2 check TRANSPORTS=sm RMACHECK_FLAGS=--help
    says '^ERROR: sm'
    check 2 check TRANSPORTS=sm RMACHECK_FLAGS="--shard 2/2 --out '$PWD/shards' $one_case"
    check 0 check TRANSPORTS=sm RMACHECK_FLAGS="--out '$PWD/run' $one_case"
}
