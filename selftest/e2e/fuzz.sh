# shellcheck shell=bash
# The fuzzer finds, shrinks and hands over a bug that it knows nothing of.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

tool=$build/support/fuzz_tool

test_generated_programs_are_legal() {
    exits 0 "$tool" legal 0 200000
    exits 2 "$tool" source 'ranks=2 window epoch region count=1 step step' target
    says 'conflicting accesses'
}

# refused RULE PROGRAM
refused() {
    exits 2 "$tool" traits "ranks=2 $2"
    says "$1"
}

test_the_rules_refuse_illegal_contexts() {
    local one='region rank=1 count=1'
    refused 'two open epochs' 'window epoch epoch overlap=inside'
    refused 'not from MPI_Alloc_mem' 'window memory=stack epoch'
    refused 'holder waits' "window epoch $one $one step traffic=barrier step region=1 rank=1"
    refused 'conflicting' "window epoch $one step finish=flush_local step call=get"
    refused 'conflicting' "window epoch mode=lock_all $one step finish=flush step rank=1 call=get"
    exits 0 "$tool" traits "ranks=2 window epoch mode=lock_all $one step finish=flush traffic=barrier step rank=1 call=get"
    exits 0 "$tool" source 'ranks=2 window epoch mode=fence epoch' none
    says 'MPI_Win_fence\(MPI_MODE_NOSUCCEED'
}

test_a_seed_gives_the_same_program_everywhere() {
    local number
    for number in 0 1 2 7000000123; do
        "$tool" generate $number 8 /dev/null
    done | cksum >sum
    says '^3639645402 3557$' sum
    for number in context/0 sequence/0 checked/1 ranks/2; do
        "$tool" generate $number 8 /dev/null
    done | cksum >sum
    says '^1650572977 5945$' sum
}

test_injected_bug_is_found_shrunk_and_reproduced() {
    inject self-accumulate-segv
    rmacheck 1 fuzz --transport sm -np 2 --seed 1 --programs 60 --out run "${fault[@]}"
    says '^NEW crash +c_fuzz/found/step/to=self/call=accumulate '
    rmacheck 0 repro run c_fuzz/found/step/to=self/call=accumulate --out folder
    [ "$(wc -l <folder/repro.c)" -le 60 ] || fail "the program is too long"
    says 'SIGSEGV in MPI_Accumulate' folder/report.md

    rmacheck 0 accept run --expected site --reason injected
    rmacheck 0 fuzz --transport sm -np 2 --seed 1 --programs 60 --out run --expected site "${fault[@]}"
}

# The C writer and the interpreter are separate code, and must agree on what is right.
test_written_programs_pass_on_a_healthy_path() {
    local number
    find_mpiexec
    rmacheck 0 fuzz --transport sm -np 2 --seed 0 --programs 12 --out run
    for number in {0..3} sequence/{0..7}; do
        "$tool" source "$("$tool" generate "$number" 2 run/logs/sm/001-input.txt)" all >program.c
        mpi_compile -o program program.c
        exits 0 "${mpiexec[@]}" -n 2 ./program
    done
}

# reproduces CASE [OPTION...]: as one short file, with a report that names no path of this machine.
reproduces() {
    rmacheck 0 repro run "$@" --out folder
    [ "$(wc -l <folder/repro.c)" -le 100 ] || fail "the program is too long"
    [ ! -e folder/support ] || fail "it is more than one file"
    never_says "$build|$PWD|[ =]/(usr|home|opt|tmp|var)/" folder/report.md
}

test_fixed_case_becomes_one_file() {
    inject fetch-and-op-bxor-int64
    native 1 "${fault[@]}" c_fetch_and_op/shared/lock/peer/bxor/int64
    reproduces c_fetch_and_op/shared/lock/peer/bxor/int64
    says 'MPI_Fetch_and_op.*MPI_INT64_T.*MPI_BXOR' folder/repro.c
    says ': expected .*, found ' folder/README.txt
    is_openmpi || says 'MPICH configure:.*--prefix=\.\.\. ' folder/report.md
    says 'MPI 4.1, section 12' folder/report.md
    rmacheck 2 repro run c_put/create/lock/peer/int32
}

