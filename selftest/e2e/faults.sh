# shellcheck shell=bash
# A bug that is injected into the real library is reported as new, and for what it is.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

test_crash_names_case_rank_signal_and_stack() {
    inject self-accumulate-segv
    native 1 "${fault[@]}" 'c_accumulate/create/lock/{peer,self}/sum/int32' c_put/create/lock/peer/int32
    says '^NEW crash +c_accumulate/create/lock/self/sum/int32'
    says 'rank [01]: SIGSEGV in MPI_Accumulate'
    says '^    faults.so'
    holds '[.results[].outcome] | sort == ["crash", "pass", "pass"]'
}

test_wrong_values_are_one_group_with_a_command_that_shows_them() {
    inject fetch-and-op-bxor-int64
    native 1 "${fault[@]}" 'c_fetch_and_op/shared/lock/peer/*/{int32,int64}' 'c_fetch_and_op/allocate/lock/peer/*/int64'
    says '^NEW wrong +c_fetch_and_op/.*/bxor/int64'
    says '0x60 BXOR 0x3 from rank [01] should store 0x63, found'
    [ "$(grep -c ^NEW output)" = 1 ] || fail "one cause should be one group"
    exits 1 sh -c "$(sed -n 's/^  again: //p' output)"
    says '^not ok 1 - c_fetch_and_op'
}

test_hang_names_its_case_and_the_rest_still_run() {
    inject get-hang-dynamic
    native 1 "${fault[@]}" --timeout 3 'c_get/{create,dynamic,shared}/lock/peer/int32'
    says '^NEW hang +c_get/dynamic/lock/peer/int32'
    holds '[.results[].outcome] == ["pass", "hang", "pass"]'
}

test_reachable_block_from_init_is_new() {
    inject init-reachable
    both_passes 1 "${fault[@]}" c_init_finalize/empty
    says '^NEW leak +c_init_finalize/empty'
    holds '[.findings[] | select(.verdict == "new") | [.kind, .owner, .phase]] == [["reachable", "faults", "init"]]'
}

test_crash_in_init_is_not_trusted() {
    inject init-segv
    native 99 "${fault[@]}" c_put
    says 'BROKEN: MPI does not start: SIGSEGV in MPI_Init'
}

test_leak_is_tied_to_its_case() {
    inject rget-leak
    both_passes 1 "${fault[@]}" 'c_{put,rget,rput}/shared/lock/peer/int32'
    holds '[.results[] | select(.verdict == "new") | [.id, .outcome]] == [["c_rget/shared/lock/peer/int32", "leak"]]'
    holds '[.findings[] | select(.verdict == "new") | .nature] | unique == ["grows"]'
}

test_read_past_a_buffer_is_tied_to_its_case() {
    inject put-overread
    both_passes 1 "${fault[@]}" 'c_{get,put}/create/lock/peer/{uint8,int32}'
    holds '[.findings[] | select(.verdict == "new") | [.kind, .id[0:6]]] | unique == [["invalid-read", "c_put/"]]'
}

test_growth_is_given_in_bytes_a_cycle() {
    inject lock-growth
    both_passes 1 "${fault[@]}" 'c_growth/epoch/create/{lock,fence}/put/plain'
    says 'the heap grows by [0-9]+ bytes a cycle'
    holds '[.results[].outcome] == ["leak", "pass"]'
    holds 'any(.findings[]; .owner == "faults" and .nature == "grows")'
}

test_fail_fast_stops_early_and_is_not_a_whole_run() {
    inject self-accumulate-segv
    native 1 "${fault[@]}" --fail-fast c_accumulate c_put
    holds '.complete == false and all(.results[]; .id | startswith("c_put") | not)'
}
