# shellcheck shell=bash
# Expected files are read as they were meant, and a stored run can be judged again.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

put=c_put/create/lock/peer/int32
get=c_get/create/lock/peer/int32

lost_put_is_known() { printf 'case %s\noutcome wrong\nreason injected\n' $put; }

test_comment_after_a_pattern_is_a_comment() {
    entry 'case c_get/* # only gets: c_put/* is fine' 'outcome wrong'
    inject_accidents nothing:put,nothing:get
    native 1 --expected site "${fault[@]}" $put $get
    holds "[.results[] | [.id, .verdict]] | sort == [[\"$get\", \"known\"], [\"$put\", \"new\"]]"
}

test_cancel_takes_an_underscore_for_a_hyphen() {
    local id=c_accumulate/shared/lock/peer/max/ulong
    needs_open_mpi_4
    native 0 $id
    entry 'cancel ulong_max'
    native 1 --expected site $id
}

test_misnamed_files_are_read_as_meant() {
    local folder=MPICH
    is_openmpi && folder=OpenMPI
    mkdir -p "suffix/$(family)" capitals/$folder
    lost_put_is_known | tee "suffix/$(family)/sm.expected.txt" >capitals/$folder/sm.expected
    inject_accidents nothing:put
    native 0 --expected suffix "${fault[@]}" $put
    native 0 --expected capitals "${fault[@]}" $put
    holds '.results[0].verdict == "known"'
}

test_unread_files_and_idle_cancels_are_named() {
    entry 'cancel no-such-bug'
    mkdir site/lam
    lost_put_is_known | tee "site/$(family)/sm.expectd" "site/$(family)/smm.expected" >site/lam/sm.expected
    "$RMACHECK" run --transport sm -np 2 --no-valgrind --out run --expected site $put 2>errors
    cat errors
    says 'no-such-bug' errors
    says 'sm\.expectd' errors
    says 'smm\.expected' errors
    says 'site/lam' errors
    lost_put_is_known >site/sm.expected
    native 2 --expected site $put
    says 'site/sm\.expected.*would never be read'
}

test_missing_shipped_files_are_not_trusted() {
    use_own_home
    native 0 $put
    rm -r home/expected/*
    native 99 $put
    rmdir home/expected
    native 99 $put
    says 'home/expected'
}

test_leaks_accepted_among_the_shipped_files_stay_accepted() {
    use_own_home
    both_passes 0 c_init_finalize/empty
    rmacheck 0 accept run --only leaks
    says 'added to .*/home/expected/'
    both_passes 0 c_init_finalize/empty
    holds '(.findings | length) > 0 and all(.findings[]; .verdict == "known")'
}

test_judge_gives_the_status_of_a_run_and_changes_nothing() {
    inject_accidents nothing:put
    native 1 "${fault[@]}" $put $get
    contents run >before
    rmacheck 1 judge run
    says "^NEW wrong +$put"
    entry "case $put" 'outcome wrong'
    rmacheck 0 judge run --expected site --out again
    holds '[.results[].verdict] | sort == ["known", "ok"]' again/results.json
    entry "case $get" 'outcome wrong'
    rmacheck 0 judge run --expected site
    rmacheck 1 judge run --expected site --strict
    contents run | diff before -
}

test_judge_needs_no_mpi() {
    use_own_home
    native 0 $put
    rm -r home/support home/onesided home/init_finalize
    PATH=/nowhere "$RMACHECK" judge run
}

test_no_expected_judges_by_the_standard_alone() {
    use_own_home
    { echo && lost_put_is_known; } >>"home/expected/$(family)/common.expected"
    inject_accidents nothing:put
    native 0 "${fault[@]}" $put
    rmacheck 1 judge run --no-expected
    native 1 --no-expected "${fault[@]}" $put
    rmacheck 0 judge run
}

test_audit_lists_a_bug_that_covers_passing_cases_and_an_idle_condition() {
    inject_accidents nothing:put
    entry 'bug too-wide' 'when call=put|get' 'when call=put width=3' 'outcome wrong'
    native 0 --expected site "${fault[@]}" $put $get
    rmacheck 1 audit run --expected site
    grep -A 3 '^too-wide ' output >too-wide
    says "covers 1 passing case.*$get" too-wide
    says 'matches: call=put width=3' too-wide
}

test_audit_lists_a_workaround_that_does_not_avoid_its_bug() {
    inject_accidents nothing:put
    native 1 "${fault[@]}" 'c_put/create/{lock,fence}/peer/int32' $get
    entry 'bug useless' 'when call=put' 'outcome wrong' 'avoid Use a fence.' 'instead sync=fence'
    rmacheck 1 audit run --expected site
    says 'workaround does not avoid it: sync=fence'
    rm -r site
    entry 'bug untried' 'when call=put' 'outcome wrong' 'avoid Use a request.' 'instead call=rput'
    rmacheck 1 audit run --expected site
    says 'no case in these runs tries its workaround: call=rput'
    rm -r site
    entry 'bug avoided' 'when call=put' 'outcome wrong' 'avoid Get it.' 'instead call=get'
    rmacheck '0|1' audit run --expected site
    never_says '^avoided '
}

test_audit_lists_a_bound_that_leaves_room_for_a_second_leak() {
    local unit
    inject_accidents leak=4096:put
    both_passes 1 "${fault[@]}" $put
    for unit in call page case; do
        rm -rf site
        entry 'bug loose' 'kind definite' 'owner faults' 'nature grows' 'bytes 1000000' "per $unit"
        rmacheck 1 audit run --expected site
        says "allows 1,000,000 bytes for each $unit, and"
    done
}

test_where_selects_by_traits() {
    "$RMACHECK" list --where 'call=put type=int64' c_put c_get >ids
    says '^c_put/create/lock/peer/int64$' ids
    ! grep -v '^c_put/.*/int64\(/\|$\)' ids || fail "those cases have other traits"
    native 0 --where 'call=put type=int64' 'c_{put,get}/create/lock/peer/{int32,int64}'
    holds '[.results[].id] == ["c_put/create/lock/peer/int64"]'
}

test_each_observation_has_a_line_and_each_launch_a_log() {
    both_passes 0 $put
    [ "$(journal | grep -c '^{"result"')" = 2 ] || fail "there should be a line for each pass"
    holds '.results | length == 1'
    ls run/logs/sm >logs
    says '^001-native$' logs
    says '^00[0-9]-valgrind$' logs
}
