# shellcheck shell=bash
# accept records exactly what failed, and loses nothing.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

cases='c_fetch_and_op/shared/lock/peer/*/{int32,int64}'

test_accepted_run_is_green_and_entry_is_narrow() {
    local file
    file=site/$(family)/sm.expected
    mkdir -p "$(dirname "$file")"
    printf '# mine\r\ncase c_get/none\r\n  outcome hang\r\n  reason my own words' >"$file"
    cp "$file" before
    inject fetch-and-op-bxor-int64
    native 1 "${fault[@]}" "$cases"

    rmacheck 2 accept run --expected site
    says 'need --reason'
    cmp before "$file"
    rmacheck 0 accept run --expected site --reason 'a <bad> XOR'
    cmp -n "$(wc -c <before)" before "$file"
    says '^ +when .* op=bxor type=int64 ' "$file"
    never_says '\*' "$file"

    native 0 "${fault[@]}" --expected site "$cases"
    says 'known +1 wrong +a <bad> XOR'
    native 0 "${fault[@]}" --expected site -np 3 "$cases"
    native 1 "${fault[@]}" --expected site c_fetch_and_op/allocate/lock/peer/bxor/int64
    native 0 --expected site "$cases"
    says 'fixed +1 '
    native 1 --expected site --strict "$cases"
}

test_entry_for_another_version_only_lends_its_reason() {
    mkdir -p "site/$(family)"
    printf 'case c_fetch_and_op/*\noutcome wrong\nversions 0.9\nreason old news\n' >"site/$(family)/sm.expected"
    inject fetch-and-op-bxor-int64
    native 1 "${fault[@]}" --expected site "$cases"
    says 'known on 0.9: old news'
}

test_two_accepts_at_once_add_the_entry_once() {
    inject fetch-and-op-bxor-int64
    native 1 "${fault[@]}" "$cases"
    "$RMACHECK" accept run --expected site --reason one &
    "$RMACHECK" accept run --expected site --reason two
    wait $!
    [ "$(grep -c ^bug site/*/sm.expected)" = 1 ] || fail "there should be one entry"
}

# The new block belongs to a library that has known leaks already.
test_one_new_block_stands_out_from_an_exact_baseline() {
    is_slow
    both_passes 0 c_init_finalize/empty
    rmacheck 0 accept run --expected site --only leaks
    both_passes 0 --expected site c_init_finalize/empty
    mkdir preload
    cc -g -shared -fPIC -o preload/libhwloc.so.99 "$source_dir/selftest/programs/verbs_driver.c"
    both_passes 1 --expected site --env "LD_PRELOAD=$PWD/preload/libhwloc.so.99" c_init_finalize/empty
    holds '[.findings[] | select(.verdict == "new") | [.bytes, .blocks]] == [[24, 1]]'
}

test_known_and_sampled_cases_add_no_entry() {
    mkdir -p "site/$(family)"
    printf 'case c_accumulate/*/self/*\noutcome crash\nreason injected\n' >"site/$(family)/sm.expected"
    inject self-accumulate-segv
    native 0 "${fault[@]}" --expected site 'c_accumulate/*/self/sum/int32'
    holds '[.results[] | select(.outcome == "crash")] | length == 2'
    holds 'any(.results[]; .outcome == "not-run")'
    cp site/*/sm.expected before
    rmacheck 0 accept run --expected site --reason more
    cmp before site/*/sm.expected
}
