# shellcheck shell=bash
# Whatever happens to a run, nothing of it stays behind, and no part reads as the whole.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

# Starts a run that hangs in its second case, and sets $harness and $rank.
start_stuck_run() {
    inject get-hang-dynamic
    ls -A /dev/shm >shm.before
    set -m
    "$RMACHECK" run --transport sm -np 2 --out "$PWD/run" "${fault[@]}" "$@" \
        'c_get/{create,dynamic,shared}/lock/peer/int32' >output 2>&1 &
    harness=$!
    set +m
    eventually has_results
    rank=$(pgrep -f -- "^$build/support/all_cases.*$PWD/" | head -n 1)
}

ends_with() {
    local status=0
    wait "$harness" || status=$?
    cat output
    [ $status = "$1" ] || fail "the exit status should be $1, and is $status"
    leaves_nothing
}

shared_memory_is_as_before() { [ "$(ls -A /dev/shm)" = "$(cat shm.before)" ]; }

leaves_nothing() {
    eventually no_own_processes
    eventually shared_memory_is_as_before
}

test_interrupts_end_everything_of_ours_and_nothing_else() {
    local signal
    others=$(mktemp /dev/shm/vader_segment.XXXXXX)
    sleep 300 &
    bystander=$!
    trap 'kill $bystander; rm -f "$others"' EXIT
    for signal in INT TERM HUP; do
        rm -rf run
        start_stuck_run --no-valgrind
        kill -$signal "$harness"
        ends_with 99
        holds '.complete == false and (.results | length) == 1'
    done
    kill -0 $bystander
}

test_killed_harness_is_resumed() {
    start_stuck_run --no-valgrind --timeout 3
    kill -KILL "$harness"
    ends_with 137
    rmacheck 0 report run
    says '^INCOMPLETE'
    rmacheck 1 run --resume --out run
    holds '.complete and ([.results[].outcome] == ["pass", "hang", "pass"])'
}

test_kill_at_any_moment_loses_no_result() {
    local pause
    for pause in 0.05 0.2 0.35 0.5 0.7 0.9; do
        "$RMACHECK" run --transport sm --no-valgrind --resume --out "$PWD/run" c_put c_flush/shared >/dev/null 2>&1 &
        sleep $pause
        kill -KILL $! 2>/dev/null || true
        wait $! || true
    done
    rmacheck 0 run --transport sm --no-valgrind --resume --out run c_put c_flush/shared
    holds ".complete and (.results | length) == $("$RMACHECK" list c_put c_flush/shared | wc -l)"
    eventually no_own_processes
}

test_resume_refuses_another_stack() {
    native 0 c_put/create/lock/peer/int32
    native 2 -np 3 --resume c_put/create/lock/peer/int32
    says 'the library or settings of sm have changed'
}

test_stopped_rank_is_a_hang() {
    start_stuck_run --no-valgrind --timeout 3
    kill -STOP "$rank"
    ends_with 1
    holds '[.results[].outcome] == ["pass", "hang", "pass"]'
}

test_killed_rank_is_a_crash() {
    start_stuck_run --no-valgrind
    kill -KILL "$rank"
    ends_with 1
    holds '[.results[].outcome] == ["pass", "crash", "pass"]'
}

test_ranks_that_ignore_sigterm_and_print_without_end() {
    ls -A /dev/shm >shm.before
    printf '#!/bin/sh\ntrap "" TERM\nwhile :; do echo noise; done\n' >noisy
    chmod +x noisy
    # shellcheck disable=SC2016 # the inner shell expands it
    exits 1 bash -c '"$@" | tail -n 20; exit "${PIPESTATUS[0]}"' - \
        "$RMACHECK" exec --transport sm --no-valgrind --timeout 2 --out run "$PWD/noisy"
    holds '.results[0].outcome == "hang"'
    [ "$(du -sm run | cut -f1)" -lt 5 ] || fail "the log is not bounded"
    leaves_nothing
}

test_dying_valgrind_is_not_trusted() {
    ls -A /dev/shm >shm.before
    "$RMACHECK" run --transport sm --out "$PWD/run" c_put >output 2>&1 &
    harness=$!
    eventually compgen -G 'run/logs/sm/*-valgrind/*.stream'
    pkill -KILL -n -f -- "^[^ ]*valgrind[^ ]* .*$PWD/"
    ends_with 99
    says 'NOT TRUSTED'
}

# A real launcher cannot be made to hang, so a script stands in for it.
test_launcher_that_hangs_at_start_or_at_exit() {
    ls -A /dev/shm >shm.before
    find_mpiexec
    cat >launcher <<-EOF
		#!/bin/sh
		[ "\$1" != --version ] || exec ${mpiexec[0]} --version
		[ \$WHEN = start ] || $(setting mpiexec) "\$@"
		while :; do sleep 1; done
	EOF
    chmod +x launcher
    WHEN=start native 99 --mpiexec "$PWD/launcher" --timeout 1 c_put/create/lock/peer/int32
    says 'MPI does not start: no progress'
    WHEN="exit" native 1 --mpiexec "$PWD/launcher" --timeout 1 c_put/create/lock/peer/int32
    says 'all ranks finished, but the launcher did not end'
    leaves_nothing
}

on_a_small_disk() {
    mount -t tmpfs -o size=300k none disk
    rmacheck 99 run --transport sm --no-valgrind --out disk/run c_put c_get c_flush/shared
    says 'No space left on device|disk full'
    mount -o remount,size=50m disk
    rmacheck 0 run --resume --out disk/run
    holds ".complete and (.results | length) == $("$RMACHECK" list c_put c_get c_flush/shared | wc -l)" disk/run/results.json

    inject fetch-and-op-bxor-int64
    native 1 "${fault[@]}" c_fetch_and_op/shared/lock/peer/bxor/int64
    mkdir "disk/$(family)"
    echo '# mine' | tee before >"disk/$(family)/sm.expected"
    cat /dev/zero >disk/filler || true
    rmacheck 99 accept run --expected disk --reason full
    cmp before disk/*/sm.expected
}

test_full_disk() {
    needs_root
    mkdir disk
    in_namespaces on_a_small_disk
}

test_two_runs_at_once() {
    start_stuck_run --no-valgrind --timeout 60
    rmacheck 2 run --transport sm --no-valgrind --out run c_put
    says 'another rmacheck is running there'
    rmacheck 0 run --transport sm --no-valgrind --out other c_put/create/lock/peer/int32
    kill -0 "$rank"
    kill "$harness"
    ends_with 99
}

test_closed_terminal_odd_paths_and_locales() {
    local out="a dir/it's 100%p \$HOME"
    LC_ALL=tr_TR.UTF-8 "$RMACHECK" run --transport sm --out "$out" c_put/create/lock/peer/int32 <&- >&- 2>&-
    holds '.complete and .results[0].valgrind_checked' "$out/results.json"
    "$RMACHECK" run --transport sm --no-valgrind --out run c_put 2>&1 | true
    holds '.complete'
}
