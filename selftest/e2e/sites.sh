# shellcheck shell=bash
# Libraries, wrappers and settings as other sites have them.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

one=c_put/create/lock/peer/int32

# avx512_in CALL: as in a library that was built for the host's own CPU.
avx512_in() {
    [ "$(uname -m)" = x86_64 ] || skip "needs x86-64"
    inject_accidents "avx512:$1:valgrind"
    both_passes 99 "${fault[@]}" $one
    says 'NOT TRUSTED: .*Valgrind does not know an instruction.*AVX-512.*--no-valgrind'
    never_says '^NEW|SIGILL|--resume'
    holds '.results[0].outcome == "pass"'
}

test_avx512_in_mpi_init_is_valgrinds_limit() {
    avx512_in init
}

test_avx512_before_main_is_valgrinds_limit() {
    avx512_in load
}

test_ucx_may_replace_malloc() {
    # With this setting, Debian's UCX 1.13 hangs in the MPI_Init of any program.
    needs_mpich 5.0.2
    local -a options=(--transport ucx --env UCX_MEM_MMAP_HOOK_MODE=reloc)
    mkdir -p devices/idle0/ports/1/counters
    echo 7 >devices/idle0/ports/1/counters/port_rcv_data
    RMACHECK_RDMA_DEVICES=$PWD/devices rmacheck 0 run "${options[@]}" --no-valgrind --out run 'c_put/*/lock/peer/int32'
    never_says 'PROBE DIED'
    holds '.results[0] | .path == "proved" and .outcome == "pass"'
    find_mpiexec
    echo '# a file that c_fuzz reads and frees' >input
    UCX_MEM_MMAP_HOOK_MODE=reloc exits 0 "${mpiexec[@]}" -n 2 "$build/onesided/c_fuzz" --input input --case c_fuzz/1
}

test_ucx_keeps_its_hooks_wherever_it_may_carry_data() {
    [ ! -d /sys/class/infiniband ] || skip "needs a machine without an RDMA device"
    needs_mpich '5\..*'
    rmacheck 0 run --transport ofi-tcp,ucx,sm --no-valgrind --out run c_put/create/lock/peer/int32
    says UCX_MEM_EVENTS=n run/logs/ofi-tcp/001-native/output.log
    never_says UCX_MEM_EVENTS run/logs/ofi-tcp/probe/output.log
    never_says UCX_MEM_EVENTS run/logs/ucx/001-native/output.log
    never_says UCX_MEM_EVENTS run/logs/sm/001-native/output.log
    rmacheck 0 run --transport ofi-tcp --env UCX_MEM_EVENTS=y --no-valgrind --out run c_put/create/lock/peer/int32
    never_says UCX_MEM_EVENTS=n run/logs/ofi-tcp/001-native/output.log
}

test_tcp_is_left_out_only_where_it_is_ofi_tcp() {
    ! is_openmpi || skip "needs MPICH"
    local -a options=(--transport tcp --no-valgrind --out run "$one")
    library | grep -q 'Device:.*ch4:ofi' || rmacheck 0 run --among-all "${options[@]}"
    library | grep -q 'Device:.*ofi' || return 0
    export MPIR_CVAR_CH4_NETMOD=ofi
    rmacheck 77 run --among-all "${options[@]}"
    says 'the same components as ofi-tcp'
    rmacheck 0 run "${options[@]}"
    holds '.results[0].transport == "tcp"'
}

test_valgrind_logs_of_other_hosts_go_with_their_run() {
    native 0 $one
    mkdir run/logs/sm/007-valgrind
    touch run/logs/sm/007-valgrind/valgrind.node1.example.org.4711.xml
    native 0 $one
    [ ! -e run/logs/sm/007-valgrind ] || fail "the earlier run's log is among those of the new one"
}

# program NAME LINE: a script in bin/.
program() {
    mkdir -p bin
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

test_configure_finds_ftn_beside_cc_and_srun_behind_a_stub() {
    [ -n "$(setting mpifc)" ] || skip "needs Fortran"
    program cc "exec $(setting mpicc) \"\$@\""
    program ftn "exec $(setting mpifc | sed 's| support/.*||') \"\$@\""
    program mpiexec 'echo "use srun to launch your MPI executables."; exit 2'
    program srun 'exit 0'
    PATH=$PWD/bin:$PATH exits 0 "$source_dir/configure" --quiet CC="$(command -v gcc)" MPICC=cc
    says "Fortran +$PWD/bin/ftn, with mpi"
    says "launcher +$PWD/bin/srun"
}

test_standard_abi_passes_the_smoke_level() {
    local wrapper
    wrapper=$(dirname "$(setting mpiexec)")/mpicc_abi
    [ -x "$wrapper" ] || skip "needs a library with the standard ABI"
    is_slow
    exits 0 "$source_dir/configure" --quiet --enable-werror MPICC="$wrapper" CFLAGS='-O0 -g'
    make -s -j2 selftest-programs >/dev/null
    ldd onesided/c_fortran >libraries
    says libmpi_abi libraries
    never_says 'libmpi(fort)?\.so' libraries
    RMACHECK_HOME=$PWD native 0 --level smoke
    RMACHECK_HOME=$PWD native 0 c_dlopen c_window_attributes
    holds 'all(.results[] | select(.id | test("c_dlopen|handle")); .outcome == "pass")'
}

# under_reframe STATUS TRANSPORT [OPTION...]
under_reframe() {
    HOME=$PWD PYTHONDONTWRITEBYTECODE=1 exits "$1" reframe --nocolor -c "$source_dir/contrib/reframe/rmacheck.py" -r \
        -S executable="$RMACHECK" -S transport="$2" -S options="$(IFS=, && echo "${*:3},$one")"
}

test_reframe_passes_fails_and_skips_as_rmacheck_does() {
    needs reframe
    mkdir kept && export RFM_OUTPUT_DIR=$PWD/kept
    under_reframe 0 sm --no-valgrind
    says 'Ran 1/1 .*0 failure.* 0 skipped'
    holds '.results[0].outcome == "pass"' kept/*/*/*/RmaCheck/run/results.json
    inject_accidents segv:put
    under_reframe 1 sm --no-valgrind "${fault[@]}"
    says 'rmacheck exited with 1'
    [ -e /dev/cxi0 ] || { under_reframe 0 cxi --no-valgrind && says '1 skipped'; }
}
