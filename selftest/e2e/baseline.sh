# shellcheck shell=bash
# A run is judged against the site's own past.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

cases='c_fetch_and_op/shared/lock/peer/*/int64'

presume_the_xor_bug() {
    use_own_home
    printf '%s\n' '' 'bug made-up' 'when call=fetch_and_op op=bxor' 'outcome wrong' 'versions 1.0' \
        'reason injected' >>"home/expected/$(family)/common.expected"
    inject fetch-and-op-bxor-int64
}

observations() { journal "$1" | jq -c '.result // empty | [.id, .outcome]'; }

test_presumed_bug_that_comes_back_is_new() {
    presume_the_xor_bug
    native 0 "$cases"
    says 'presumed, but did not show .*made-up'
    mv run monday
    native 0 "${fault[@]}" "$cases"
    never_says 'did not show .*made-up'
    says '^  \(presumed: a bug that is on record for other releases'
    never_says '\((flaky|old|fixed):'
    mv run presumed
    native 1 "${fault[@]}" --baseline monday "$cases"
    says 'it passed in the baseline: injected'
    says '^  baseline: monday '
    diff <(observations presumed) <(observations run)
    rmacheck 1 judge presumed --baseline monday
    rmacheck 1 diff monday presumed
    rmacheck 0 judge run

    rmacheck 0 accept monday --expected fixed
    rmacheck 1 judge presumed --expected fixed
    says 'it was fixed here .* and is back: injected'

    rmacheck 0 accept run --baseline monday --expected site --reason reported
    rmacheck 0 judge run --baseline monday --expected site
}

test_failure_of_the_base_is_old() {
    inject fetch-and-op-bxor-int64
    native 1 "${fault[@]}" "$cases"
    native 0 "${fault[@]}" --baseline run "$cases"
    says '^  old +1 wrong +c_fetch_and_op/shared/lock/peer/bxor/int64'
    says ': 0 new, 1 old'
    holds '[.results[] | select(.old) | .verdict] == ["known"]'
    never_says '<failure' run/junit.xml
    rmacheck 0 diff run/previous run
    native 0 "$cases"
    rmacheck 1 diff run run/previous
}

test_pass_that_becomes_a_skip_is_new() {
    native 0 "$cases"
    mkdir skips
    jq '.results[0] += {outcome: "skip", message: "the limit fell"}' run/results.json >skips/results.json
    rmacheck 0 judge skips
    rmacheck 1 judge skips --baseline run --out again
    says '^NEW skip '
    says 'the limit fell'
    says '<failure' again/junit.xml
    rmacheck 1 diff run skips
}

test_race_whose_ranks_do_not_meet_is_no_regression() {
    native 0 "$cases"
    mkdir now
    jq '.results[0] += {outcome: "skip", by_chance: true}' run/results.json >now/results.json
    rmacheck 0 judge now --baseline run --out again
    rmacheck 0 diff run now
}

# Open MPI without Fortran gives MPI_REAL no size, but MPI_2REAL has one, and no operator.
test_pairs_of_a_fortran_type_that_the_library_lacks_are_skipped() {
    local pairs='c_accumulate/create/lock/peer/maxloc/{f_2real,2int}'
    mpi_compile -shared -fPIC -o libflawed.so "$source_dir/selftest/programs/flawed_layer.c"
    native 0 --env "LD_PRELOAD=$PWD/libflawed.so" --env FLAW=no-fortran "$pairs"
    holds '[.results[] | [(.id | endswith("f_2real")), .outcome]] | sort == [[false, "pass"], [true, "skip"]]'
}

test_bad_baseline_is_refused_before_any_launch() {
    native 2 --baseline nowhere "$cases"
    mkdir empty
    native 2 --baseline empty "$cases"
    native 2 --baseline empty --fail-fast "$cases"
    [ ! -e run ] || fail "nothing should have been written"
}

# check STATUS FLAG...: what "make check TRANSPORTS=sm" runs. The fault comes from the environment,
# as one in a rebuilt library would, because other flags would make it another baseline's run.
check() {
    exits 0 "$RMACHECK" check --out check --transport sm -- -np 2 --no-valgrind \
        --env "LD_PRELOAD=$build/selftest/faults.so" "${@:2}"
    [ "$(cat check/sm.status)" = "$1" ] || fail "the status should be $1: $(cat check/sm.summary)"
    cp check/sm.summary output
}

test_make_check_keeps_its_last_green_run() {
    presume_the_xor_bug
    check 0 "$cases"
    says 'is the baseline of the next'
    contents check/last-green/* >before
    export RMACHECK_FAULT=fetch-and-op-bxor-int64
    for _ in first second; do
        check 1 "$cases"
        says '^  baseline: .*last-green/sm-'
    done
    check 0 c_put/create/lock/peer/int32
    check 0 --shard 1/1 c_get/create/lock/peer/int32
    never_says 'is the baseline of the next'
    contents check/last-green/* | grep -Fxf before | diff before -
    check 1 "$cases"
}

test_nightly_script_keeps_its_last_green_run() {
    local -a night=("$source_dir/contrib/nightly" "$RMACHECK" history --transport sm -np 2 --no-valgrind "$cases")
    presume_the_xor_bug
    exits 0 "${night[@]}"
    exits 1 "${night[@]}" "${fault[@]}"
    exits 1 "${night[@]}" "${fault[@]}"
    exits 0 "${night[@]}"
    says '^  baseline: history/last-green'
}
