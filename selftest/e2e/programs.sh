# shellcheck shell=bash
# Every planned case runs, and the suite's own trouble is not blamed on the library.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

use_odd_tests() {
    local name
    use_own_home
    rm home/support/all_cases
    mpi_compile -D_GNU_SOURCE -I"$source_dir" -I"$build" -rdynamic -pthread -o home/support/all_cases \
        "$source_dir/selftest/programs/odd_tests.c" "$build/support/libsupport.a" "$build/common/libcommon.a"
    for name in plain_name c_idle c_greedy c_fourth c_forgotten c_careless; do
        ln -s ../support/all_cases home/onesided/$name
    done
}

is_trouble_of_the_suite() {
    native 99 "$1" plain_name
    says 'NOT TRUSTED'
    never_says '^NEW'
    holds 'all(.results[]; .verdict != "new")'
}

test_any_name_and_any_runner_run() {
    use_odd_tests
    native 0 plain_name c_fourth
    holds '[.results[] | [.id, .outcome]] | sort == [["c_fourth", "pass"], ["plain_name", "pass"]]'
}

test_illegal_combinations_are_left_out_unasked() {
    use_odd_tests
    exits 0 home/support/all_cases --list --level=full
    says '^c_careless/calls/lock/rput$'
    says '^c_careless/calls/fence/put$'
    says '^c_careless/ops/accumulate/bxor/int32$'
    never_says '^c_careless/calls/(fence|pscw)/r'
    never_says '^c_careless/ops/accumulate/(no_op/|bxor/double)'
    never_says '^c_careless/ops/compare_and_swap/.*/double'
    native 0 'c_careless/calls/*'
    holds '[.results[].outcome] | length == 42 and all(. == "pass")'
}

test_axis_of_the_wrong_type_does_not_compile() {
    cat >typed.c <<'END'
#include "support/test.h"
struct parameters { const struct rc_sync *second; };
RC_TEST(c_typed, {.run = rc_check_transfer, .axes = {RC_PARAM_AXIS("second", second, TABLE)}});
END
    mpi_compile -D_GNU_SOURCE -I"$source_dir" -I"$build" -DTABLE=rc_syncs -c typed.c
    if mpi_compile -D_GNU_SOURCE -I"$source_dir" -I"$build" -DTABLE=rc_flavours -c typed.c; then
        fail "a table of flavours should not fit a member for syncs"
    fi
}

# The example of the manual of release 0.2.0, unchanged, added where that manual said to add it.
test_example_of_the_manual_builds_and_passes() {
    local test=$PWD/copy/onesided/c_read_back
    mkdir copy
    cp -R "$source_dir"/{configure.ac,Makefile.am,build-aux,m4,common,harness,layer,support,onesided,init_finalize,selftest} copy
    cp "$source_dir/selftest/programs/c_read_back.c" "$test.c"
    sed -i 's,^onesided_shared = ,&onesided/c_read_back ,' copy/support/tests.am
    (cd copy && autoreconf -i && eval "./configure $("$build/config.status" --config) CFLAGS=-O0" &&
        make -s -j2 onesided/c_read_back) || fail "the example should build"
    exits 0 "$test" --list
    says '^c_read_back/dynamic/lock_all$'
    use_own_home
    ln -sf "$test" home/support/all_cases
    ln -s "$test" home/onesided/
    # MPICH 4.0 gives a wrong base to an allocated window of 8 bytes, and the example finds that.
    native 0 'c_read_back/create/*' 'c_read_back/dynamic/*' 'c_read_back/shared/*'
    holds '[.results[].outcome] | length == 9 and all(. == "pass")'
}

# Either the harness launches the second case again, or it admits that it has no result.
test_case_that_a_runner_leaves_out_is_missed() {
    use_odd_tests
    if "$RMACHECK" run --transport sm -np 2 --no-valgrind --out run c_forgotten; then
        holds '[.results[].outcome] == ["pass", "pass"]'
    else
        [ $? = 99 ] || fail "the run should be untrusted"
    fi
}

test_case_that_checks_nothing_is_not_trusted() {
    use_odd_tests
    is_trouble_of_the_suite c_idle
}

test_case_that_runs_out_of_memory_is_not_trusted() {
    use_odd_tests
    is_trouble_of_the_suite c_greedy
}

# The harness starts these without --env, so a script gives them the library that warns.
test_warning_at_load_is_not_taken_for_a_case_or_a_program() {
    local name
    use_own_home
    for name in all_cases fuzz_tool; do
        rm home/support/$name
        printf '#!/bin/sh\nRMACHECK_ACCIDENTS=warn:load LD_PRELOAD="%s" exec "%s" "$@"\n' \
            "$build/selftest/faults.so" "$build/support/$name" >home/support/$name
        chmod +x home/support/$name
    done
    exits 0 home/support/fuzz_tool legal 0 1
    says '^libwarn'
    inject self-accumulate-segv
    rmacheck 1 fuzz --transport sm -np 2 --seed 1 --programs 60 --out run "${fault[@]}"
    says '^NEW crash +c_fuzz/found/step/to=self/call=accumulate '
    holds 'all(.results[]; .id + (.program // "") | contains("libwarn") | not)'
}

test_fortran_pair_skips_where_its_element_is_missing() {
    cat >no_real.c <<-'EOF'
	#include <mpi.h>
	int MPI_Type_size(MPI_Datatype type, int *size)
	{
	    *size = 0;
	    return type == MPI_REAL ? MPI_SUCCESS : PMPI_Type_size(type, size);
	}
	EOF
    mpi_compile -shared -fPIC -o no_real.so no_real.c
    native 0 --env "LD_PRELOAD=$PWD/no_real.so" 'c_accumulate/create/lock/peer/maxloc/f_2{real,integer}'
    holds '[.results | sort_by(.id)[] | .outcome] == ["pass", "skip"]'
}
