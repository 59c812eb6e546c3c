# shellcheck shell=bash
# What "rmacheck exec" tells the author of a program: the known bugs that it touches, and its own mistakes.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

programs=$source_dir/selftest/programs

build_user() { mpi_compile -o user "$programs/rma_user.c"; }
# line_of WORD [FILE]: the place of the line with that word as its comment.
line_of() { echo "${2:-rma_user.c}:$(grep -En "(/\*|!) $1( \*/)?\$" "$programs/${2:-rma_user.c}" | cut -d: -f1)"; }
# checked STATUS ARGUMENT...: both passes. quickly: the native one.
checked() { rmacheck "$1" exec --transport sm -np 2 --out run "${@:2}"; }
quickly() { checked "$1" --no-valgrind "${@:2}"; }
only_the_program_is_blamed() { holds '[.findings[] | select(.verdict == "new") | .owner] | unique == ["program"]'; }

# A test program that exec is given by name runs as one, without the layer.
wrap_test_program() {
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$build/$1" >wrapper
    chmod +x wrapper
}

# saw WORD...: one call of the last run has all of them.
saw() {
    journal | jq -r 'select(.result.uses) | .result.uses' |
        awk -F '\t' -v wanted="$*" '{ for (n = split(wanted, words, " "); n && index(" " $3 " ", " " words[n] " "); n--); if (!n) found = 1 }
            END { exit !found }' || fail "the layer saw no call with: $*"
}

# evidence NAME: what the replays of the last run say of that bug.
evidence() { jq -r --arg name "$1" '.warnings[] | select(.name == $name) | .evidence' run/results.json; }
# replays: the outcome and program of each replay of the last run.
replays() { journal | jq -r '.result // empty | select(.id | startswith("replay/")) | "\(.outcome) \(.program // .message)"'; }

test_replay_confirms_a_bug_and_the_failure_is_the_librarys() {
    build_user
    entry 'bug made-up' 'when op=bxor width=8 target=peer finish=flush' 'outcome wrong' 'avoid Use two halves.'
    inject fetch-and-op-bxor-int64
    quickly 1 --expected site "${fault[@]}" ./user check_bxor
    says '^WARNING made-up: wrong data, silently'
    says "MPI_Fetch_and_op at $(line_of checked)\$"
    says 'confirmed by a replay: .* should be '
    says 'workaround: Use two halves'
    says "the failure is the library's: .* by made-up"
    holds '.stacks[0].whose_failure == "library"'
    says 'warning/made-up # TODO' run/results.tap
    rmacheck 1 judge --no-expected run
    says '^WARNING unlisted-wrong-fetch_and_op'
    never_says made-up
    rmacheck 1 judge --expected site --silence made-up run
    never_says WARNING.made-up
}

test_replay_clears_a_bug_that_does_not_show() {
    is_slow
    build_user
    entry 'bug made-up' 'when op=sum width=8 target=peer finish=flush' 'outcome wrong'
    entry 'bug near-miss' 'when op=bxor' 'outcome wrong'
    quickly 0 --strict --expected site ./user sum
    [ "$(evidence made-up)" = cleared ] || fail "it should be cleared"
    never_says 'WARNING|near-miss'
}

# Each constructor is replayed by the interpreter and then as C, and both must place its elements as
# the library does.
test_replay_has_the_programs_own_datatypes_and_hints() {
    local word program
    mpi_compile -o user "$programs/datatype_user.c"
    quickly 0 ./user
    replays >list
    never_says '^(wrong|crash|hang|error)' list
    for word in 'datatype=2xvector\(3/2/-4:int\)' 'hvector\(' 'xindexed\(1,0,2/' 'hindexed\(' 'xindexed_block\(1/0\*50\+2:' 'hindexed_block\(' \
        'struct\(1,2/0,8:int:double\)' 'subarray\(' 'darray\(' 'resized\(.*:dup\(:contiguous' 'origin=bottom' 'datatype=0xint' \
        'info=accumulate_ordering=none' 'unit_bytes=24' 'part=each length=3'; do
        says "^pass .*$word" list
    done
    says '^not-run .*elements overlap' list
    says 'note not-tested: .*elements overlap'
    program=$(sed -n 's/^pass //p' list | awk '{ print gsub(/ step/, "&"), $0 }' | sort -n | tail -n 1 | cut -d ' ' -f 2-)
    "$build/support/fuzz_tool" source "$program" all >program.c
    says 'MPI_Type_create_darray' program.c
    find_mpiexec
    mpi_compile -o program program.c
    exits 0 "${mpiexec[@]}" -n 2 ./program
}

test_replay_adds_no_plain_lock_to_a_program_without_one() {
    local program='ranks=2 window unchecked=1 epoch asserts=1 region count=1 step call=get idle=1'
    "$build/support/fuzz_tool" source "$program" none | grep MPI_Win_lock | tail -n 2 >locks
    never_says ', 0, win' locks
    "$build/support/fuzz_tool" source 'ranks=2 window flavour=dynamic attachments=999' none >program.c
    says 'i <= 999; i\+\+\) MPI_Win_attach' program.c
}

