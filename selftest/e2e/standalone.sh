# shellcheck shell=bash
# Every program stands alone, as MTT and people run it.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

test_test_directories_hold_only_test_programs() {
    local program count=0
    while read -r program; do
        "$program" --list --level full >ids
        says "^${program##*/}" ids
        count=$((count + 1))
    done < <(find "$build/onesided" "$build/init_finalize" -type f -perm -u+x)
    [ $count -gt 50 ] || fail "only $count programs"
}

test_tap_on_any_number_of_ranks() {
    local ranks
    needs prove
    find_mpiexec
    for ranks in 1 3 4; do
        exits 0 "${mpiexec[@]}" -np $ranks "$build/onesided/c_fence_lock"
        cp output tap
        exits 0 prove --exec cat tap
    done
}

test_exit_statuses() {
    find_mpiexec
    exits 77 "${mpiexec[@]}" -np 1 "$build/onesided/c_lock_exclusion"
    exits 77 "${mpiexec[@]}" -np 2 "$build/onesided/c_errors"
    exits 2 "$build/onesided/c_put" --case nothing
    says 'no case matches nothing'
}

test_coverage_table_is_current() {
    library | grep -q 'ch4:ucx$' || skip "the table is made with one library"
    "$RMACHECK" list --coverage | grep -v -e c_libfabric -e '^| all' >table
    grep '^|' "$source_dir/docs/coverage.md" | grep -Fxf table | diff table -
}
