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
log_of() { "$1" --leak-check=full --show-leak-kinds=all "${@:2}" 2>&1; }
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
    for form in stamped crlf collapsed prose interleaved no_summary; do
        [ "$(summary_of $form)" = "$(summary_of clean)" ] || fail "$form reads as $(summary_of $form)"
    done
    rmacheck 1 leaks no_summary
    says 'cut off'
    head -n 4 clean >start
    rmacheck 99 leaks start
    echo 'all fine' | rmacheck 2 leaks -
    says 'no Valgrind output'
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
    rmacheck 1 exec --out run ./classify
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