test_few_unfreed_objects_are_notes_and_many_fail() {
    build_user
    quickly 0 --strict ./user leak
    says "^note unfreed: 2 datatypes from MPI_Type_vector at $(line_of lost_type) are never freed"
    never_says 'program leaves|^  advisory .*never freed'
    quickly 1 ./user leak_in_a_loop
    holds "[.findings[] | select(.verdict == \"new\") | .message] == [\"100 info objects from MPI_Info_create at $(line_of lost_infos) are never freed\"]"
}

test_window_that_is_left_locked_is_named() {
    build_user
    quickly 1 --timeout 2 ./user leave_locked
    says "$(line_of lock): the window that MPI_Win_lock_all locks here is still locked at MPI_Finalize"
}

test_lock_inside_an_exposure_epoch_is_not_left_locked() {
    ! is_openmpi || skip "Open MPI can refuse a lock during an exposure epoch"
    build_user
    quickly 0 ./user lock_while_exposed
}

test_replay_attaches_as_many_pages_as_the_program() {
    build_user
    quickly 0 ./user attach_to_two_pages
    replays >list
    says 'attachments=1( |$)' list
}

test_program_that_touches_nothing_gets_no_warning() {
    mpi_compile -o hello "$programs/hello_mpi.c"
    quickly 0 --strict ./hello
    never_says 'WARNING|NOT SEEN'
}

test_unseen_calls_are_never_called_safe() {
    quickly 0 true
    says 'CALLS NOT SEEN'
    never_says 'no warning'
    rmacheck 1 judge --strict run
}

test_fortran_calls_are_seen() {
    local -a mpicc
    read -r -a mpicc <<<"$(setting mpicc)"
    "${mpicc[0]/mpicc/mpif90}" -g -o user "$programs/rma_user.f90" || skip "needs the library's Fortran compiler"
    entry 'bug made-up' 'when op=bxor type=f_integer8' 'outcome wrong' 'intermittent yes'
    quickly 0 --expected site ./user
    says "MPI_Fetch_and_op at $(line_of fetch rma_user.f90)\$"
    says "1 datatype from MPI_Type_contiguous at $(line_of lost_type rma_user.f90) is never freed"
    rm -r site
    entry 'bug in-binding' 'when binding=mpi claim=window' 'outcome wrong'
    rmacheck 0 judge --expected site run
    says 'NOT CHECKED: its Fortran bindings .* in-binding'
    never_says 'no warning for the calls'
    build_user
    quickly 0 --expected site ./user sum
    never_says in-binding
}

# The suite describes its cases without running them, and the layer only sees them run.
test_layer_and_suite_agree_on_traits() {
    local keys='call|effect|fetches|request|op|flavour|sync|type|class|width|signed|padded|derived|scattered|shifted|repeated|pieces?|elements|bytes'
    local -a cases=(--case c_fetch_and_op/allocate/lock_all/peer/maxloc/double_int --case c_rget/dynamic/lock_shared/peer/uint8
        --case 'c_layouts/put/create/lock_all/target/*/few')
    local traits wanted
    wrap_test_program support/all_cases
    quickly '0|1' ./wrapper --level full "${cases[@]}"
    ./wrapper --describe --level full "${cases[@]}" | grep -v /freed/ | grep -o 'test=[^	]*' >stated
    [ "$(wc -l <stated)" -ge 19 ] || fail "cases are missing"
    while read -r traits; do
        # Of a case with several sizes, the last.
        wanted=$(tr ' ' '\n' <<<"$traits" | grep -E "^($keys|target_layout)=" | tac | sort -su -t= -k1,1 | xargs)
        saw "$wanted"
    done <stated
}

test_layer_sees_the_context_of_a_call() {
    printf '%s\n' c_signatures/roomy/allocate/put/strided/few c_flush_targets/allocate/lock_all/flush_local/forwards/put/long \
        c_window_shapes/allocate/size_by_rank/put/peer c_shared_query/proc_null/contiguous c_pscw/early_test/allocate \
        c_sequences/allocate/lock/get_accumulate/accumulate/same/single c_far_offsets/create/put/past_4g/unit_1 \
        c_among_messages/wildcard/allocate/fence/put/few c_outstanding/allocate/lock/put \
        c_window_info/set_later/allocate/no_locks c_no_op/get_accumulate/allocate/lock \
        c_mixed_requests/allocate/lock_shared/waitany/few >cases
    wrap_test_program support/all_cases
    quickly '0|1' ./wrapper --cases-from cases
    saw call=put roomy=target
    saw call=put skipped_by=flush_local remainder=52
    saw flavour=allocate segments=uneven
    saw query=proc_null units=unequal
    saw polls=yes
    saw call=accumulate ordered=yes previous=fetch
    saw call=put distance=past_4g
    saw traffic=wildcard_message
    saw call=put outstanding=2100
    saw hint=no_locks hinted=later
    saw op=no_op buffers=null
    saw call=rget way=waitall
}

