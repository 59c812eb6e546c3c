# shellcheck shell=bash
# What a run observes depends neither on what the entries expect, nor on the machine or its clock.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

put=c_put/create/lock/peer/int32
three_puts='c_put/{create,dynamic,shared}/lock/peer/int32'

outcomes_are() { holds "[.results[].outcome] == $1"; }

# Prints id and outcome of each case that ran. Races are left out: those that an intermittent entry
# explains in one of the judged runs that are named.
steady_outcomes() {
    jq -rn 'input as $run | ([inputs.results[] | select(.verdict == "flaky") | {(.id): true}] | add // {}) as $races
        | $run.results[] | select(.outcome != "not-run" and ($races[.id] | not)) | "\(.id) \(.outcome)"' "$@" | LC_ALL=C sort
}

# The generated programs meet most of a library's known bugs, and in many combinations.
test_judging_by_the_standard_agrees_with_running_by_it() {
    local -a cases=(--timeout 2 --no-sampling 'c_fuzz/sequence/12*' c_fuzz/sequence/107 c_tool_interface 'c_accumulate/create/lock/peer/{max,sum}')
    native 0 "${cases[@]}"
    mv run with
    rmacheck 1 judge with --no-expected --out judged
    native 1 --no-expected "${cases[@]}"
    rmacheck '0|1|99' judge run --out explained
    steady_outcomes judged/results.json with/results.json explained/results.json >first
    steady_outcomes run/results.json with/results.json explained/results.json >second
    LC_ALL=C join first second >both
    [ "$(wc -l <both)" -gt 60 ] || fail "most cases should have run both times"
    says '^c_fuzz/.* (wrong|crash|hang) ' both
    ! awk '$2 != $3' both | grep . || fail "those cases differ"
}

# Prints the judgement of a run, and the data of its page, without the words that are for people.
judgement() {
    local filter='del(.. | .message?, .again?, .seconds?)'
    jq "{results, findings} | $filter" "$1/results.json"
    grep -o '"new":[0-9]*' "$1/report.html"
}

test_no_verdict_or_report_depends_on_the_words_of_a_message() {
    inject_accidents leak=48:put,nothing:get
    both_passes 1 "${fault[@]}" "$three_puts" c_get/create/lock/peer/int32
    mkdir reworded
    journal | jq -Rr '. as $line | fromjson? | if .begin or .commit then $line else
        (.. | objects | select(.message).message) = (input_line_number | tostring) | tojson end' >reworded/run.journal
    rmacheck 1 judge run --out first
    rmacheck 1 judge reworded --out second
    diff <(judgement first) <(judgement second)
    holds 'any(.results[]; .outcome == "wrong" and .section and (.message | test("^[0-9]+")))' second/results.json
}

test_entry_does_not_rewrite_a_generated_program() {
    local id
    id=$("$RMACHECK" list --where 'call=put' 'c_fuzz/sequence/*' | head -n 1)
    entry 'bug any-put' 'when call=put' 'outcome crash' 'signal SIGSEGV'
    inject_accidents segv:put
    native 0 --expected site "${fault[@]}" "$id"
    outcomes_are '["crash"]'
}

test_entry_does_not_make_a_single_block_grow() {
    is_slow
    entry 'finding definite' 'owner faults' 'nature grows' 'bytes 100,000'
    inject_accidents "leak=48:put:1"
    both_passes 0 --expected site "${fault[@]}" --variant none --shard 1/40
    holds '[.findings[] | select(.owner == "faults") | .nature] | unique == ["one-time"]'
}

test_three_seconds_of_work_are_no_hang() {
    inject_accidents "compute=3:put:1@$put"
    native 0 "${fault[@]}" "$three_puts"
    outcomes_are '["pass", "pass", "pass"]'
}

# The two ranks and two other processes share one CPU, so the second of work takes four.
test_time_without_a_core_is_not_counted() {
    local cpu
    cpu=$(taskset -cp $$ | sed 's/.*[ ,-]//')
    taskset -c "$cpu" timeout 60 sh -c 'while :; do :; done' &
    busy=$!
    taskset -c "$cpu" timeout 60 sh -c 'while :; do :; done' &
    busy="$busy $!"
    trap 'kill $busy' EXIT
    inject_accidents "compute=1:put:1@$put"
    exits 0 taskset -c "$cpu" "$RMACHECK" run --transport sm --no-valgrind --timeout 3 --out run "${fault[@]}" $put
}

