# shellcheck shell=bash
# Bad input gets its cause, and nothing is launched.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

refused() {
    rmacheck 2 "${@:2}"
    says "$1"
    [ ! -e run/logs ] || fail "something was launched"
}

test_unknown_words() {
    refused 'unknown command "frob"' frob
    refused 'unknown option --frob' run --out run --frob
    refused 'unknown transport "frob".* sm ' run --out run --transport frob
    refused 'no case matches "c_frob"' run --out run c_frob
    refused '\{ without \}' run --out run 'c_{put'
    refused '--level is smoke, quick or full' run --out run --level half
    refused '-np needs a number' run --out run -np 0
    refused '--seed needs a whole number' fuzz --out run --seed x
    refused '--shard needs I/N' run --out run --shard 3/2
}

test_misspelt_words_get_the_right_one() {
    refused 'did you mean judge\?' jugde
    refused 'a command comes first' --transport sm
    refused 'did you mean --transport\?' run --transports sm
    refused 'did you mean --no-valgrind\?' run -no-valgrind
    refused 'only other commands take it' run --seed 1
    refused 'give --env NAME=VALUE' run -x A=1
    refused 'give --where flavour=VALUE' run --flavor create
    refused 'did you mean tcp\?' transports --transport sm,tpc
    refused 'did you mean small-buffers\?' transports --variant small-buffer
    refused 'did you mean c_flush\?' list c_flsh
    refused 'did you mean c_put/create/lock/peer/int32\?' list MPI_Put/craete/lock/peer/int33
    refused 'give --transport tcp' list tcp
}

test_lists_take_commas() {
    rmacheck 0 transports --names --transport sm,tcp
    [ "$(xargs <output)" = 'sm tcp' ] || fail "it should name both"
    refused 'needs a name' transports --transport ,
}

test_where_takes_the_names_of_mpi() {
    rmacheck 0 list call=MPI_Put --where 'type=MPI_INT, flavor=MPI_Win_create_dynamic' sync=lock target=peer 'target!=all' c_put
    [ "$(cat output)" = c_put/dynamic/lock/peer/int ] || fail "it should be that one case"
}

test_exec_does_not_take_a_launcher_for_the_program() {
    refused 'In its place, give: -n 2 \./prog$' exec --out run mpiexec -n 2 ./prog
    refused "give: --mpiexec 'mpirun FLAGS' -np N PROGRAM" exec --out run env A=1 mpirun --bind-to core ./prog
    refused 'leave out valgrind' exec --out run valgrind ./prog
    rmacheck 0 exec --no-valgrind --out run true -np 2
    says '-np goes to the program'
}

test_malformed_expected_file() {
    mkdir -p "site/$(family)"
    printf '# fine\ncase c_put/*\n  outcome sad\n  reason x\n' >"site/$(family)/tcp.expected"
    refused 'tcp.expected:3: unknown outcome "sad"' run --out run --expected site --transport sm
    head -c 70000 /dev/zero | tr '\0' x >"site/$(family)/tcp.expected"
    refused 'tcp.expected:1: the line is longer than' run --out run --expected site
}

test_malformed_definitions_and_hosts() {
    printf 'transport x\n  env nothing\n' >site.conf
    refused 'site.conf:2: env takes a value like' run --out run --definitions site.conf
    printf 'a\r\n\r\nb slots=many\r\n' >hosts
    refused 'hosts:3: "many" is not a number of slots' run --out run --hostfile hosts
}

test_missing_tools_say_what_to_do() {
    rmacheck 99 run --mpiexec /nowhere/mpiexec
    says 'install.*--mpiexec'
    rmacheck 99 run --valgrind /nowhere/valgrind
    says 'Install it.*--no-valgrind'
}

test_stored_runs_that_cannot_be_read() {
    mkdir old
    refused 'not a run directory' report old
    echo '{"format": 999, "stacks": []}' >old/results.json
    refused 'results.json:1: the run has format 999' report old
    printf '{"format": 1, "stacks": [],\n"results": [%s' "$(head -c 5000 /dev/zero | tr '\0' '[')" >old/results.json
    refused 'results.json:2: ' report old
}

test_run_of_only_skips_is_not_green() {
    rmacheck 77 run --transport sm --no-valgrind --out run -np 1 c_lock_exclusion
    says 'NOTHING WAS TESTED'
}