test_spawned_processes_run_without_the_layer() {
    wrap_test_program onesided/c_spawn
    rmacheck '0|1|77' exec --transport tcp -np 2 --no-valgrind --timeout 20 --out run ./wrapper --case c_spawn
    ! grep -q '# SKIP' output || skip "the library cannot spawn"
    holds 'all(.results[]; .outcome != "hang")'
    saw comm=spawned
}

test_blanks_in_paths_do_not_hide_the_calls() {
    build_user
    use_own_home
    mkdir home/layer
    cp "$build/layer/librmacheck.so" home/layer
    mv home 'my home'
    mv user 'my user'
    RMACHECK_HOME="$PWD/my home" rmacheck 0 exec --transport sm -np 2 --no-valgrind --out 'my run' './my user' bxor
    mv 'my run' run
    saw call=fetch_and_op op=bxor
}

test_buffer_freed_in_use_and_unfreed_objects_are_the_programs() {
    build_user
    checked 1 ./user free_early leak
    only_the_program_is_blamed
    says "free'd at $(line_of free_early)"
    says "$(line_of late_flush)"
    holds "any(.findings[]; .message == \"1 block of 4,000 bytes from MPI_Alloc_mem at $(line_of lost_memory) is never freed\")"
    holds "any(.findings[]; .message == \"2 datatypes from MPI_Type_vector at $(line_of lost_type) are never freed\")"
}

test_put_past_the_window_is_the_programs_even_behind_a_script() {
    build_user
    printf '#!/bin/sh\nsort </dev/null\n./user put_past\ntrue\n' >job.sh
    chmod +x job.sh
    checked 1 ./job.sh
    only_the_program_is_blamed
    says "$(line_of put_past): MPI_Put goes outside the window: it reaches bytes 64 to 71 on rank 0, which has 64"
}

test_script_is_followed_to_its_program() {
    cc -g -pthread -o blunders "$programs/blunders.c"
    printf '#!/bin/sh\nsort </dev/null\n./blunders "$@"\ntrue\n' >job.sh
    chmod +x job.sh
    rmacheck 1 exec --out run ./job.sh overrun
    holds '[.findings[] | [.kind, .owner]] == [["invalid-write", "program"]]'
    rmacheck 0 exec --out run ./job.sh
}

test_program_of_another_mpi_is_refused() {
    local other=mpicc.openmpi
    ! is_openmpi || other=mpicc.mpich
    needs $other
    $other -o hello "$programs/hello_mpi.c"
    quickly 99 ./hello
    says 'refused: the program uses .*libmpi'
    holds '.results == []'
}

test_ranks_that_do_not_end_well_fail() {
    build_user
    quickly 1 ./user abort
    says 'in MPI_Abort at rma_user.c:[0-9]+, with code 0'
    quickly 1 ./user leave_early
    says 'ended without MPI_Finalize'
    quickly 1 ./user skip_and_fail
    says 'rank 1 ended with status 1'
    quickly 77 ./user skip
}

test_hang_names_the_call_of_each_rank() {
    build_user
    quickly 1 --timeout 3 ./user hang
    says "rank 0 in MPI_Recv at $(line_of receive); rank 1 in MPI_Barrier at $(line_of barrier)"
}

test_both_passes_get_standard_input() {
    echo hello | rmacheck 0 exec --out run wc -c
    says '^6$' run/logs/none/001-native/output.log
    says '^6$' run/logs/none/002-valgrind/output.log
    head -c 5000000 /dev/zero | rmacheck 0 exec --no-valgrind --out run wc -c
    says '^5000000$'
    mkfifo never_closed
    rmacheck 0 exec --no-valgrind --out run true 0<>never_closed
    build_user
    echo hello | quickly 0 ./user count_input
    says '^6 bytes of input'
}

test_unknown_instruction_is_valgrinds_limit() {
    [ "$(uname -m)" = x86_64 ] || skip "needs x86-64"
    cc -g -pthread -o blunders "$programs/blunders.c"
    rmacheck 99 exec --out run ./blunders wide
    says "Valgrind's limit"
    never_says '^NEW'
}

test_notes_follow_the_distinct_calls() {
    build_user
    quickly 0 ./user put_often
    [ "$(journal | jq -r 'select(.result.id == "exec/user") | .result.uses' | grep -c '^MPI_Put')" = 1 ] ||
        fail "all puts from one line should be one call"
    [ "$(replays | wc -l)" -le 12 ] || fail "40,000 puts of 8 sizes should need few replays"
}

# Open MPI 5 queues these gets, which under Valgrind took hundreds of megabytes.
test_flood_of_calls_takes_little_memory_under_valgrind() {
    is_slow
    build_user
    checked 0 ./user flood
    awk '/^grew by/ { seen = 1; if ($3 > 100000) large = 1 } END { exit !seen || large }' run/logs/sm/*-valgrind/output.log ||
        fail "the ranks grew by more than 100 MB"
}
