# shellcheck shell=bash
# Reports come from the stored run, and keep text as text.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

cases='c_fetch_and_op/shared/lock/peer/*/int64'

two_nights() {
    SECRET_TOKEN=hunter2 FI_LOG_LEVEL=warn native 0 "$cases"
    mv run monday
    inject fetch-and-op-bxor-int64
    native 1 "${fault[@]}" "$cases"
}

# Prints the page as Chromium has drawn it, after the script in the file $2, if any, has run.
drawn() {
    local -a flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync "--user-data-dir=$PWD/profile" --virtual-time-budget=5000)
    [ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
    { cat "$1" && echo '<script>' && cat "${2:-/dev/null}" && echo '</script>'; } >page.html
    chromium "${flags[@]}" --dump-dom "file://$PWD/page.html" 2>/dev/null |
        perl -0pe 's/<script.*?<\/script>//gs'
}

test_junit_and_tap() {
    needs xmllint prove
    two_nights
    [ "$(xmllint --xpath 'count(//failure)' run/junit.xml)" = 1 ] || fail "junit.xml should have one failure"
    exits 0 prove --exec cat monday/results.tap
    exits 1 prove --exec cat run/results.tap
    says 'Failed: 1'
    holds '.environment | contains("FI_LOG_LEVEL=warn")' monday/results.json
    never_says hunter2 monday/results.json
}

test_start_up_case_with_known_blocks_has_passed() {
    needs xmllint
    both_passes 0 c_init_finalize/empty
    holds '.results[0].outcome | . == "leak" or . == "memory"'
    [ "$(xmllint --xpath 'count(//testcase[not(skipped)])' run/junit.xml)" = 1 ] || fail "the case should have passed"
    never_says TODO run/results.tap
}

test_diff_tells_what_broke_was_fixed_and_stopped() {
    two_nights
    rmacheck 0 diff monday monday
    says '^No change'
    rmacheck 1 diff monday run
    says '^Broke'
    says 'sm: c_fetch_and_op/shared/lock/peer/bxor/int64'
    rmacheck 0 diff run monday
    says '^Fixed'
    native 0 c_fetch_and_op/shared/lock/peer/sum/int64
    rmacheck 1 diff monday run
    says '^Stopped running'
}

test_diff_takes_accepting_for_no_change() {
    two_nights
    mv run tuesday
    rmacheck 0 accept tuesday --expected site --reason reported
    native 0 --expected site "${fault[@]}" "$cases"
    rmacheck 0 diff tuesday run
    never_says '^(Broke|Fixed)'
}

test_diff_tells_a_leak_that_grew() {
    both_passes 0 c_init_finalize/empty
    mv run monday
    inject init-reachable
    both_passes 1 "${fault[@]}" c_init_finalize/empty
    rmacheck 1 diff monday run
    says 'faults.*still reachable \(not there in the baseline\)'
}

# night NUMBER FROM: a copy of that run's results, as if it had been made on that day.
night() {
    mkdir -p "nights/$1"
    sed "s/\"started\": *\"[^\"]*\"/\"started\": \"2026-01-$1\"/" "$2/results.json" >"nights/$1/results.json"
}

failing_since() { grep -o '"since": *{[^}]*}' history/report.html | tr -d ' ' | sort -u; }

