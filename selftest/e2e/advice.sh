# shellcheck shell=bash
# Workarounds, "rmacheck advise", and the pages of bugs.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

needs_newest_release() {
    library | grep -Eq 'Open MPI v5\.0\.11|^MPICH Version:\s*5\.0\.2$' || skip "needs Open MPI 5.0.11 or MPICH 5.0.2"
}

needs_open_mpi() { is_openmpi || skip "needs Open MPI"; }

test_cure_is_recognised_however_it_was_set() {
    local id=c_fetch_and_op/create/lock/peer/lor/int32 cured='[.results[] | [.outcome, .verdict]] == [["pass", "ok"]]'
    needs_open_mpi
    native 0 $id
    holds '.results[0] | .name == "rdma-logical" and (.avoid | test("--mca osc_rdma_acc_use_amo 0.*offset-max"))'
    native 0 --mca osc_rdma_acc_use_amo 0 $id
    holds "$cured"
    OMPI_MCA_osc_rdma_acc_use_amo=false native 0 $id
    holds "$cured"
    mkdir .openmpi
    echo 'osc_rdma_acc_use_amo = 0' >.openmpi/mca-params.conf
    HOME=$PWD native 0 $id c_fetch_and_op/create/lock/peer/max/offset
    holds '[.results[] | [.verdict, .name]] | sort == [["known", "offset-max"], ["ok", null]]'
}

test_program_gets_the_flags_that_cure_its_bug() {
    local -a words
    needs_open_mpi
    mpi_compile -o flag "$source_dir/reproducers/logical_or.c"
    rmacheck 0 advise --transport sm --out advice ./flag
    says '^\* 1  sm\+no-atomics .* exits 0  none'
    says '^  2  sm .* FAILS +rdma-logical'
    says '^    osc_rdma_acc_use_amo = 0$'
    says 'cures rdma-logical.*trigger offset-max'
    read -r -a words < <(grep -E '^    mpiexec.* -n 2 ' output)
    exits 0 "$(setting mpiexec)" --allow-run-as-root --oversubscribe "${words[@]:1}"
}

# The script stands for a program whose bug the layer cannot see.
test_program_that_fails_is_tried_with_every_cure() {
    mkdir -p "site/$(family)"
    printf 'variant mended\nenv MENDED=1\n' >site/site.conf
    entry 'bug unseen' 'when call=put' 'outcome wrong' 'cure mended'
    # shellcheck disable=SC2016 # the script expands it
    rmacheck 0 advise --transport sm --expected site --out advice sh -c '[ -n "$MENDED" ]'
    says '^\* 1  sm(\+[a-z-]+)*\+mended.* exits 0  not tested'
    says '^    export MENDED=1$'
    rmacheck 1 advise --transport sm --out advice false
    says 'failed however it was launched'
    never_says '^\*|mpiexec.* -n '
}

test_page_for_the_site_says_what_was_tested() {
    local where='test=c_fetch_and_op op=bxor|sum type=int64 flavour=shared sync=lock target=peer'
    inject fetch-and-op-bxor-int64
    entry 'bug wide-xor' 'when call=fetch_and_op op=bxor type=int64' 'outcome wrong' 'avoid Add.' 'instead op=sum'
    entry 'bug elsewhere' 'when call=put' 'outcome hang' 'avoid Get.' 'instead call=get'
    rmacheck 0 advise --transport sm --expected site "${fault[@]}" --out advice --where "$where"
    says '^\* 1  sm '
    grep -A 1 -E 'wide-xor|elsewhere' advice/advice.md | paste -s >bugs
    says 'wide-xor\*\* \(seen\)[^*]*Add\. \*Tested here: all [1-9][0-9]* such cases pass' bugs
    says 'elsewhere\*\* \(not tested\)[^*]*Get\. \*Not tested here' bugs
}

test_bad_requests_for_advice_are_refused() {
    rmacheck 2 advise --transport sm --out advice ./no-such-program
    says 'no such program'
    rmacheck 2 advise --transport sm+on-demand
    echo mine >advice/advice.md
    rmacheck 2 advise --transport sm --out advice
    says 'not written by rmacheck'
    entry 'bug typo' 'when call=put' 'outcome wrong' 'cure no-such-variant'
    native 2 --expected site c_put/create/lock/peer/int32
    says 'cure no-such-variant: no variant'
}

test_every_bug_of_the_newest_releases_has_a_page() {
    "$RMACHECK" bugs --table --json | jq -s 'map(.bugs[])' >bugs.json
    "$RMACHECK" bugs --pages pages >written
    holds "length == $(wc -l <written) and all(.whose != \"nobody\")" bugs.json
    says 'mpiexec -n 2 .*--mca osc_rdma_acc_use_amo 0 ./a.out' pages/openmpi/rdma-bitwise.md
    says 'MPI_Accumulate\(&operand' pages/openmpi/rdma-bitwise.md
    says 'GCC 12' pages/openmpi/rdma-bitwise.md
    diff <(jq -r '.[].reproducer.path // empty' bugs.json | xargs -n 1 basename | sort -u) <(ls "$source_dir/reproducers")
    rmacheck 0 bugs --pages pages ofi-signed-max
    says '^pages/openmpi/rdma-unsigned-max.md$'
    echo mine >pages/mpich/empty-start.md
    rmacheck 2 bugs --pages pages empty-start
    says '^mine$' pages/mpich/empty-start.md
}

test_reproducer_has_the_flags_of_its_own_component() {
    rmacheck 0 bugs --table --json
    jq -r '.bugs[] | select(.name == "ucx-intrinsic-request") | .reproducer.flags' output >flags
    says osc_ucx_acc_single_intrinsic flags
}

test_reproducers_fail_and_their_workarounds_pass() {
    is_slow
    needs_newest_release
    exits 0 "$source_dir/selftest/reproducers" "$build"
}