test_stall_that_outlasts_the_time_out_is_a_hang() {
    inject_accidents "poll=6000:put:1@$put"
    native 1 --timeout 2 "${fault[@]}" "$three_puts"
    outcomes_are '["hang", "pass", "pass"]'
    says 'no progress for 2 s'
}

test_polling_after_a_real_hang_is_no_hang_with_or_without_an_entry() {
    local late=c_put/dynamic/lock/peer/int32
    inject_accidents "hang:put@$put,poll=1500:put:1@$late"
    native 1 --timeout 3 "${fault[@]}" $put $late
    outcomes_are '["hang", "pass"]'
    entry "case $put" 'outcome hang'
    entry "case $late" 'outcome hang'
    native 0 --timeout 3 --expected site "${fault[@]}" $put $late
    holds '[.results[].verdict] == ["known", "fixed"]'
}

test_segfault_while_regions_are_attached_is_no_skip() {
    inject_accidents segv:attach:17
    native 1 "${fault[@]}" 'c_many_regions/30'
    outcomes_are '["crash", "crash"]'
}

# The 66,000th put is lost. The pause would have made a loop that looks at the clock end early.
test_long_loop_runs_to_its_end_on_a_slow_machine() {
    inject_accidents poll=2500:put:1,nothing:put:66000
    native 1 "${fault[@]}" c_long_lives/16_bits/shared/flushes
    outcomes_are '["wrong"]'
}

test_fail_fast_ends_with_the_first_hang() {
    inject_accidents hang:put
    native 1 --fail-fast --timeout 2 "${fault[@]}" c_put c_get_accumulate c_rget c_sizes c_init_finalize
    holds '[.results[] | select(.verdict == "new") | .outcome] | unique == ["hang"]'
    holds 'all(.results[]; .id | startswith("c_init") | not)'
}

# A library tells the harness that it may use 16 CPUs, which is all that a rank count could follow.
test_one_node_has_two_ranks_whatever_it_has() {
    cc -shared -fPIC -o many.so -x c - <<'C'
#include <string.h>
int sched_getaffinity(int pid, size_t size, void *set) { memset(set, 0, size); memset(set, 255, 2); return 0; }
C
    LD_PRELOAD=$PWD/many.so rmacheck 0 run --transport sm --no-valgrind --env LD_PRELOAD= --out run \
        $put c_all_to_all/three_ranks/create/lock_shared/put/short c_put/shared/lock/all/int32/ranks=4
    holds '.stacks[0].np == 2 and ([.results[] | [.np, .outcome]] | sort) == [[2, "pass"], [3, "pass"], [4, "pass"]]'
}

# One rank a launch lets even two cores work side by side.
test_results_do_not_depend_on_the_cores() {
    [ "$(nproc)" -ge 2 ] || skip "needs 2 cores"
    local -a cases=(-np 1 --transport sm --no-valgrind c_accumulate c_get_accumulate c_fetch_and_op c_put c_init_finalize)
    rmacheck 0 run --out one -j 1 "${cases[@]}"
    rmacheck 0 run --out all "${cases[@]}"
    diff <(jq -c '.results[] | [.id, .outcome]' one/results.json) <(jq -c '.results[] | [.id, .outcome]' all/results.json)
    diff <(cut -f 3,7,8 one/logs/schedule.tsv | sort) <(cut -f 3,7,8 all/logs/schedule.tsv | sort)
    [ "$(lscpu -p=CORE | grep -v '^#' | sort -u | wc -l)" -ge 2 ] || return 0
    [ "$(awk -F '\t' '$3 == "natively" { print $6 }' all/logs/schedule.tsv | sort -u | wc -l)" -ge 2 ] ||
        fail "the queues should have had different cores"
}

test_expected_hangs_run_side_by_side() {
    local flavour
    for flavour in create dynamic shared; do
        entry "case c_put/$flavour/*" 'outcome hang'
    done
    inject_accidents pause=60:put
    native 0 --timeout 3 --expected site "${fault[@]}" "$three_puts"
    outcomes_are '["hang", "hang", "hang"]'
    awk 'NR == 1 { end = $1 + $2 } $1 >= end { late = 1 } END { exit late || NR != 3 }' run/logs/schedule.tsv ||
        fail "all three should have started before the first ended"
}

test_manual_has_the_table_of_what_a_run_leaves_out() {
    "$RMACHECK" list --omissions >table
    [ "$(wc -l <table)" -gt 5 ] || fail "the table is missing"
    sed -n '/^| when | what is left out/,/^$/p' "$source_dir/docs/running.md" | grep . | diff table -
}
