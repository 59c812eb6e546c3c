# shellcheck shell=bash
# The files in contrib/mtt, with the real client if MTT_HOME names it.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

# The client splits a command at blanks, and adds "-np N PROGRAM".
test_commands_work_as_the_client_runs_them() {
    local -a command
    local line count=0
    while read -r line; do
        read -r -a command <<<"$line"
        exits 0 "$RMACHECK" "${command[@]:1}" --no-valgrind -np 2 "$build/onesided/c_fence_lock"
        iconv -f UTF-8 -t UTF-8 output >/dev/null
        count=$((count + 1))
    done < <(sed -n 's/^command = \(.* exec .*\)/\1/p' "$source_dir/contrib/mtt/exec.ini")
    [ $count -ge 2 ] || fail "the file should have several transports"
    never_says '^options' "$source_dir/contrib/mtt/exec.ini"
}

test_real_client_builds_and_runs_the_suite() {
    local ini
    [ -n "${MTT_HOME-}" ] || skip "set MTT_HOME to a checkout of MTT"
    make -s -C "$build" distdir distdir="$PWD/source"
    for ini in exec "$(family)"; do
        sed -e "s/^test_dir.*/&\ntest_list = c_fence_lock c_init_finalize c_errors/" \
            -e "s|\${ENV:HOME}\(.*\)|$PWD\1 c_fence_lock|" "$source_dir/contrib/mtt/$ini.ini" >suite.ini
        RMACHECK_SOURCE=$PWD/source MPICC=$(setting mpicc | grep -o '[^ ]*mpicc[^ ]*') MPIEXEC=$(setting mpiexec) \
            OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm_rsh_agent=false \
            exits 0 env -u RMACHECK_HOME /usr/bin/python3 "$MTT_HOME/pyclient/pymtt.py" --scratch-dir "$PWD/scratch-$ini" suite.ini
        cat "scratch-$ini/mtt-report.txt"
        [ "$(grep -Ec 'c_(fence_lock|init_finalize) .*PASSED' "scratch-$ini/mtt-report.txt")" -ge 4 ] || fail "too few passes"
        never_says 'FAILED' "scratch-$ini/mtt-report.txt"
        holds .complete "rmacheck-history/$ini/last-green/results.json"
    done
}