# A simpler program that fails alike is offered to a search, but would be another bug's reproducer.
test_shrinking_a_reproducer_keeps_to_its_bug() {
    local program='ranks=2 window epoch region rank=1 type=int64 count=40 step op=bxor call=accumulate'
    "$tool" reduce "$program" /dev/null >simpler
    says 'op=land' simpler
    "$tool" trim "$program" /dev/null | grep ' step' >simpler
    says 'count=1 ' simpler
    ! grep -v 'type=int64 .*op=bxor call=accumulate' simpler || fail "the call has changed"
    printf '%s\n' 'keep elements=4..' 'steer elements=6' >input
    "$tool" trim "$program" input >simpler
    says 'count=4 ' simpler
    never_says 'count=[1236] ' simpler
}

test_reproducer_frees_what_it_makes() {
    local made
    "$tool" source 'ranks=2 window comm=reversed hint=same_op epoch mode=pscw region rank=1 count=6
        layout=vector cell=two step origin=bottom call=accumulate' target >program.c
    for made in Type_free.{target0_type,target0_cell,origin0_type} Comm_free.comm0 Info_free.info0 Group_free.group; do
        says "MPI_${made%.*}\\(&${made#*.}\\)" program.c
    done
    says 'MPI_Free_mem' program.c
    find_mpiexec
    mpi_compile -o program program.c
    exits 0 "${mpiexec[@]}" -n 2 ./program
    never_says 'leaked'
}

test_hang_becomes_one_file() {
    inject_accidents hang:put
    native 1 --timeout 1 "${fault[@]}" c_put/create/lock/peer/int32
    reproduces c_put/create/lock/peer/int32 --timeout 1
    says 'no progress .* in MPI_Put' folder/report.md
}

test_crash_that_the_shortest_program_survives_is_still_one_file() {
    inject_accidents segv-but-for-short-repro=1:put
    native 1 "${fault[@]}" c_sizes/put/create/lock/int32/1k
    reproduces c_sizes/put/create/lock/int32/1k
    says 'faults.so\(\+0x[0-9a-f]+\) [a-z_]+ \([a-z_]+\.c:[0-9]+\)' folder/report.md
}

test_overrun_is_confirmed_by_a_crash_of_its_reproducer() {
    inject_accidents overrun-or-abort-repro=1:put
    native 1 "${fault[@]}" c_put/create/lock/peer/int32
    holds '.results[0].check == "overrun"'
    reproduces c_put/create/lock/peer/int32
}

test_growth_becomes_one_file_and_says_if_it_passes() {
    inject lock-growth
    native 1 "${fault[@]}" c_growth/epoch/create/lock/put/plain
    reproduces c_growth/epoch/create/lock/put/plain
    says 'expected no growth' folder/report.md

    sed -i 's/RMACHECK_FAULT=lock-growth/RMACHECK_FAULT=get-hang-dynamic/' run/results.json
    rmacheck 1 repro run c_growth/epoch/create/lock/put/plain --out cured
    says '^NOT CONFIRMED'
    [ -f cured/init_finalize/c_growth.c ] || fail "the test's source is missing"
}

test_finding_of_valgrind_becomes_one_file() {
    is_slow
    inject_accidents leak=48:put
    both_passes 1 "${fault[@]}" c_put/create/lock/peer/int32
    reproduces c_put/create/lock/peer/int32
    says 'main \(repro.c:[0-9]+\)' folder/report.md
}

test_fuzzing_under_valgrind_sees_a_read_past_a_buffer() {
    is_slow
    inject put-overread
    rmacheck 1 fuzz --transport sm -np 2 --seed 1 --programs 150 --under-valgrind --out run "${fault[@]}"
    holds 'any(.findings[]; .verdict == "new" and .kind == "invalid-read")'
}
