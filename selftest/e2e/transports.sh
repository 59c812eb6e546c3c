# shellcheck shell=bash
# The transport is proved: no run passes while it tests something else.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

one=c_put/create/lock/peer/int32

test_named_transport_is_proved() {
    rmacheck 0 run --transport tcp --no-valgrind --out run "c_put/{create,shared}/lock/self/int32"
    holds '[.results[:2][].path] == ["proved", "bypassed"]'
    holds '.stacks[0] | .library_path and (.windows.create.facts | contains("wire=tcp"))'
}

test_bogus_provider_does_not_pass() {
    FI_PROVIDER=bogus rmacheck 77 run --no-valgrind --out run $one
    says 'absent'
    holds '.results == []'
}

test_provider_alone_sends_rma_through_it() {
    rmacheck 0 transports --names
    "$RMACHECK" transports --transport ofi-tcp || skip "this library has no RMA over libfabric's tcp"
    FI_PROVIDER=tcp rmacheck 0 run --no-valgrind --out run $one
    holds '.results[0] | .transport == "ofi-tcp" and .path == "proved"'
}

test_provider_that_the_library_cannot_use_is_absent() {
    library | grep -q 'ch4:ucx$' || skip "needs an MPICH with UCX alone"
    FI_PROVIDER=tcp rmacheck 77 run --no-valgrind --out run $one
    says 'no RMA goes through this transport'
}

test_shared_memory_in_place_of_the_network_is_refused() {
    ! is_openmpi || skip "needs MPICH"
    rmacheck 77 run --transport tcp --env MPIR_CVAR_NOLOCAL=0 --no-valgrind --out run $one
    says 'no RMA goes through this transport: create windows use shared memory'
}

test_tcp_taking_over_from_libfabric_is_refused() {
    is_openmpi || skip "needs Open MPI"
    FI_PROVIDER=bogus rmacheck 77 run -mca btl self,ofi,tcp -mca pml ob1 -mca osc ^ucx --no-valgrind --out run $one
    says 'no RMA goes through this transport'
}

test_btl_that_leaves_no_one_sided_component_is_broken() {
    library | grep -q 'Debian' || skip "needs Debian's Open MPI, with its site file"
    rmacheck 99 run -mca btl self,tcp --no-valgrind --out run $one
    says 'create windows fail with MPI_ERR_WIN; allocate windows use osc sm'
}

test_launcher_of_another_library_is_refused() {
    local other=mpiexec.openmpi
    ! is_openmpi || other=mpiexec.mpich
    needs $other
    native 99 --mpiexec $other $one
    says 'BROKEN'
    is_openmpi || says 'launcher of another MPI'
}

test_hand_typed_flags_take_the_name_of_their_twin() {
    library | grep -q 'Open MPI v4' || skip "needs Open MPI 4"
    rmacheck 0 run -mca btl tcp,self -mca pml ob1 -mca osc pt2pt --no-valgrind --out run $one
    holds '.results[0].transport == "tcp"'
    OMPI_MCA_btl=self,vader OMPI_MCA_osc=pt2pt,sm rmacheck 0 run --no-valgrind --out run $one
    holds '.results[0].transport == "sm-pt2pt"'
}

test_absent_hardware_is_absent() {
    [ ! -e /dev/cxi0 ] || skip "this machine has the hardware"
    rmacheck 77 run --transport cxi --transport sm --no-valgrind --out run $one
    says '^cxi: absent: no such hardware'
    rmacheck 77 transports --transport cxi
    says 'untested definition'
}

test_site_transport_without_evidence_is_unproved() {
    mkdir site
    printf '\357\273\277Transport mine\r\n\tSummary\tthe default\r\n\r\n\tenv\tMINE=1' >site/site.conf
    if is_openmpi; then
        printf '\r\nlike tcp\r\nshows wonder=yes' >>site/site.conf
    else
        printf '\r\nenv MPIR_CVAR_NOLOCAL=1' >>site/site.conf
    fi
    rmacheck 0 run --expected site --transport mine --no-valgrind --out run $one
    says 'unproved'
    rmacheck 1 run --expected site --transport mine --no-valgrind --strict --out run $one
}
