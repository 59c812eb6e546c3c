# shellcheck shell=bash
# One-time leaks, from start-up and from the first use of a call, on real MPI and real Valgrind.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

empty=c_init_finalize/empty

# leaky FILE VARIABLE=VALUE...: sets the array "fault" to the options that preload leaky_start.c under that name.
leaky() {
    local setting
    [ -f "$1" ] || mpi_compile -O0 -shared -fPIC -o "$1" "$source_dir/selftest/programs/leaky_start.c"
    fault=(--env "LD_PRELOAD=$PWD/$1")
    for setting in "${@:2}"; do
        fault+=(--env "$setting")
    done
}

# findings_are VERDICT OWNER SIZES: those are the sizes of that owner's findings with that verdict.
findings_are() { holds "[.findings[] | select(.verdict == \"$1\" and .owner == \"$2\") | .bytes] | sort == $3"; }
only_new_owner_is() { holds "[.findings[] | select(.verdict == \"new\") | .owner] | unique == [\"$1\"]"; }

# judged_after_an_upgrade STATUS OPTION...: judges "run" again, with a 9 appended to the library's version.
judged_after_an_upgrade() {
    mkdir upgraded
    journal | sed -E '/^\{"stack"/s/("version":"[^"]*)/\19/' >upgraded/run.journal
    rm -r run
    rmacheck "$1" judge upgraded --out run "${@:2}"
    holds '.stacks[0].version | endswith("9")'
}

needs_a_shipped_baseline() {
    [ "$(uname -m)" = x86_64 ] || skip "needs x86-64"
    library | grep -Eq 'Open MPI v(4\.1\.4, package: Debian|5\.0\.11.*rattler@)|^MPICH Version:\s*(4\.0\.2|5\.0\.2)$' ||
        skip "needs a build that has a shipped baseline"
}

needs_sessions() { grep -q 'define HAVE_MPI_SESSION_INIT' "$build/config.h" || skip "needs sessions"; }

test_any_block_from_a_new_place_is_new_on_a_shipped_baseline() {
    local transport=sm
    needs_a_shipped_baseline
    if library | grep -Eq '^MPICH Version:\s*5'; then transport=ofi-tcp; fi
    leaky libnew-fi.so LEAK_IN=MPI_Init KEEP=1736 LOSE=150000
    rmacheck 1 run --transport $transport -np 2 --out run "${fault[@]}" $empty
    findings_are new libfabric '[1736, 150000]'
    only_new_owner_is libfabric
}

test_only_a_loss_is_new_on_an_unknown_build() {
    leaky libmpi_new.so LEAK_IN=MPI_Init KEEP=1736 LOSE=1000000
    both_passes 1 "${fault[@]}" $empty
    judged_after_an_upgrade 1
    findings_are new "$(family)" '[1000000]'
    findings_are advisory "$(family)" '[1736]'
    only_new_owner_is "$(family)"
}

test_loss_in_the_start_of_a_session_is_new() {
    is_slow
    needs_sessions
    leaky libmpi_new.so LEAK_IN=MPI_Session_init LOSE=10000000
    both_passes 1 "${fault[@]}" c_sessions/one
    judged_after_an_upgrade 1
    findings_are new "$(family)" '[10000000]'
}

# What accept writes has to hold whichever case comes first.
test_loss_in_the_first_use_of_a_call_is_new() {
    is_slow
    leaky libmpi_new.so LEAK_IN=MPI_Put LOSE=40 KEEP=48
    both_passes 1 "${fault[@]}" c_put/create/lock/peer/int32
    holds '[.findings[] | select(.verdict == "new") | [.bytes, .nature]] == [[40, "one-time"]]'
    findings_are advisory "$(family)" '[48]'
    rmacheck 0 accept run --expected site --reason injected
    both_passes 0 --expected site "${fault[@]}" c_put/create/fence/peer/int32
}

# The first name is in the list of drivers. The second is not, but is a plug-in of UCX for a device.
test_loss_in_a_driver_is_advisory() {
    local driver
    is_slow
    for driver in libnvidia-new.so libuct_new.so; do
        leaky $driver LEAK_IN=MPI_Init LOSE=5000
        both_passes 0 "${fault[@]}" $empty
        holds '[.findings[] | select(.bytes == 5000) | .verdict] == ["advisory"]'
    done
}

test_exact_baseline_outlives_a_change_of_version() {
    is_slow
    leaky libmpi_new.so LEAK_IN=MPI_Init LOSE=5000
    both_passes 1 "${fault[@]}" $empty
    rmacheck 0 accept run --expected site --only leaks
    leaky libmpi_new.so LEAK_IN=MPI_Init LOSE=5000 KEEP=24
    both_passes 1 --expected site "${fault[@]}" $empty
    judged_after_an_upgrade 1 --expected site
    holds '[.findings[] | select(.verdict == "new") | .bytes] == [24]'
}

test_loss_in_every_session_grows() {
    is_slow
    library | grep -q 'Open MPI v5\.0\.11' || skip "needs Open MPI 5.0.11"
    mpi_compile -o loop "$source_dir/selftest/programs/session_loop.c"
    rmacheck 0 exec --transport sm -np 1 --out run ./loop 1
    holds 'all(.findings[]; .nature != "grows")'
    rmacheck 0 exec --transport sm -np 1 --out run ./loop 6
    holds '[.findings[] | select(.nature == "grows")] | (map(.bytes) | add) > 50000 and all(.name == "session-leak")'
}

test_places_of_a_run_can_be_shipped() {
    is_slow
    use_own_home
    mkdir home/selftest
    cp "$source_dir/selftest/startup-places" home/selftest
    leaky libmpi_new.so LEAK_IN=MPI_Init LOSE=5000
    both_passes 1 "${fault[@]}" $empty
    home/selftest/startup-places "$build" lost run
    says 'at +lose_block 10256' "home/expected/$(family)/startup.expected"
    rmacheck 0 judge run
}
