# shellcheck shell=bash
# Leak triage, on logs that real Valgrind makes from programs shaped like two public reports.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

programs=$source_dir/selftest/programs

# MPI_Init loses a block in libfabric, which has debug symbols; libibverbs keeps one from loading.
build_mpi_report() {
    cc -shared -fPIC -o libibverbs.so.1 "$programs/verbs_driver.c"
    cc -g -shared -fPIC -o libfabric.so.1 "$programs/usdf_fabric.c" -Wl,--no-as-needed ./libibverbs.so.1
    cc -g -o empty "$programs/empty_mpi.c" ./libfabric.so.1
}

build_inference_report() {
    cc -shared -fPIC -pthread -o libinference.so "$programs/inference.c"
    cc -g -o classify "$programs/classify.c" ./libinference.so
}

# Each Valgrind to try: the configured one, and any in OTHER_VALGRIND.
valgrinds() { echo "$(setting valgrind) ${OTHER_VALGRIND-}"; }
# In a heap at low addresses, a stray number can point into a large lost block, which is then only "possibly" lost.
high_heap=--aspace-minaddr=0x100000000
log_of() { "$1" "$high_heap" --leak-check=full --show-leak-kinds=all "${@:2}" 2>&1; }
summary_of() { "$RMACHECK" leaks --json "$1" | jq -c '[.findings[] | [.kind, .owner, .bytes, .phase, .nature]]'; }

test_mpi_report_is_two_one_time_blocks_of_other_libraries() {
    local valgrind log
    build_mpi_report
    for valgrind in $(valgrinds); do
        log_of "$valgrind" --xml=yes --xml-file=log.xml ./empty
        log_of "$valgrind" ./empty >log.txt
        for log in log.xml log.txt; do
            rmacheck 0 leaks --json $log
            holds '[.findings[] | [.owner, .bytes, .phase, .nature]] ==
                   [["libfabric", 1736, "init", "one-time"], ["libibverbs", 24, "load", "one-time"]]' output
            rmacheck 0 leaks $log
            says 'libfabric \(usnic provider\): 1,736 bytes'
        done
    done
}

test_inference_report_leads_with_the_programs_own_leak() {
    local valgrind
    build_inference_report
    for valgrind in $(valgrinds); do
        log_of "$valgrind" ./classify >log
        rmacheck 1 leaks --json log
        holds '.findings[0] | .owner == "program" and .kind == "definite" and .bytes == 1572864' output
        holds '.findings[1:] | (map(.blocks) | add) == 12 and all(.owner == "libinference" and .nature == "one-time")' output
    done
}

test_logs_as_people_have_them() {
    local form
    build_inference_report
    log_of "$(setting valgrind)" ./classify >clean
    log_of "$(setting valgrind)" --time-stamp=yes ./classify >stamped
    sed 's/$/\r/' clean >crlf
    sed 's/  */ /g' clean >collapsed
    { echo 'Hi, I get this == why?' && sed 's/^/> /' clean && printf 'Thanks'; } >prose
    paste -d '\n' <(sed 's/^/[1,0]<stderr>:/' clean) <(sed 's/^/[1,1]<stderr>:/' clean) >interleaved
    sed '/LEAK SUMMARY/,$d' clean >no_summary
    gzip <clean >compressed
    for form in stamped crlf collapsed prose interleaved no_summary compressed; do
        [ "$(summary_of $form)" = "$(summary_of clean)" ] || fail "$form reads as $(summary_of $form)"
    done
    rmacheck 1 leaks no_summary
    says 'cut off'
    head -n 4 clean >start
    rmacheck 99 leaks start
    echo 'all fine' | rmacheck 2 leaks -
    says 'no Valgrind output'
}

build_blunders() { cc -g -pthread -o blunders "$programs/blunders.c"; }
# blunder_log VALGRIND BLUNDER [OPTION...]: the text goes to the file "log".
blunder_log() { "$1" --leak-check=full "${@:3}" ./blunders "$2" >log 2>&1 || true; }
counts_errors() { grep -q 'ERROR SUMMARY: [1-9]' log; }

# Older Valgrinds do not know some of these as errors.
test_every_error_that_valgrind_counts_is_read() {
    local valgrind words
    build_blunders
    for valgrind in $(valgrinds); do
        for words in 'pool --tool=memcheck' 'alignment --tool=memcheck' 'descriptor --track-fds=yes' 'race --tool=helgrind' 'race --tool=drd'; do
            "$valgrind" "${words#* }" ./blunders "${words% *}" >log 2>&1 || true
            counts_errors || continue
            rmacheck 1 leaks --json log
            holds '.unread_errors == 0 and .findings != [] and all(.findings[]; .owner == "program")' output
            grep -E 'Command|SUMMARY' log >summary_alone
            rmacheck 1 leaks summary_alone
            says 'more errors? than this log shows'
        done
    done
}

