# shellcheck shell=bash
# The vocabulary of traits, and choosing cases by it.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

test_the_manual_has_the_current_vocabulary() {
    "$RMACHECK" list --vocabulary >vocabulary
    sed -n '/^### The case$/,$p' "$source_dir/docs/traits.md" | diff - vocabulary
}

# The file has each word but numbers that a case of release 0.2.0 had, for each test. Users' entries,
# and those that "accept" wrote, are made of these.
test_each_test_keeps_the_words_that_it_had() {
    "$RMACHECK" list --level full --traits |
        awk '{ for (i = 3; i <= NF; i++) if (!seen[$2, $i]++) print $2, $i }' | LC_ALL=C sort >words
    gzip -cd "$source_dir/selftest/stored/trait-words.txt.gz" | LC_ALL=C comm -23 - words >lost
    [ ! -s lost ] || fail "these are gone: $(head lost)"
}

test_where_takes_a_private_axis_but_does_not_offer_it() {
    is_slow
    rmacheck 0 list --where 'amount=few side=origin target_layout!=*' c_layouts/put/create
    says '^c_layouts/put/create/lock_all/origin/vector/few$'
    rmacheck 0 list --where 'target=vector origin=dup' c_layouts
    rmacheck 2 list --where 'flavur=1'
    says 'did you mean flavour\?'
    says 'the traits are: .* flavour '
    never_says ' (amount|side) '
    rmacheck 2 list --where 'target!=pear'
    says 'did you mean peer\?'
    says 'the values are: peer self all$'
    rmacheck 2 list --where 'width=wide'
    says 'it takes a number'
    rmacheck 2 list --where 'crosses=yes'
    says 'depends on the library and transport'
}

# lists_only PATTERN: each case of the bug "made-up" has a line that matches.
lists_only() {
    "$RMACHECK" list --traits --expected site --bug made-up >cases
    ! grep -Ev -m 3 -e "$1" cases || fail "those cases cannot trigger it"
}

test_a_bug_is_not_widened_by_a_trait_that_no_case_of_the_level_has() {
    entry 'bug made-up' 'when call=put type=int64' 'when sync=lock made=2..' 'outcome wrong'
    lists_only 'call=put .*type=int64|type=int64 .*call=put'
}

test_a_bug_is_not_widened_by_lines_that_name_no_trait() {
    entry 'bug made-up' 'when op=bxor osc=rdma' 'when osc=ucx site-fact=1' 'outcome wrong'
    entry 'bug made-up' 'kind invalid-read' 'owner ucx'
    lists_only 'op=bxor'
}

test_a_bug_is_not_widened_by_lines_for_other_runs_or_by_excepted_cases() {
    entry 'bug made-up' 'when op=bxor' 'when flavour=create np=1' 'when op=sum nodes=many' \
        'except c_fetch_and_op/*' 'outcome wrong'
    lists_only 'op=bxor'
    never_says '^c_fetch_and_op/' cases
    rmacheck 0 list --expected site --bug made-up c_put
    says '^c_put/create/'
}

test_a_bug_without_a_trigger_can_show_in_any_case() {
    entry 'bug made-up' 'kind invalid-read' 'owner ucx'
    rmacheck 0 list --expected site --bug made-up c_put
    says '^c_put/create/lock/peer/int32$'
}

test_sticky_nocheck_has_only_cases_with_that_assert() {
    mkdir -p "site/$(family)"
    sed -n '/^bug sticky-nocheck$/,/^$/{s/sticky-nocheck/made-up/;p}' \
        "$source_dir/expected/mpich/common.expected" >"site/$(family)/sm.expected"
    lists_only nocheck
}
