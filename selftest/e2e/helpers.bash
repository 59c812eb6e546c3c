# shellcheck shell=bash
# What every end-to-end test can use. A test runs under "set -eu", in an empty directory of its own.
: "${build:?}" "${source_dir:?}"

fail() {
    echo "failed: $*"
    exit 1
}

skip() {
    echo "$*"
    exit 77
}

needs() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "needs $program"
    done
}

# For a test that takes over 20 s, which CI has no time for.
is_slow() { [ -z "${SKIP_SLOW-}" ] || skip "slow; it runs without SKIP_SLOW"; }

needs_root() {
    if [ "$(id -u)" != 0 ] || ! unshare -n -m -u true; then
        skip "needs root, to make namespaces"
    fi
}

setting() { sed -n "s/^$1 //p" "$build/harness/rmacheck.conf"; }
library() { "$build/support/probe" --version; }
is_openmpi() { library | grep -q 'Open MPI'; }
family() { if is_openmpi; then echo openmpi; else echo mpich; fi; }
needs_open_mpi_4() { library | grep -q 'Open MPI v4\.1\.4' || skip "needs Open MPI 4.1.4"; }
needs_mpich() { library | grep -Eq "^MPICH Version:\s*$1\$" || skip "needs MPICH $1"; }

# exits STATUS COMMAND...: keeps what it prints in the file "output". "1|99" allows either.
exits() {
    local wanted=$1 status=0
    shift
    echo "\$ $*"
    "$@" >output 2>&1 || status=$?
    cat output
    [[ $status =~ ^($wanted)$ ]] || fail "the exit status should be $wanted, and is $status"
}

# rmacheck STATUS ARGUMENT...
rmacheck() { exits "$1" "$RMACHECK" "${@:2}"; }
# native STATUS ARGUMENT...: a run on two ranks over shared memory, into the directory "run".
native() { rmacheck "$1" run --transport sm -np 2 --out run --no-valgrind "${@:2}"; }
both_passes() { rmacheck "$1" run --transport sm -np 2 --out run "${@:2}"; }

says() { grep -aEq -e "$1" "${2:-output}" || fail "${2:-output} does not match: $1"; }
never_says() { ! grep -aEq -e "$1" "${2:-output}" || fail "${2:-output} matches: $1"; }
# holds FILTER [FILE]: the jq filter gives true.
holds() { [ "$(jq "$1" "${2:-run/results.json}")" = true ] || fail "not true of ${2:-run/results.json}: $1"; }
# as_transport NAME FILTER RUN_DIR: its results after the jq filter, as if they were of that transport.
as_transport() { jq "$2 | (.stacks[], .results[], .findings[]).transport = \"$1\"" "$3/results.json"; }
# Every file below the arguments, with its checksum.
contents() { find "$@" -type f -exec cksum {} + | sort; }

# Sets the array "fault" to the options that inject one.
inject() {
    # shellcheck disable=SC2034 # for the tests
    fault=(--env "LD_PRELOAD=$build/selftest/faults.so" --env "RMACHECK_FAULT=$1")
}

# The same for accidents, which selftest/faults/accidents.h explains.
inject_accidents() {
    # shellcheck disable=SC2034 # for the tests
    fault=(--env "LD_PRELOAD=$build/selftest/faults.so" --env "RMACHECK_ACCIDENTS=$1")
}

# entry LINE...: adds an entry to the site's file for sm.
entry() {
    mkdir -p "site/$(family)"
    printf '%s\n' "$@" 'reason injected' '' >>"site/$(family)/sm.expected"
}

# From here on, the harness finds its programs and shipped files in "home", where a test may
# replace them.
use_own_home() {
    local folder
    mkdir -p home/harness
    for folder in onesided init_finalize support; do
        mkdir "home/$folder"
        find "$build/$folder" -maxdepth 1 -type f -executable -exec ln -s -t "home/$folder" {} +
    done
    cp -R "$source_dir/expected" home/
    chmod -R u+w home/expected
    sed -e 's|^expected .*|expected expected|' -e "s|^sources .*|sources $source_dir|" \
        "$build/harness/rmacheck.conf" >home/harness/rmacheck.conf
    export RMACHECK_HOME=$PWD/home
}

# Sets the array "mpiexec" to the launcher alone, with what it needs to run here.
find_mpiexec() {
    read -r -a mpiexec <<<"$(setting mpiexec)"
    if is_openmpi; then
        mpiexec+=(--allow-run-as-root --oversubscribe --bind-to none)
        library | grep -q 'v5' || mpiexec+=(--mca plm isolated --mca pml ob1 --mca btl "self,vader" --mca osc "pt2pt,sm")
    fi
}

mpi_compile() {
    local -a mpicc
    read -r -a mpicc <<<"$(setting mpicc)"
    "${mpicc[@]}" -g "$@"
}

# eventually COMMAND...: waits up to a minute for it to succeed.
eventually() {
    local end=$((SECONDS + 60))
    until "$@"; do
        [ $SECONDS -lt $end ] || fail "never true: $*"
        sleep 0.05
    done
}

# The processes whose command line names a file in this test's directory.
own_processes() { pgrep -f -- "$PWD/" || true; }
no_own_processes() { [ -z "$(own_processes)" ]; }
# journal [RUN_DIR]: prints its journals, compressed or not.
journal() { gzip -cdf "${1:-run}"/*.journal*; }
has_results() { journal "$@" 2>/dev/null | grep -q '^{"result"'; }

# in_namespaces FUNCTION: calls it with mounts, host name and network of its own.
in_namespaces() {
    unshare -m -u -n bash -c "set -eu; ip link set lo up; $(declare -f); $1"
}