test_death_and_valgrinds_own_trouble_are_told() {
    local valgrind log
    build_blunders
    for valgrind in $(valgrinds); do
        for log in log log.xml; do
            local -a form=()
            [ $log = log ] || form=(--xml=yes --xml-file=log.xml)
            blunder_log "$valgrind" die "${form[@]}"
            rmacheck 1 leaks $log
            says '^program: The process died of SIGABRT'
            blunder_log "$valgrind" trample "${form[@]}"
            rmacheck 1 leaks $log
            says 'Valgrind itself crashed'
            says '^1 finding '
            [ "$(uname -m)" = x86_64 ] || continue
            blunder_log "$valgrind" wide "${form[@]}"
            rmacheck 99 leaks $log
            says "Valgrind's limit"
        done
    done
}

test_system_call_belongs_to_its_caller() {
    build_blunders
    blunder_log "$(setting valgrind)" gather
    rmacheck 1 leaks log
    says '^program: Syscall param writev\(vector\[.*\]\) points to uninitialised byte\(s\)'
}

test_indirect_bytes_count_once() {
    local form
    build_blunders
    blunder_log "$(setting valgrind)" tree --xml=yes --xml-file=xml
    blunder_log "$(setting valgrind)" tree --show-leak-kinds=all
    mv log listed
    blunder_log "$(setting valgrind)" tree
    sed 's/ direct/\xc2\xa0direct/' log >no_break
    sed 's/ direct/\xa0direct/' listed >latin_1
    sed 's/1,052 /1\xe2\x80\xaf052\&nbsp;/' log >narrow
    sed -n '/1,052 (/,$p' log | sed '1s/^==[0-9]*== //' >selected
    for form in xml listed log no_break latin_1 narrow selected; do
        rmacheck 1 leaks --json $form
        holds '([.findings[].bytes] | add) == 1052 and .unlisted_bytes == 0 and all(.findings[]; .owner == "program")' output
    done
}

test_error_is_one_finding_however_it_is_pasted() {
    local form
    build_blunders
    blunder_log "$(setting valgrind)" overrun -v
    sed -n '/errors in context/,$p' log >repetition
    sed -n '/Invalid write/,$p' log | sed '1s/^==[0-9]*== //' >no_marker
    sed -n '/Invalid write/,$p' log | sed -e '1s/^==[0-9]//' -e '/Address/q' >half_marker
    for form in log repetition no_marker half_marker; do
        rmacheck 1 leaks --json $form
        holds '.unread_errors == 0 and [.findings[] | [.kind, .owner, .blocks]] == [["invalid-write", "program", 1]]' output
    done
}

# With Valgrind's twelve frames, most stacks from start-up end before MPI_Init.
test_log_of_an_mpi_program_tells_its_mistakes_from_start_up() {
    mpi_compile -o user "$programs/rma_user.c"
    find_mpiexec
    "${mpiexec[@]}" -n 1 "$(setting valgrind)" --undef-value-errors=no --leak-check=full --show-leak-kinds=all --log-file=log ./user leak put_past || true
    rmacheck 1 leaks --json log
    holds 'any(.findings[]; .call == "MPI_Alloc_mem" and .owner == "program" and (.backtrace | contains("rma_user.c:")))' output
    holds 'all(.findings[] | select(.kind == "invalid-write"); .owner == "program")' output
    holds 'all(.findings[] | select(.backtrace | test("opal_init|orte_init|hwloc_topology_load")); .nature == "one-time")' output
}

test_sanitizers_give_the_owners_that_valgrind_gives() {
    local sanitizer form
    build_inference_report
    log_of "$(setting valgrind)" --show-leak-kinds=definite ./classify >reference
    for sanitizer in address leak; do
        cc -g -fsanitize=$sanitizer -o classify "$programs/classify.c" ./libinference.so || skip "needs lib${sanitizer:0:1}san"
        ASAN_OPTIONS=detect_leaks=1 LSAN_OPTIONS=use_stacks=0:use_registers=0 ./classify >clean 2>&1 || true
        sed 's/^/2026-01-02T03:04:05.6789012Z /; s/$/\r/' clean >stamped
        paste -d '\n' <(sed 's/^/[03:04:05] [1,0]<stderr>:/' clean) <(sed 's/^/[03:04:05] [1,1]<stderr>:/' clean) >interleaved
        for form in clean stamped interleaved; do
            rmacheck 1 leaks --json $form
            holds '.complete and .unlisted_bytes == 0' output
            [ "$(summary_of $form | jq -c '.[0]')" = "$(summary_of reference | jq -c '.[0]')" ] || fail "$form reads as $(summary_of $form)"
        done
        holds '.processes == 2 and .findings[0].ranks == 2 and (.mixed | not)' output
        paste -d '\n' clean clean >untagged
        rmacheck 1 leaks untagged
        says 'printed at once'
        sed '/Direct leak/,$d' clean >start
        rmacheck 99 leaks start
        grep SUMMARY clean >summary_alone
        rmacheck 1 leaks summary_alone
    done
}

