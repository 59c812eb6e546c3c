# shellcheck shell=bash
# A known bug never hides a new one, nor a check that did not happen.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

put=c_put/create/lock/peer/int32

new_results() { holds "[.results[] | select(.verdict == \"new\") | [.id, .outcome]] == $1"; }
known_leak_in_put() { entry 'finding definite' 'owner faults' 'nature grows' 'bytes 100,000' "$@"; }

leak_check_was_missed() {
    says '[^0-9]0 checked by Valgrind'
    says '^NEW |NOT TRUSTED'
    holds '.stacks[0].valgrind_checked == 0 and all(.results[]; .valgrind_checked | not)'
}

test_known_hang_in_finalize_does_not_hide_a_leak() {
    is_slow
    needs_mpich 4.0.2
    inject_accidents leak=48:put,hang:finalize:valgrind
    rmacheck '1|99' run --transport tcp -np 2 --timeout 1 --out run "${fault[@]}" $put
    leak_check_was_missed
    holds 'any(.results[]; .outcome == "hang" and .call == "MPI_Finalize" and .verdict != "new")'
}

test_failure_after_a_callback_of_finalize_names_that_call() {
    cc -shared -fPIC -o late.so -x c - <<'C'
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <string.h>
int PMPI_Finalize(void);
int MPI_Finalize(void)
{
    const int status = PMPI_Finalize();
    if (strncmp(program_invocation_short_name, "c_", 2) == 0)
        abort();
    return status;
}
C
    native 1 --env "LD_PRELOAD=$PWD/late.so" c_self_attributes c_finalize_windows/callback/create
    holds '[.results[] | [.outcome, .call]] == [["crash", "MPI_Finalize"], ["crash", "MPI_Finalize"]]'
}

test_instruction_that_valgrind_lacks_does_not_hide_a_leak() {
    [ "$(uname -m)" = x86_64 ] || skip "needs x86-64"
    inject_accidents leak=48:put,avx512:finalize:valgrind
    both_passes 99 "${fault[@]}" $put
    leak_check_was_missed
    [ "$(find run/logs/sm -name '[0-9][0-9][0-9]-valgrind' | wc -l)" = 3 ] || fail "it should be tried 3 times"
    rmacheck 99 judge run
}

test_null_path_is_a_finding_though_address_0_was_marked_as_usable() {
    cc -shared -fPIC -w -o stray.so -x c - <<'C'
#include <unistd.h>
#include <valgrind/memcheck.h>
int PMPI_Init(int *, char ***), PMPI_Win_free(void *);
const char *volatile no_name;
int MPI_Init(int *count, char ***words)
{
    VALGRIND_MAKE_MEM_DEFINED(0, 8);
    return PMPI_Init(count, words);
}
int MPI_Win_free(void *win)
{
    unlink(no_name);
    return PMPI_Win_free(win);
}
C
    both_passes 1 --env "LD_PRELOAD=$PWD/stray.so" $put
    says 'Syscall param unlink'
    never_says 'NOT TRUSTED'
}

test_case_that_a_known_error_stops_halfway_has_no_leak() {
    cc -shared -fPIC -w -o refuse.so -x c - <<'C'
#include <valgrind/valgrind.h>
int PMPI_Win_create(void *, long, int, void *, void *, void *);
int MPI_Win_create(void *base, long size, int unit, void *info, void *comm, void *win)
{
    return RUNNING_ON_VALGRIND ? 1 : PMPI_Win_create(base, size, unit, info, comm, win);
}
C
    entry 'bug no-window' 'when flavour=create' 'outcome error' 'call MPI_Win_create' 'pass valgrind'
    both_passes 0 --expected site --env "LD_PRELOAD=$PWD/refuse.so" $put
    holds '[.results[] | [.outcome, .verdict]] == [["error", "known"]] and all(.findings[]; .phase != "case")'
}

test_every_report_says_how_many_cases_valgrind_checked() {
    local report
    both_passes 0 $put c_get/create/lock/peer/int32
    says '[^0-9]2 checked by Valgrind'
    holds '.stacks[0].valgrind_checked == 2'
    for report in results.tap junit.xml report.html; do
        says 'checked by Valgrind|valgrind_checked' run/$report
    done
}

test_known_growth_does_not_hide_a_crash_under_valgrind() {
    local id=c_growth/epoch/create/lock/get/vector
    needs_open_mpi_4
    inject_accidents segv:get:valgrind
    rmacheck 0 run --transport sm-pt2pt -np 2 --out run --no-valgrind "${fault[@]}" $id
    holds '.results[0] | .outcome == "leak" and .verdict == "known"'
    rmacheck 1 run --transport sm-pt2pt -np 2 --out run "${fault[@]}" $id
    new_results "[[\"$id\", \"crash\"]]"
}

test_known_leak_does_not_hide_a_larger_one_in_the_same_call() {
    local id=c_accumulate/create/lock/peer/prod/int32
    needs_open_mpi_4
    both_passes 0 $id
    holds 'any(.findings[]; .call == "MPI_Accumulate" and .verdict == "known")'
    inject_accidents leak-in-open-mpi=4096:accumulate
    both_passes 1 "${fault[@]}" $id
    holds 'any(.findings[]; .owner == "openmpi" and .call == "MPI_Accumulate" and .verdict == "new")'
}

test_known_wrong_result_does_not_hide_a_wrong_target() {
    local id=c_fetch_and_op/shared/lock/peer/maxloc/short_int
    needs_mpich 5.0.2
    native 0 $id
    holds '.results[0] | .outcome == "wrong" and .verdict == "known"'
    inject_accidents nothing:fetch_and_op
    native 1 "${fault[@]}" $id
    holds '[.results[0].failures[].check] | contains(["result", "target"])'
}

