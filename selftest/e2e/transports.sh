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
    says 'no RMA goes through this transport: create windows use .*(shared memory|without neighbours=no)'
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

test_site_interface_is_left_alone() {
    is_openmpi || skip "needs Open MPI"
    mkdir .openmpi
    printf 'btl_tcp_if_exclude = ib9\noob_tcp_if_exclude = ib9\n' >.openmpi/mca-params.conf
    HOME=$PWD rmacheck 0 run --transport tcp --no-valgrind --out run $one
    holds '.results[0].path == "proved" and (.stacks[0].command | contains("if_include") | not)'
}

test_ranks_meant_for_two_nodes_do_not_pass_on_one() {
    printf 'elsewhere%d\n' 1 2 >hosts
    printf 'allocation mine\nhost-file MY_NODES\n' >site.conf
    MY_NODES=hosts native 99 --definitions site.conf $one
    says 'MY_NODES asks for 2 nodes'
}

test_lanes_of_ucx_are_recorded() {
    "$RMACHECK" transports --transport ucx >output || skip "needs UCX"
    says '^ucx: .* over (sysv|posix)/memory'
    rmacheck 0 transports --transport ucx+over-tcp
    says '^ucx.over-tcp: .* over tcp/lo'
}

test_allocated_windows_go_through_ucx() {
    "$RMACHECK" transports --transport ucx || skip "needs UCX"
    rmacheck 0 run --transport ucx --no-valgrind --out run c_put/allocate/lock/peer/int32
    holds '.results[0].path == "proved"'
}

test_shipped_entries_follow_what_carries_the_data() {
    "$RMACHECK" transports --transport ucx || skip "needs UCX"
    mkdir -p "site/$(family)"
    printf 'transport renamed\nlike ucx\n' >site/site.conf
    printf 'bug seen-on-ucx\nwhen call=put\noutcome hang\nreason injected\n' >"site/$(family)/ucx.expected"
    rmacheck 0 bugs --expected site --transport ucx --transport renamed --json
    holds '[.bugs[] | select(.transports == ["ucx"]) | .name] == ["seen-on-ucx"]' output
    holds '[.bugs[] | select(.transports == ["renamed"])] == []' output
}

# The stand-in for a device's counter is that of loopback, which moves when the ranks use TCP.
with_a_stand_in_device() {
    mkdir -p kernel devices/{busy0,idle0}/ports/1/counters
    mount -t sysfs none kernel
    ln -s "$PWD/kernel/class/net/lo/statistics/rx_bytes" devices/busy0/ports/1/counters/port_rcv_data
    echo 7 >devices/idle0/ports/1/counters/port_rcv_data
    printf 'transport fabric\nlike tcp\nshows rdma=yes\n' >site.conf
    export RMACHECK_RDMA_DEVICES=$PWD/devices
    rmacheck 0 transports --definitions site.conf --transport fabric
    says 'create.* proved'
    says 'busy0'
    never_says idle0
    # This counter moves at every reading, as with the traffic of another job.
    mkdir -p devices/other0/ports/1/counters
    while :; do echo "${EPOCHREALTIME/[.,]/}00" >count && mv count devices/other0/ports/1/counters/port_rcv_data; sleep 0.005; done &
    "$RMACHECK" transports --definitions site.conf --transport sm --transport fabric >output || true
    kill $!
    says 'busy0'
    says 'create.* proved'
    never_says other0
    rm -r devices/{busy0,other0}
    rmacheck 0 transports --definitions site.conf --transport fabric
    says 'create.* unproved'
}

test_counters_of_a_device_prove_it() {
    needs_root
    in_namespaces with_a_stand_in_device
}

