# shellcheck shell=bash
# Reports over several transports, libraries or releases. All of them start from stored runs.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

# release NAME: judges that release's stored journal into the directory NAME.
release() {
    mkdir journal
    cp "$source_dir/selftest/stored/releases/$1.journal" journal/run.journal
    rmacheck 0 judge journal --out "$1"
    rm -r journal
}

# made DIRECTORY TRANSPORT VERSION RESULT...: a run of MPICH. A RESULT is ID:pass, ID:left-out,
# ID:OUTCOME for a failure that has no entry, or ID:OUTCOME:BUG.
made() {
    mkdir -p "$1"
    jq -n --arg transport "$2" --arg version "$3" '{format: 1, complete: true, findings: [],
        stacks: [{$transport, $version, state: "usable", mpi: "mpich", title: "MPICH", np: 2, finished: true}],
        results: [$ARGS.positional[] | split(":") as [$id, $outcome, $name] | {$id, $transport, $outcome} +
            if $outcome == "pass" then {verdict: "ok"}
            elif $outcome == "left-out" then {outcome: "not-run", verdict: "ok", omitted: true}
            elif $name then {verdict: "known", $name, entry: $name, reason: "made up"}
            else {verdict: "new"} end]}' --args "${@:4}" >"$1/results.json"
}

# section TITLE: the lines below that title of the last output.
section() { sed -n "/^$1/,/^\$/p" output; }

no_regression_either_way() {
    rmacheck 0 diff "$2" "$1"
    never_says REGRESSION
    rmacheck 0 diff "$1" "$2"
    says '^Compared by bug'
}

test_real_libraries_and_releases_are_compared_by_bug() {
    release openmpi-4.1.6
    release openmpi-5.0.0
    release mpich-4.3.2
    no_regression_either_way openmpi-4.1.6 openmpi-5.0.0
    says '^Only in B'
    says '^In both'
    no_regression_either_way openmpi-5.0.0 mpich-4.3.2
    says '^  B: MPICH 4.3.2 over sm'
}

test_transports_are_compared_by_bug() {
    made a sm 5.0.2 c_t/1:wrong:of-sm c_t/2:pass c_t/3:hang:shared c_t/4:crash:untried c_t/5:wrong:hidden
    made b tcp 5.0.2 c_t/1:pass c_t/2:crash c_t/3:hang:shared c_t/4:left-out c_t/5:error:hiding
    no_regression_either_way a b
    says 'wrong +of-sm, on sm; in B, 1 of its cases passes' <(section 'Only in A')
    says 'crash +\(not on record\), on tcp' <(section 'Only in B')
    says 'hang +shared, on sm; in B, on tcp' <(section 'In both')
    says 'crash +untried' <(section 'In A; not tested in B')
    says 'wrong +hidden' <(section 'In A; in B the same cases fail too')
    mkdir pool
    as_transport sm '.results[0].whose = "nobody"' a >pool/results.json
    rmacheck 0 diff pool b
    never_says of-sm
}

test_later_release_regresses_only_by_what_is_not_on_record() {
    made old sm 4.3.2 c_t/1:crash c_t/2:pass
    made listed sm 5.0.2 c_t/1:pass c_t/2:wrong:listed
    made unlisted sm 5.0.2 c_t/1:pass c_t/2:wrong
    no_regression_either_way old listed
    rmacheck 1 diff old unlisted
    says 'c_t/2' <(section 'Broke in B')
    rmacheck 0 diff unlisted old
    rmacheck 1 diff --by case old listed
    rmacheck 2 diff --by name old listed
    sed -i 's/"complete": true/"complete": false/' listed/results.json
    rmacheck 99 diff old listed
}

test_nights_of_one_branch_regress_though_the_version_changes() {
    local versions
    for versions in 5.1.0a1/5.1.0b1 5.1.0a1/6.0.0a1 5.0.2rc1/5.0.2 5.0.2/5.0.3a1 5.0.2/5.0.2; do
        made monday sm "${versions%/*}" c_t/1:pass
        made tuesday sm "${versions#*/}" c_t/1:wrong:listed
        rmacheck 1 diff monday tuesday
        says '^REGRESSION on'
    done
    rmacheck 0 diff --by bug monday tuesday
}

test_case_that_rmacheck_left_out_has_not_stopped() {
    made all tcp 5.0.2 c_t/1:pass c_t/2:left-out
    made named tcp 5.0.2 c_t/1:left-out c_t/2:pass
    made fewer tcp 5.0.2 c_t/2:pass
    rmacheck 0 diff all named
    rmacheck 0 diff named all
    rmacheck 1 diff all fewer
}

test_folder_of_make_check_is_one_run() {
    made check/sm sm 5.0.2 c_t/1:wrong:both c_t/2:crash:both c_t/3:pass
    made check/tcp tcp 5.0.2 c_t/1:wrong:both c_t/2:pass c_t/3:hang:stalls
    rmacheck 0 report check/
    says '^  sm +3 +0 +1 +1 +1 +0$'
    says '^  wrong data, silently: both$'
    says '^  crash: both \(sm\)$'
    says '^  hang: stalls \(tcp\)$'
    says '^No new failure'
    says '"transport": ?"sm".*"transport": ?"tcp"' check/report.html
    rmacheck 0 report check/tcp
    says '2 known bugs; 1 gives wrong data silently: both; 1 hangs: stalls'
    cp -R check variants
    made variants/tcp+lean-locks tcp+lean-locks 5.0.2 c_t/2:error:of-variant c_t/3:hang:stalls
    rmacheck 0 report variants
    says '^  wrong data, silently: both$'
    says '^  hang: stalls \(tcp\)$'
    says '^  error from a legal call: of-variant \(tcp\+lean-locks\)$'
    rmacheck 2 judge check
    says 'name one of: check/sm check/tcp'

    made later/tcp tcp 5.0.2 c_t/1:wrong:both c_t/2:pass c_t/3:hang:stalls
    rmacheck 0 diff check later
    made later/sm sm 5.0.2 c_t/1:wrong:both c_t/2:crash:both c_t/3:crash
    rmacheck 1 diff check later
    rmacheck 0 report later
    says '^  sm: crash in c_t/3'
    says '^1 NEW FAILURE'

    echo mine >later/report.html
    rmacheck 2 report later
    [ "$(cat later/report.html)" = mine ] || fail "a file of the user's was replaced"
}