test_every_failed_check_is_kept_with_its_line() {
    local id=c_fetch_and_op/shared/lock/peer/sum/int32
    entry "case $id" 'outcome wrong' 'check result'
    inject_accidents wrong-result:fetch_and_op
    native 0 --expected site "${fault[@]}" $id
    inject_accidents nothing:fetch_and_op
    native 1 --expected site "${fault[@]}" $id
    holds '[.results[0].failures[] | [.outcome, .check]] | unique == [["wrong", "result"], ["wrong", "target"]]'
    holds 'all(.results[0].failures[]; .message | test("\\([a-z_/]+\\.c:[0-9]+\\)$"))'
}

test_stripped_frames_are_waived_only_for_a_named_call() {
    needs strip
    strip -o faults.so "$build/selftest/faults.so"
    known_leak_in_put 'frames another_function *' 'symbols yes'
    both_passes 1 --expected site --env "LD_PRELOAD=$PWD/faults.so" --env RMACHECK_ACCIDENTS=leak=48:put $put
    new_results "[[\"$put\", \"leak\"]]"
    known_leak_in_put 'frames another_function *' 'symbols yes' 'call MPI_Put'
    rmacheck 0 judge run --expected site
}

test_leak_of_one_component_is_new_on_another() {
    needs_open_mpi_4
    known_leak_in_put 'component osc=rdma'
    inject_accidents leak=48:put
    both_passes 1 --expected site "${fault[@]}" 'c_put/{create,shared}/lock/peer/int32'
    new_results '[["c_put/shared/lock/peer/int32", "leak"]]'
}

# A rank puts 12 times in the case, so only a launch that repeats it reaches the 13th.
test_crash_in_the_launch_that_repeats_a_leak_is_new() {
    is_slow
    known_leak_in_put
    inject_accidents leak=48:put,segv:put:valgrind:13
    both_passes 1 --expected site "${fault[@]}" $put
    holds 'any(.findings[]; .owner == "faults" and .kind == "definite")'
    new_results "[[\"$put\", \"crash\"]]"
}

valgrind_launches() { [ "$(find run/logs -name '*-valgrind' | wc -l)" = "$1" ] || fail "Valgrind should start $1 times"; }

test_reachable_block_of_each_call_is_new_and_of_the_first_is_not() {
    inject_accidents keep=8:put:1
    both_passes 0 "${fault[@]}" $put
    holds '[.findings[] | select(.owner == "faults") | [.kind, .nature]] == [["reachable", "one-time"]]'
    valgrind_launches 1
    inject_accidents keep=8:put
    both_passes 1 "${fault[@]}" $put
    holds '[.findings[] | select(.verdict == "new") | [.kind, .nature]] == [["reachable", "grows"]]'
    valgrind_launches 2
}

test_launch_that_has_grown_by_a_gibibyte_makes_way_for_another() {
    inject_accidents keep=1100000000:put:1@$put
    native 0 "${fault[@]}" 'c_put/create/lock/peer/{int32,int64}'
    holds '[.results[].outcome] == ["pass", "pass"]'
    [ "$(find run/logs -name '*-native' | wc -l)" = 2 ] || fail "the second case should have a new launch"
    inject_accidents keep=1100000000:put:1@$put,segv:finalize
    native 1 "${fault[@]}" 'c_put/create/lock/peer/{int32,int64}'
    new_results '[["finalize/world", "crash"]]'
}

test_valgrind_settings_of_the_user_suppress_nothing() {
    printf '{\nany\nMemcheck:Leak\n...\nfun:MPI_Put\n}\n' >leaks.supp
    echo "--suppressions=$PWD/leaks.supp" >.valgrindrc
    chmod 644 .valgrindrc
    inject_accidents leak=48:put
    # Each of the three places would be enough.
    HOME=$PWD VALGRIND_OPTS=$(cat .valgrindrc) both_passes 1 "${fault[@]}" $put
    new_results "[[\"$put\", \"leak\"]]"
}

overrun_is_blamed_on_its_case() {
    local id=c_put/dynamic/lock/peer/int32
    inject_accidents "$1=1:put:1@$id"
    native 1 "${fault[@]}" 'c_put/{create,dynamic,shared}/lock/peer/int32'
    holds '[.results[].outcome] == ["pass", "wrong", "pass"]'
    holds ".results[1] | .id == \"$id\" and ([.failures[].check] | unique == [\"overrun\"])"
}

test_overrun_of_a_block_that_is_freed() {
    overrun_is_blamed_on_its_case overrun-and-free
}

test_overrun_of_a_block_that_is_kept() {
    overrun_is_blamed_on_its_case overrun
}

# second_night_differs KNOWN_ACCIDENT NEW_ACCIDENT ENTRY_LINE...
second_night_differs() {
    local id=c_fetch_and_op/shared/lock/peer/sum/int32
    entry "case $id" "${@:3}"
    inject_accidents "$1:fetch_and_op"
    native 0 --expected site "${fault[@]}" $id
    mv run monday
    inject_accidents "$2:fetch_and_op"
    native 1 --expected site "${fault[@]}" $id
    rmacheck 0 diff monday monday
    rmacheck 1 diff monday run
}

test_diff_sees_another_check_fail() {
    second_night_differs wrong-target wrong-result 'outcome wrong' 'check target'
}

test_diff_sees_another_signal() {
    second_night_differs segv abort 'outcome crash' 'signal SIGSEGV'
    holds 'any(.results[0].failures[]; .signal == "SIGABRT" and .call == "MPI_Fetch_and_op")'
}