test_history_tells_when_a_failure_began() {
    two_nights
    night 12 run && night 13 run
    rmacheck 0 report --out history nights/13 nights/12
    [ "$(failing_since)" = '"since":{"run":"2026-01-12","began":false}' ] || fail "it is $(failing_since)"
    night 10 run && night 11 monday
    rmacheck 0 report --out history nights/*
    [ "$(failing_since)" = '"since":{"run":"2026-01-12","began":true}' ] || fail "it is $(failing_since)"
}

test_history_of_many_nights_takes_no_more_memory() {
    local day few many
    needs /usr/bin/time
    native 0 c_put/create/lock/peer/int32
    mkdir large
    jq '.results = [.results[0] + (range(5000) | {id: "c_put/\(.)"})]' run/results.json >large/results.json
    for day in {10..29}; do night "$day" large; done
    # A sanitized harness would hold freed blocks back.
    export ASAN_OPTIONS=${ASAN_OPTIONS-}:quarantine_size_mb=0
    few=$(/usr/bin/time -f %M "$RMACHECK" report --out history nights/1[0-3] 2>&1 >/dev/null)
    many=$(/usr/bin/time -f %M "$RMACHECK" report --out history nights/* 2>&1 >/dev/null)
    [ $((many - few)) -lt 4000 ] || fail "4 nights take $few KB, and 20 take $many KB"
}

test_page_leads_with_new_failures_and_works_by_keyboard() {
    needs chromium
    two_nights
    rmacheck 0 report --out history monday run
    cat >drive.js <<-'EOF'
		document.querySelector("td.cell button").focus();
		document.activeElement.click();
	EOF
    drawn history/report.html drive.js >dom
    says '<h1 class="failed">✖ 1 new failure</h1>.*New failures.*Tests by library and transport.*History' <(tr -d '\n' <dom)
    says 'began 20' dom
    says '<dialog.*should store 0x63.*--case c_fetch_and_op' <(tr -d '\n' <dom)
}

test_page_has_a_matrix_of_known_bugs() {
    needs chromium
    entry 'bug made-up' 'when op=bxor width=8' 'outcome wrong'
    inject fetch-and-op-bxor-int64
    native 0 --expected site "${fault[@]}" "$cases"
    mkdir -p check/{clean,other,untried}
    local others='.results |= map(select(.name != "made-up"))'
    local bug='(.results[] | select(.name == "made-up"))'
    as_transport clean "$bug |= {id, outcome: \"pass\", verdict: \"ok\"}" run >check/clean/results.json
    as_transport other "$bug |= {id, outcome: \"crash\", verdict: \"new\"}" run >check/other/results.json
    as_transport untried "$others" run >check/untried/results.json
    mv run check/sm
    rmacheck 0 report check
    drawn check/report.html >dom
    says 'Known bugs.*<table.*made-up</th><td[^>]*>✔ 1 pass</td><td[^>]*>1 fail otherwise</td><td[^>]*>▲ wrong 1</td><td[^>]*>not tested here' <(tr -d '\n' <dom)
}

test_arrow_keys_move_through_the_matrix() {
    needs chromium
    native 0 'c_{get,put}/shared/lock/peer'
    cat >drive.js <<-'EOF'
		const visited = [];
		document.querySelector("td.cell button").focus();
		for (const key of ["ArrowDown", "ArrowDown", "ArrowUp"]) {
		    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
		    visited.push(document.activeElement.closest("tr").cells[0].textContent);
		}
		document.body.append(`visited ${visited.join(" ")}`);
	EOF
    drawn run/report.html drive.js >dom
    says 'visited c_put c_put c_get' dom
}

test_hostile_output_stays_text() {
    needs chromium xmllint prove
    cat >hostile <<-'EOF'
		#!/bin/sh
		printf 'error </script><img src=x onerror=alert(1)> ]]> & # SKIP \001\033[31m \377\376\nok 9\n'
		exit 3
	EOF
    chmod +x hostile
    rmacheck 1 exec --no-valgrind --out run ./hostile
    xmllint --noout run/junit.xml
    holds '.results[0].message | contains("<img src=x") and contains("\\xff")'
    exits 1 prove --exec cat run/results.tap
    says 'Tests: 1 Failed: 1'
    drawn run/report.html >dom
    says '&lt;img src=x' dom
    never_says '<img' dom
}

test_shards_merge_into_one_run() {
    native 0 --shard 1/2 c_put
    holds '.complete == false'
    native 0 --shard 2/2 c_put
    holds ".complete and (.results | length) == $("$RMACHECK" list c_put | wc -l)"
}

test_stored_run_opens_as_people_save_it() {
    two_nights
    mkdir saved
    { printf '\357\273\277' && jq -S --tab . run/results.json | sed 's/$/\r/'; } >saved/results.json
    rmacheck 0 diff run saved
    says '^No change'
}

# selftest/stored/ keeps what each released format looked like. Its files never change.
test_released_formats_still_open() {
    local stored
    for stored in "$source_dir"/selftest/stored/format-*/; do
        rm -rf from_results from_journal && mkdir from_results from_journal
        cp "$stored/results.json" from_results
        cp "$stored/run.journal" from_journal
        rmacheck 0 diff from_results from_journal
        says '^No change'
        rmacheck 0 report from_journal
        says '^4 cases: 1 new, 2 known'
        rmacheck 0 run --expected "$stored/site" --transport stored --no-valgrind --out run c_put/create/lock/peer/int32
    done
}
