# shellcheck shell=bash
# What an earlier release stored, named and accepted goes on working.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

stored=$source_dir/selftest/stored/format-1
# Runs whose journals have formats 2 and 3, with the same names. "openmpi" was made on Debian's Open MPI.
second=$source_dir/selftest/stored/journal-2
third=$source_dir/selftest/stored/journal-3
hang=c_asserts/passive/create/lock_nocheck/self/put

# The runs were made on Debian's MPICH 4.0.2. "known" has a wrong value, a hang, a crash and a
# memory error of that library; "injected" a wrong value and a leak, which "accepted" accepts.
fetch() {
    cp -R "${2:-$stored}/$1" .
    chmod -R u+w "$1"
}

verdicts() { jq -c '[.results[], .findings[] | [.id, .outcome, .kind, .verdict]] | sort' "$1/results.json"; }

test_known_failures_are_still_known() {
    local file
    for file in results.json run.journal; do
        rm -rf old again && mkdir old
        cp "$stored/known/$file" old
        rmacheck 0 judge old --out again
        diff <(verdicts "$stored/known") <(verdicts again)
        rmacheck 0 diff old again
    done
    rmacheck 1 judge old --no-expected --out again
    holds '[.results[] | select(.verdict == "new") | .outcome] | sort == ["crash", "hang", "memory", "wrong"]' again/results.json
}

test_results_keep_every_key() {
    # A flag that is false is left out.
    local keys='[paths(. != false) | map(strings) | join(".")] | unique[]'
    needs_mpich 4.0.2
    # shellcheck disable=SC2046 # ids have no spaces
    both_passes 0 --timeout 3 $(jq -r '.results[].id' "$stored/known/results.json")
    comm -23 <(jq -r "$keys" "$stored/known/results.json" | sort) <(jq -r "$keys" run/results.json | sort) >lost
    [ ! -s lost ] || fail "results.json has lost $(xargs <lost)"
    rmacheck 0 diff "$stored/known" run
}

test_accepted_entries_cover_the_stored_run() {
    fetch injected
    rmacheck 1 judge injected
    rmacheck 0 judge injected --expected "$stored/accepted"
    rmacheck 0 accept injected --expected site --reason again
    rmacheck 0 judge injected --expected site
}

test_accepted_entries_cover_a_new_run() {
    needs_mpich 4.0.2
    [ "$(uname -m)" = x86_64 ] || skip "needs x86-64"
    inject_accidents leak=48:put
    # The entry names a function of the fault layer, which has been renamed since.
    fetch accepted
    sed -i 's/mishaps_let_through/inject_accidents/' accepted/mpich/sm.expected
    both_passes 0 --expected accepted "${fault[@]}" --env RMACHECK_FAULT=fetch-and-op-bxor-int64 \
        c_fetch_and_op/shared/lock/peer/bxor/int64 c_put/create/lock/peer/int32
    holds '[.results[] | [.outcome, .verdict]] | sort == [["leak", "known"], ["wrong", "known"]]'
}

