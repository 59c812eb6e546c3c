# shellcheck shell=bash
# A launch leaves no file of its own in /dev/shm, and removes nobody else's.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

prepare() {
    cc -o shm_user "$source_dir/selftest/programs/shm_user.c"
    segment=/dev/shm/rmacheck-test.$$
    trap 'rm -f "$segment"' EXIT
}

launch() { rmacheck 0 exec --transport sm -np 2 --no-valgrind --out run "$PWD/shm_user" "$1" "$segment"; }
ranks_are_waiting() { pgrep -f -- "^$PWD/shm_user map" >/dev/null; }

# MPICH 5 keeps a named segment from MPI_Init to MPI_Finalize.
test_rank_that_exits_at_once_leaves_no_file() {
    local call
    ls -A /dev/shm >before
    for call in create put free; do
        inject_accidents "exit=3:$call"
        native 1 "${fault[@]}" c_put/create/lock/peer/int32
        ls -A /dev/shm >after
        diff before after
    done
}

test_file_of_a_short_launch_is_removed() {
    prepare
    launch make
    [ ! -e "$segment" ] || fail "the file is still there"
}

test_file_that_a_rank_only_mapped_stays() {
    prepare
    { eventually ranks_are_waiting && : >"$segment"; } &
    launch map
    [ -e "$segment" ] || fail "the file of a maker that had let go of it was removed"
    rm "$segment"
    { eventually ranks_are_waiting && ./shm_user make "$segment"; } &
    launch map
    [ -e "$segment" ] || fail "the file of a maker that was using it was removed"
}