test_address_sanitizers_errors_are_read() {
    cc -g -pthread -fsanitize=address -o blunders "$programs/blunders.c" || skip "needs libasan"
    ./blunders overrun >log 2>&1 || true
    rmacheck 1 leaks log
    says '^program: Invalid write of size 1 \(heap-buffer-overflow\), 0 bytes after a block of size 8 alloc'
    says 'overrun \(blunders.c:[0-9]+\)'
    never_says 'cut off'
    ASAN_OPTIONS=handle_abort=1 ./blunders die >log 2>&1 || true
    rmacheck 1 leaks log
    says 'The process died of SIGABRT'
}

# These lines are from two ranks of MPICH 5.1.0a1 with --enable-g=dbg,handle,handlealloc,mem.
test_reports_of_a_debug_build_of_mpich_are_read() {
    cat >log <<-'EOF'
	leaked context IDs detected: mask=0x7f2e1f82f600 mask[0]=0x7fffffff
	In indirect memory block 0 for handle type DATATYPE, 3 handles are still allocated
	In direct memory block for handle type GROUP, 1 handles are still allocated
	In indirect memory block 0 for handle type DATATYPE, 3 handles are still allocated
	[0] 512 at [0x55ddbe2088f0], ../mpich/src/mpid/ch4/src/ch4_init.c[920]
	[0] 64 at [0x55ddbe2ab260], ../mpich/src/mpid/ch4/src/ch4_init.c[920]
	[1] 80 at [0x556e307e0d60], ../mpich/src/include/mpir_datatype.h[658]
	[WARNING] yaksa: 3 leaked handle pool objects
	EOF
    sed 's/^/2026-01-02T03:04:05.6789012Z /' log >stamped
    rmacheck 1 leaks --json stamped
    holds '.complete and .processes == 2' output
    holds '[.findings[] | select(.kind == "definite") | [.owner, .bytes, .blocks]] == [["mpich", 576, 2], ["mpich", 80, 1]]' output
    holds '[.findings[] | select(.kind == "unfreed-handle") | .ranks] | sort == [1, 1, 1, 2]' output
    rmacheck 1 leaks log
    says 'DATATYPE, 3 handles are still allocated'
    says 'ch4_init.c:920'
}

test_warning_with_a_stack_is_told() {
    echo 'int close(int); int main(void) { return !close(-5); }' | cc -g -x c -o closer -
    "$(setting valgrind)" -v ./closer >log 2>&1
    grep -A1 'Warning: invalid file' log | grep -q ' at 0x' || skip "this Valgrind gives no such warning"
    rmacheck 0 leaks log
    says 'Warning: invalid file descriptor'
}

test_valgrind_is_not_told_of_debuginfod_servers() {
    # shellcheck disable=SC2016 # the script expands them
    printf '#!/bin/sh\n[ "$1" = --version ] || echo "${DEBUGINFOD_URLS-unset}" >>"%s/seen"\nexec "%s" "$@"\n' "$PWD" "$(setting valgrind)" >valgrind
    chmod +x valgrind
    DEBUGINFOD_URLS=file://$PWD/nothing rmacheck 0 exec --valgrind "$PWD/valgrind" --out run true
    [ "$(sort -u seen)" = unset ] || fail "Valgrind saw $(cat seen)"
}

test_suppressions_hide_only_the_one_time_blocks() {
    build_inference_report
    log_of "$(setting valgrind)" ./classify >log
    rmacheck 1 leaks --suppressions known.supp log
    log_of "$(setting valgrind)" --suppressions=known.supp ./classify >quiet
    rmacheck 1 leaks --json quiet
    holds '[.findings[].owner] == ["program"]' output
}

test_exec_without_mpi() {
    build_inference_report
    printf '#!/bin/sh\nexec "%s" %s "$@"\n' "$(setting valgrind)" "$high_heap" >valgrind
    chmod +x valgrind
    rmacheck 1 exec --valgrind "$PWD/valgrind" --out run ./classify
    says 'program: 1,572,864 bytes in 1 block definitely lost'
    rmacheck 0 exec --out run true
    rmacheck 1 exec --out run false
}

test_exec_sets_the_stacks_findings_aside() {
    mpi_compile -o hello "$programs/hello_mpi.c"
    rmacheck 0 exec --transport sm --out run ./hello
    holds 'any(.findings[]; .verdict == "known")'
    rmacheck 1 exec --transport sm --out run ./hello leak
    holds '[.findings[] | select(.verdict == "new") | [.owner, .bytes]] == [["program", 100]]'
}

test_exec_judges_a_program_of_the_suite_by_its_cases() {
    rmacheck 0 exec --transport sm --no-valgrind --out run -np 2 "$build/onesided/c_put"
    holds '(.results | length) > 100'
}
