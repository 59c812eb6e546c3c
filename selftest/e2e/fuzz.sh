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

test_a_seed_gives_the_same_program_everywhere() {
    local number
    for number in 0 1 2 7000000123; do
        "$tool" generate $number 8 /dev/null
    done | cksum >sum
    says '^3639645402 3557$' sum
}

test_injected_bug_is_found_shrunk_and_reproduced() {
    inject self-accumulate-segv
    rmacheck 1 fuzz --transport sm -np 2 --seed 1 --programs 60 --out run "${fault[@]}"
    says '^NEW crash +c_fuzz/found/step/to=self/call=accumulate '
    rmacheck 0 repro run c_fuzz/found/step/to=self/call=accumulate --out folder
    [ "$(wc -l <folder/repro.c)" -le 60 ] || fail "the program is too long"
    says 'SIGSEGV in MPI_Accumulate' folder/README.txt

    rmacheck 0 accept run --expected site --reason injected
    rmacheck 0 fuzz --transport sm -np 2 --seed 1 --programs 60 --out run --expected site "${fault[@]}"
}

# The C writer and the interpreter are separate code, and must agree on what is right.
test_written_programs_pass_on_a_healthy_path() {
    local number
    find_mpiexec
    rmacheck 0 fuzz --transport sm -np 2 --seed 0 --programs 12 --out run
    for number in 0 1 2 3 4 5 6 7 8 9 10 11; do
        "$tool" source "$("$tool" generate $number 2 run/logs/sm/001-input.txt)" gap >program.c
        mpi_compile -o program program.c
        exits 0 "${mpiexec[@]}" -n 2 ./program
    done
}

test_fixed_case_becomes_one_file() {
    inject fetch-and-op-bxor-int64
    native 1 "${fault[@]}" c_fetch_and_op/shared/lock/peer/bxor/int64
    rmacheck 0 repro run c_fetch_and_op/shared/lock/peer/bxor/int64 --out folder
    says 'MPI_Fetch_and_op.*MPI_BXOR' folder/repro.c
    says ': expected .*, found ' folder/README.txt
    rmacheck 2 repro run c_put/create/lock/peer/int32
}

test_other_case_comes_with_its_support_files_and_says_if_it_passes() {
    inject lock-growth
    native 1 "${fault[@]}" c_growth/epoch/create/lock/put/plain
    rmacheck 0 repro run c_growth/epoch/create/lock/put/plain --out folder
    [ -f folder/init_finalize/c_growth.c ] || fail "the test's source is missing"

    sed -i 's/RMACHECK_FAULT=lock-growth/RMACHECK_FAULT=get-hang-dynamic/' run/results.json
    rmacheck 1 repro run c_growth/epoch/create/lock/put/plain --out cured
    says '^NOT CONFIRMED'
}

test_fuzzing_under_valgrind_sees_a_read_past_a_buffer() {
    inject put-overread
    rmacheck 1 fuzz --transport sm -np 2 --seed 1 --programs 150 --under-valgrind --out run "${fault[@]}"
    holds 'any(.findings[]; .verdict == "new" and .kind == "invalid-read")'
}
