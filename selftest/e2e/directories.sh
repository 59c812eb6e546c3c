# shellcheck shell=bash
# A run directory mixes no two runs, and nothing in it that is the user's is touched.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

put=c_put/create/lock/peer/int32
four='c_put/*/lock/peer/int32'

test_resume_judges_with_strict_if_it_is_given_now() {
    entry "case $put" 'outcome wrong'
    native 0 --expected site $put
    native 1 --expected site --resume --strict $put
    native 0 --expected site --resume $put
}

test_resume_judges_without_an_entry_that_was_deleted() {
    entry "case $put" 'outcome wrong'
    inject_accidents nothing:put
    native 0 --expected site "${fault[@]}" $put
    rm site/*/sm.expected
    rmacheck 1 run --resume --out run
    holds '.results[0].verdict == "new"'
}

test_resume_refuses_a_library_that_was_rebuilt_in_place() {
    local real
    native 0 $put
    real=$(jq -r '.stacks[0].library_path' run/results.json)
    cp "$real" .
    local -a copy=(--env "LD_PRELOAD=$PWD/${real##*/}" --env "LD_LIBRARY_PATH=${real%/*}")
    native 0 "${copy[@]}" $put
    native 0 "${copy[@]}" --resume $put
    # Size and time stay as they were. The last bytes belong to a section header, which is not loaded.
    touch -r "${real##*/}" stamp
    truncate -s -1 "${real##*/}"
    printf x >>"${real##*/}"
    touch -r stamp "${real##*/}"
    native 2 "${copy[@]}" --resume $put
    says 'the library or settings of sm have changed'
}

shards_are_no_whole_run() {
    holds '.complete == false'
    rmacheck 99 report run
}

test_shard_does_not_complete_the_shards_of_last_night() {
    native 0 --shard 1/2 "$four"
    shards_are_no_whole_run
    native 0 --shard 2/2 "$four"
    rmacheck 0 report run
    native 0 --shard 1/2 "$four"
    shards_are_no_whole_run
    native 0 --shard 2/2 "$four"
    holds '.complete and (.results | length) == 4'
}

test_shards_with_other_ranks_are_no_whole_run() {
    native 0 --shard 1/2 "$four"
    native '0|2|99' --shard 2/2 -np 3 "$four"
    shards_are_no_whole_run
}

test_shards_on_other_transports_are_no_whole_run() {
    native 0 --shard 1/2 "$four"
    rmacheck '0|2|99' run --transport tcp -np 2 --no-valgrind --out run --shard 2/2 "$four"
    shards_are_no_whole_run
}

# intruder_is_refused RUNNING_FLAG INTRUDING_FLAG
intruder_is_refused() {
    inject_accidents hang:put
    "$RMACHECK" run --transport sm -np 2 --no-valgrind --timeout 60 --out run "$1" "${fault[@]}" "$four" >first 2>&1 &
    running=$!
    trap 'kill $running; wait' EXIT
    eventually compgen -G 'run/logs/sm/*native*/*.stream'
    native 2 "$2" "$four"
    says 'another rmacheck is running there'
    [ ! -e run/previous ] || fail "files were moved aside"
}

test_whole_run_is_refused_where_a_shard_runs() {
    intruder_is_refused --shard=1/2 --level=quick
}

test_shard_is_refused_where_a_whole_run_runs() {
    intruder_is_refused --level=quick --shard=1/2
}

test_report_of_the_user_is_not_replaced() {
    local name
    for name in report.html results.json junit.xml results.tap; do
        rm -rf run && mkdir run
        echo mine >run/$name
        native 2 $put
        says "$name"
        says '^mine$' run/$name
    done
}

test_logs_of_the_user_stay_where_they_are() {
    local -a mine=(run/logs/build.log run/logs/sm/notes run/previous/notes run/previous/logs/old.log)
    mkdir -p run/logs/sm run/previous/logs
    echo mine | tee "${mine[@]}"
    contents "${mine[@]}" >before
    for _ in 1 2 3; do
        native 0 $put
    done
    contents "${mine[@]}" | diff before -
}

test_old_report_of_the_user_is_not_replaced() {
    mkdir -p run/previous
    echo mine >run/previous/report.html
    for _ in 1 2 3; do
        native '0|2' $put
    done
    says '^mine$' run/previous/report.html
}

test_journal_is_compressed_and_resumed_in_either_form() {
    native 0 $put
    [ ! -e run/run.journal ] || fail "the plain journal was left"
    native 0 --resume $put
    gunzip run/run.journal.gz
    native 0 --resume $put
    [ "$(gzip -cd run/run.journal.gz | grep -c '^{"result"')" = 1 ] || fail "the case should have run once"
}

# A kill just after the journal was unpacked, or compressed, leaves both files.
test_journal_in_both_forms_counts_once() {
    native 0 $put
    gunzip -k run/run.journal.gz
    rmacheck 0 judge run
    native 0 $put
    [ "$(journal run | grep -c '^{"result"')" = 1 ] || fail "the earlier run is in the new journal"
}

test_damaged_journal_is_refused() {
    native 0 $put
    truncate -s -20 run/run.journal.gz
    rmacheck 2 judge run
    says 'run.journal.gz: unexpected end of file'
}

test_compressed_file_of_the_user_is_not_replaced() {
    mkdir run
    echo mine | gzip >run/run.journal.gz
    native 2 $put
    [ "$(journal run)" = mine ] || fail "the file was replaced"
}

test_second_run_moves_all_logs_of_the_first() {
    both_passes 0 $put
    local -a launches=(run/logs/sm/*-valgrind)
    touch run/logs/schedule.tsv "${launches[0]}/valgrind.node-1.example.77.xml"
    (cd run && contents logs) >first
    native 0 $put
    (cd run/previous && contents logs) | diff first -
}