test_probe_that_dies_is_said_to_have_died() {
    cat >dying.c <<-'EOF'
	#include <stdio.h>
	#include <stdlib.h>
	int PMPI_Win_create_dynamic(void)
	{
	    puts("a harmless query failed");
	    puts("[1.5] [node:7 :0] ib_md.c:293 UCX ERROR ibv_reg_mr: Bad address");
	    fflush(stdout);
	    abort();
	}
	EOF
    cc -shared -fPIC -o dying.so dying.c
    native 0 --env "LD_PRELOAD=$PWD/dying.so" $one
    says 'PROBE DIED after MPI_Init.*SIGABRT.*printed: UCX ERROR ibv_reg_mr: Bad address'
    holds '[.. | .library_hash? // empty] | . != [] and all(test("[1-9a-f]"))'
    rmacheck 0 judge run
    says 'PROBE DIED'
    native 0 $one
    never_says 'PROBE DIED'
}

# variant_with SETTING: defines the variant "mine" of sm.
variant_with() { printf 'variant mine\nwhen call=put\nenv %s\n' "$1" >site.conf; }

test_variant_runs_the_cases_that_it_bears_on() {
    variant_with MPIR_CVAR_CH4_RMA_MEM_EFFICIENT=1
    ! is_openmpi || variant_with OMPI_MCA_osc_rdma_locking_mode=on_demand
    native 0 --definitions site.conf --variant mine 'c_{put,get}/create/lock/peer/int32'
    holds '[.results[] | select(.transport == "sm+mine") | .id] == ["'$one'"]'
    holds '[.results[] | select(.transport == "sm")] | length == 2'
    native 2 --variant nonsense $one
}

# A library reports the hint no_locks as it was given, which c_window_info/reported does not expect.
test_quick_part_of_a_variant_gets_its_hints() {
    local case=c_window_info/reported/create
    printf 'variant mine\nhint no_locks=true\nquick test=c_window_info\nwhen call=put\n' >site.conf
    printf 'variant elsewhere\nquick test=c_window_info\nquick-with transport=tcp\n' >>site.conf
    printf 'variant slow\nwhen test=c_window_info\n' >>site.conf
    native 1 --definitions site.conf --variant quick $case $one
    # The case fails because its window reports the hint, or because the window refuses a lock.
    holds '[.results[] | select(.transport != "sm") | [.transport, .id, .verdict]] == [["sm+mine", "'$case'", "new"]]'
    holds '[.results[] | select(.transport == "sm") | .outcome] == ["pass", "pass"]'
}

test_setting_that_the_library_ignores_does_not_count() {
    local misspelt=MPIR_CVAR_NO_SUCH_THING=1
    ! is_openmpi || misspelt=OMPI_MCA_osc_rdma_no_such_thing=1
    variant_with $misspelt
    rmacheck 77 run --definitions site.conf --transport sm+mine --no-valgrind --out run $one
    says '^sm.mine: absent: the library does not know'
    holds '.results == []'
    native 1 --env $misspelt --strict $one
    says 'the library does not know'
}

test_setting_of_a_component_that_is_not_in_use_is_no_mistake() {
    is_openmpi || skip "needs Open MPI"
    native 0 --mca btl_tcp_if_include lo --strict $one
}

test_setting_that_the_site_overrides_is_not_taken() {
    is_openmpi || skip "needs Open MPI"
    mkdir etc
    echo 'osc_rdma_locking_mode = two_level' >etc/openmpi-mca-params-override.conf
    rmacheck 77 run --transport sm+on-demand --env "OPAL_SYSCONFDIR=$PWD/etc" --no-valgrind --out run $one
    says 'did not take osc_rdma_locking_mode=on_demand, and has two_level'
}

test_default_is_skipped_only_where_another_covers_it() {
    rmacheck 0 transports --names
    says '^default$'
    rmacheck 77 run --transport default --among-all --no-valgrind --out run $one
    says 'the same components as sm'
    rmacheck 0 run --transport default --no-valgrind --out run $one
    holds '.results[0].path == "proved" and (.stacks[0].command | test("--mca (pml|btl|osc) ") | not)'
}