test_interrupted_run_is_resumed() {
    fetch interrupted
    rmacheck 99 judge interrupted
    [ "$(library | head -n 4)" = "$(jq -r '.stacks[0].library' interrupted/results.json | head -n 4)" ] ||
        skip "needs Debian's MPICH 4.0.2"
    rmacheck 0 run --resume --out interrupted
    holds '.complete and ([.results[].outcome] | sort == ["crash", "hang", "pass", "wrong"])' interrupted/results.json
    [ "$(journal interrupted | grep -c '^{"result".*"c_put/')" = 1 ] || fail "a finished case was run again"
}

test_old_names_cancel_their_bugs() {
    local name id
    fetch known
    mkdir -p site/mpich
    while read -r name id; do
        echo "cancel $name" >site/mpich/sm.expected
        rm -rf again
        rmacheck 1 judge known --expected site --out again
        holds "[.results[] | select(.verdict == \"new\") | .id] == [\"$id\"]" again/results.json
    done <<-EOF
		sticky-nocheck $hang
		unsigned-max c_accumulate/create/lock/peer/max/uint32
		second-session c_sessions/repeated
		msync-probe c_put/allocate/lock/peer/int32
	EOF
}

# A line of entry-names.txt has a folder of expected/, or "common", and a name. A name that cancels
# nothing is said on standard error, as the last one shows.
test_every_old_name_still_names_something() {
    local mpi
    for mpi in mpich openmpi; do
        rm -rf old site && mkdir -p old site/$mpi
        jq ".stacks[0].mpi = \"$mpi\"" "$stored/known/results.json" >old/results.json
        { sed -En "s/^($mpi|common) /cancel /p" "$stored/entry-names.txt" && echo 'cancel no-such-bug'; } >site/$mpi/common.expected
        "$RMACHECK" judge old --expected site >output 2>errors || [ $? = 1 ]
        says no-such-bug errors
        ! grep -v no-such-bug errors || fail "those names of $mpi are lost"
    done
}

# A line of case-ids.txt has a test, the number and the checksum of its ids, and the words in them
# other than numbers. An id with any other word was added later, as are those that end in /ranks=N.
test_every_old_case_id_still_exists() {
    local test count sum words
    "$RMACHECK" list --level full | LC_ALL=C sort >ids
    while read -r test count sum words; do
        [ "$test" != c_libfabric ] || [ -e "$build/init_finalize/$test" ] || continue
        grep -E "^$test(/(${words// /|}|[0-9]+))*\$" ids >old || true
        [ "$(cksum <old | cut -d ' ' -f 1)" = "$sum" ] ||
            fail "the ids of $test have changed: there were $count, and are $(wc -l <old)"
    done < <(cat "$stored/case-ids.txt" "$third/case-ids.txt")
}

# A line of options.txt has a command and all the options of its --help. Options are read in order,
# so a complaint about the last one shows that those before it were accepted.
test_every_old_command_and_option_is_still_accepted() {
    local -a words
    while read -r -a words; do
        rmacheck 2 "${words[@]}" --no-such-option </dev/null
        says 'no-such-option'
    done <"$third/options.txt"
}

test_runs_of_later_journals_keep_their_verdicts() {
    local old file
    for old in "$second/known" "$third"/{known,openmpi,exec}; do
        for file in results.json run.journal; do
            rm -rf old again page && mkdir old
            cp "$old/$file" old
            rmacheck 0 judge old --out again
            diff <(verdicts "$old") <(verdicts again)
            rmacheck 0 report old --out page
            diff <(verdicts "$old") <(verdicts page)
            rmacheck 0 diff "$old" again
            says '^No change'
        done
    done
}

test_abbreviated_traits_are_written_out() {
    local old traits='[.results[] | select(.traits) | [.id, .traits]] | sort'
    for old in "$second/known" "$third/known"; do
        rm -rf again
        rmacheck 0 judge "$old" --out again
        diff <(jq "$traits" "$old/results.json") <(jq "$traits" again/results.json)
    done
}

test_run_of_journal_3_is_accepted_as_before() {
    fetch injected "$third"
    rmacheck 1 judge injected
    holds '[.results[] | [.outcome, .verdict]] | sort == [["leak", "new"], ["wrong", "new"]]' injected/results.json
    rmacheck 0 judge injected --expected "$third/accepted"
    rmacheck 0 accept injected --expected site --reason again
    rmacheck 0 judge injected --expected site
}

# These were interrupted in their last native case, which hangs, and so before the Valgrind pass.
fetch_interrupted() {
    needs_mpich 4.0.2
    rm -rf interrupted
    fetch interrupted "$1"
    native 0 c_put/create/lock/peer/int32
    [ "$(jq '.stacks[0].library_hash' {run,interrupted}/results.json | uniq | wc -l)" = 1 ] ||
        skip "needs the same build of Debian's MPICH 4.0.2"
    [[ $(valgrind --version) == *"$(jq -r '.stacks[0].valgrind' interrupted/results.json)" ]] ||
        skip "needs the same Valgrind"
}

test_interrupted_runs_of_later_journals_are_resumed() {
    local old
    for old in "$second" "$third"; do
        fetch_interrupted "$old"
        rmacheck 99 judge interrupted
        rmacheck 0 run --resume --out interrupted
        holds '.complete and (.results | length) == 7' interrupted/results.json
        holds '[.results[] | select(.id | test("^c_(put|get)/")) | .valgrind_checked] == [true, true]' interrupted/results.json
        [ "$(journal interrupted | grep -c '^{"result".*"c_sessions/')" = 1 ] || fail "a finished case was run again"
    done
}

# The journal is made to look as if its release had had c_gone/1 where today's has the case that hangs.
test_old_run_is_resumed_with_the_cases_of_today() {
    fetch_interrupted "$third"
    sed -i -e 's/"plan": "[0-9a-f]*"/"plan": "another"/' -e "/^{\"case\"/s|$hang|c_gone/1|" interrupted/run.journal
    rmacheck 2 run --resume --out interrupted --transport sm c_put/create/lock/peer/int32
    says 'it has other cases'
    rmacheck 0 run --resume --out interrupted
    holds ".complete and any(.results[]; .id == \"$hang\")" interrupted/results.json
    # A case that is not stored as planned would not be missed if it never ran.
    [ "$(journal interrupted | grep -c '^{"case":{.*"planned":true')" = 7 ] || fail "today's plan was not stored"
    rmacheck 0 judge interrupted
}

# Each of these runs has a case for the bugs that its family shows natively on two ranks over sm.
# selftest/store-release makes them.
releases=$source_dir/selftest/stored/releases

test_entries_explain_the_runs_of_other_releases() {
    local journal
    for journal in "$releases"/*.journal; do
        rm -rf run && mkdir run
        cp "$journal" run/run.journal
        rmacheck 0 judge run
        rmacheck 1 judge run --no-expected
    done
}

# relabel RELEASE VERSION: the run of RELEASE, as if it had been made on VERSION.
relabel() {
    rm -rf run && mkdir run
    sed "/^{\"stack\"/s/${1#*-}/$2/g" "$releases/$1.journal" >run/run.journal
}

test_bug_that_does_not_show_on_one_build_is_still_presumed_later() {
    relabel openmpi-4.1.1 4.1.8
    rmacheck '0|1' judge run --out later
    holds '[.results[] | select(.name == "rdma-flush-all") | .verdict] == ["flaky"]' later/results.json
}

# Each is a run on Open MPI's main branch, in which the fix of that bug was undone.
test_fix_that_is_undone_on_a_development_branch_is_new() {
    local journal
    for journal in "$source_dir"/selftest/stored/undone/*.journal; do
        rm -rf run && mkdir run
        cp "$journal" run/run.journal
        rmacheck 1 judge run
        says 'known on .*, fixed in 6\.[01]\.0a1'
        sed '/^{"stack"/s/6\.1\.0a1/5.0.11/g' "$journal" >run/run.journal
        rmacheck 0 judge run
    done
}

test_bug_is_presumed_until_the_release_that_fixed_it() {
    relabel mpich-5.0.0 5.0.1
    rmacheck 0 judge run --out between
    holds 'any(.results[]; .name == "real-as-integer" and .presumed)' between/results.json
    relabel mpich-5.0.0 5.0.2
    rmacheck 1 judge run
    says 'known on 5.0.0, fixed in 5.0.2'
}
