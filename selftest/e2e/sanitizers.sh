# shellcheck shell=bash
# "run" and "exec" read what sanitizers and a debug build of MPICH report.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

programs=$source_dir/selftest/programs
put=c_put/create/lock/peer/int32
get=c_get/create/lock/peer/int32

# build_layer [SANITIZER]: sets the array "layer" to the options that preload it. That gives the
# ranks the real sanitizer, without a second build of the suite.
build_layer() {
    local runtime=
    if [ $# = 1 ]; then
        runtime=$(cc "-print-file-name=lib${1:0:1}san.so"):
        [ -f "${runtime%:}" ] || skip "needs lib${1:0:1}san"
    fi
    mpi_compile ${1:+"-fsanitize=$1"} -shared -fPIC -o libflawed.so "$programs/flawed_layer.c"
    layer=(--env "LD_PRELOAD=$runtime$PWD/libflawed.so")
}

new_findings='[.findings[] | select(.verdict == "new")]'

leak_is_tied_to_its_case() {
    build_layer "$1"
    both_passes 0 "${layer[@]}" --valgrind /nowhere $get $put c_init_finalize/empty c_dlopen
    says "memory: $2 takes the place of Valgrind"
    says ' 4 checked by LeakSanitizer'
    both_passes 1 "${layer[@]}" --env FLAW=leak $get $put
    holds "$new_findings | map([.id, .kind, .owner, .call, .nature, .bytes / .blocks]) ==
        [[\"$put\", \"definite\", \"libflawed\", \"MPI_Put\", \"grows\", 40]]"
    entry 'bug put-leak' 'kind definite' 'owner libflawed' 'call MPI_Put' 'nature grows' 'bytes 40' 'per call'
    rmacheck 0 judge run --expected site
}

test_leak_under_address_sanitizer_is_tied_to_its_case() {
    leak_is_tied_to_its_case address AddressSanitizer
}

test_leak_under_leak_sanitizer_is_tied_to_its_case() {
    leak_is_tied_to_its_case leak LeakSanitizer
}

test_error_is_a_finding_whether_or_not_it_ends_the_launch() {
    local flaw
    build_layer address
    entry 'finding invalid-write' 'owner libflawed' 'call MPI_Put'
    for flaw in memset store; do
        native 1 "${layer[@]}" --env FLAW=$flaw $get $put
        says 'Invalid write of size [0-9]+ \(heap-buffer-overflow\), 0 bytes after a block of size 40'
        holds "[.results[] | select(.verdict != \"ok\") | [.id, .outcome]] == [[\"$put\", \"memory\"]]"
        holds '.results | length == 2'
        rmacheck 0 judge run --expected site
    done

    rm -r site
    entry 'bug overrun' 'when call=put' 'outcome wrong' 'check overrun'
    rmacheck 0 judge run --expected site
    rm -r site
    entry 'bug other' 'when call=put' 'outcome wrong' 'check target'
    rmacheck 1 judge run --expected site
}

test_leak_check_that_did_not_happen_is_not_trusted() {
    build_layer leak
    echo 'int __lsan_is_turned_off(void) { return 1; }' | cc -shared -fPIC -o off.so -x c -
    both_passes 99 --env "LD_PRELOAD=$PWD/off.so:${layer[1]#*=}" $put
    says 'NOT TRUSTED: .*no leak check'
}

test_exec_reads_the_sanitizer_of_a_program() {
    cc -g -pthread -fsanitize=address -o blunders "$programs/blunders.c" || skip "needs libasan"
    rmacheck 1 exec --out "it's: here" ./blunders overrun
    says 'program: Invalid write of size 1 \(heap-buffer-overflow\)'
    says 'memory: AddressSanitizer'

    mpi_compile -fsanitize=address -o user "$programs/rma_user.c"
    rmacheck 0 exec --transport sm -np 2 --out run ./user
    says ' 1 checked by LeakSanitizer'
    build_layer
    rmacheck 1 exec --transport sm -np 2 --out run --env FLAW=leak \
        --env "LD_PRELOAD=$(cc -print-file-name=libasan.so):$PWD/libflawed.so" ./user put_often
    holds "$new_findings | map([.owner, .call]) == [[\"libflawed\", \"MPI_Put\"]]"
}

# Any build of MPICH with yaksa tells of a datatype that was not freed.
test_handles_that_mpich_lists_are_findings() {
    ! is_openmpi || skip "needs MPICH"
    build_layer
    native 1 "${layer[@]}" --env FLAW=datatype $put
    holds "$new_findings | any(.kind == \"unfreed-handle\") and all(.id == \"$put\" and .owner == \"mpich\")"
    native 1 "${layer[@]}" --env FLAW=datatype $get $put
    holds "$new_findings | length > 0 and all(.id == \"finalize/world\")"
    [ -f "$(jq -r '.findings[0].again' run/results.json | sed 's/.*--cases-from //')" ] || fail "the list of cases is gone"
    rmacheck 0 accept run --expected site --reason reported
    rmacheck 0 judge run --expected site
}

test_no_block_of_a_long_memory_dump_is_missed() {
    ! is_openmpi || skip "needs MPICH"
    build_layer
    native 1 "${layer[@]}" --env FLAW=dump $put
    holds "$new_findings | map([.frames, .blocks]) == [[\"ch4_common.c\", 3999], [\"ch4_rare.c\", 1]]"
    mpi_compile -o user "$programs/rma_user.c"
    rmacheck 1 exec --transport sm -np 2 --no-valgrind --out run "${layer[@]}" --env FLAW=dump ./user
    holds "$new_findings | map([.id, .frames]) == [[\"exec/user\", \"ch4_common.c\"], [\"exec/user\", \"ch4_rare.c\"]]"
}
