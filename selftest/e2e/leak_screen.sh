# shellcheck shell=bash
# Every case is checked for leaks, and a cache that levels off is none.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

# leaking VARIABLE=VALUE...: sets the array "fault" to the options that preload the leaking layer.
leaking() {
    local variable
    mpi_compile -shared -fPIC -o leaking.so "$source_dir/selftest/programs/leaking_layer.c"
    fault=(--env "LD_PRELOAD=$PWD/leaking.so")
    for variable; do fault+=(--env "$variable"); done
}

# each_drawn_leak_is_new LEAST OPTION...: at least that many combinations are drawn, and all are caught.
each_drawn_leak_is_new() {
    leaking "LEAK_SEED=${SEED:-1}" "LEAK_LOG=$PWD/drawn" LEAK_IN_PROD=1
    both_passes 1 "${fault[@]}" "${@:2}"
    cut -d ' ' -f 1 drawn | sort -u >wanted
    jq -r '.findings[] | select(.verdict == "new") | .frames' run/results.json | grep -o 'leak_at_..' | sort -u >caught
    echo "caught $(wc -l <caught) of $(wc -l <wanted)"
    [ "$(wc -l <wanted)" -ge "$1" ] || fail "too few combinations were drawn"
    diff wanted caught || fail "these were missed: $(comm -23 wanted caught | grep -f - drawn | sort -u)"
    holds 'any(.findings[]; .verdict == "new" and .call == "MPI_Raccumulate" and .bytes == 4096 * .blocks)'
    holds '.stacks[0].valgrind_checked < (.results | length) / 4'
}

test_leak_in_one_combination_of_a_shard_is_caught() {
    each_drawn_leak_is_new 5 --variant none --shard 2/3 --timeout 2
}

test_leak_in_one_combination_of_the_quick_level_is_caught() {
    is_slow
    each_drawn_leak_is_new 20 --variant none
}

test_case_that_the_screen_added_only_once_is_no_regression() {
    local id=c_thread_calls/one_epoch/allocate/lock
    both_passes 0 c_thread_calls c_put/create/lock/peer/int32
    mkdir more
    jq --arg id $id '(.results[] | select(.id == $id)).valgrind_checked = true' run/results.json >more/results.json
    holds '[.results[] | select(.id == "'$id'") | [.outcome, .valgrind_checked]] == [["pass", null]]'
    rmacheck 0 diff more run
    native 0 c_thread_calls c_put/create/lock/peer/int32
    rmacheck 1 diff more run
    says 'no longer go through Valgrind'
}

test_leak_under_threads_is_tied_to_its_case() {
    leaking LEAK_IN_THREADS=1
    both_passes 1 "${fault[@]}" c_thread_calls/one_epoch/allocate/lock
    holds '[.findings[] | select(.verdict == "new") | [.id, .nature]] | unique == [["c_thread_calls/one_epoch/allocate/lock", "grows"]]'
}

test_cache_that_levels_off_is_no_leak_but_a_larger_one_is() {
    leaking CACHE_ENTRIES=4096
    both_passes 0 "${fault[@]}" 'c_put/create/lock/peer/int*'
    holds 'any(.findings[]; .frames | test("add_to_cache"))'
    local id
    for id in c_growth/window/allocate c_growth/epoch/create/lock/put/plain; do
        native 0 "${fault[@]}" "$id"
    done
    leaking CACHE_ENTRIES=1000000
    native 1 "${fault[@]}" c_growth/epoch/create/lock/put/plain
}

test_few_bytes_for_each_window_are_growth_however_slow_a_window_is() {
    inject_accidents keep=48:create,delay=3:create
    native 1 "${fault[@]}" c_growth/window/create
    says 'the heap grows by 56 bytes a cycle'
}

test_growth_is_seen_under_other_allocators() {
    local allocator
    for allocator in libjemalloc.so.2 libtcmalloc_minimal.so.4; do
        /sbin/ldconfig -p | grep -q "$allocator" || skip "needs $allocator"
        native 0 --env "LD_PRELOAD=$allocator" 'c_growth/epoch/*/put/plain' c_growth/window/create
        holds 'all(.results[]; .outcome == "pass")'
        native 1 --env "LD_PRELOAD=$build/selftest/faults.so $allocator" --env RMACHECK_ACCIDENTS=keep=8:put \
            c_growth/epoch/create/lock/put/plain
        holds '[.results[].failures[].check] == ["growth"]'
    done
}
