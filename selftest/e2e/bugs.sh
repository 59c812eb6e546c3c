# shellcheck shell=bash
# Known bugs by name, and the verdict for an application's author.
# shellcheck source=selftest/e2e/helpers.bash
. "${source_dir:?}/selftest/e2e/helpers.bash"

xor='call=fetch_and_op op=bxor type=int64 flavour=shared sync=lock target=peer'

know_the_xor_bug() {
    inject fetch-and-op-bxor-int64
    entry 'bug wide-xor' "when $xor" 'outcome wrong' 'avoid Use 32 bits.' 'whose compiler'
}

test_bugs_are_listed_with_their_way_around() {
    know_the_xor_bug
    rmacheck 0 bugs --transport sm --expected site
    says 'known bugs, of which [1-9][0-9]* can give wrong data silently'
    says '^wide-xor: wrong; on sm'
    says 'workaround: Use 32 bits'
    rmacheck 0 bugs --transport sm --expected site --json wide-xor
    holds '.bugs | map([.name, .whose, .silent, .transports]) == [["wide-xor", "compiler", true, ["sm"]]]' output
    rmacheck 2 bugs no-such-bug
}

test_growing_descriptors_are_a_leak_and_not_wrong_data() {
    local id=c_growth/window/shared
    inject shared-window-leaks-descriptor
    entry 'bug open-files' 'when repeats=window flavour=shared' 'outcome wrong' 'check descriptors'
    native 0 --expected site "${fault[@]}" $id
    says '1 known bug; none gives wrong data silently'
    rmacheck 0 bugs --transport sm --expected site open-files
    says '^open-files: leak; on sm'
}

test_bug_with_several_entries_is_described_by_all() {
    entry 'bug two-faced' 'when call=put' 'outcome hang'
    entry 'bug two-faced' 'when call=get' 'outcome wrong' 'avoid Do not get.'
    rmacheck 0 bugs --transport sm --expected site two-faced
    says '1 known bug, of which 1 can give wrong data silently'
    says '^two-faced: wrong, hang; on sm'
    says 'when: call=put; or call=get'
    says 'workaround: Do not get'
}

test_summary_gives_wrong_data_the_reason_of_its_own_entry() {
    inject_accidents segv:get,nothing:put
    entry 'bug two-faced' 'when call=get' 'outcome crash' 'reason A get crashes.'
    entry 'bug two-faced' 'when call=put' 'outcome wrong' 'reason A put is lost.'
    native 0 --expected site "${fault[@]}" 'c_{get,put}/create/lock/peer/int32'
    says '2 wrong +A put is lost'
}

test_table_of_current_bugs_is_current() {
    "$RMACHECK" bugs --table >table
    sed -n '/^## /,$p' "$source_dir/docs/current-bugs.md" | diff - <(sed 1d table)
}

test_bug_by_name_tests_a_fix() {
    know_the_xor_bug
    native 0 "${fault[@]}" --expected site --bug wide-xor
    says '1 gives wrong data silently: wide-xor'
    says '^sm: wide-xor: still there'
    native 0 --expected site --bug wide-xor
    says '^sm: wide-xor: gone; .* can go'
}

test_traits_end_in_a_verdict() {
    local where='test=c_fetch_and_op op=bxor|sum type=int64 flavour=shared sync=lock target=peer'
    know_the_xor_bug
    native 1 "${fault[@]}" --expected site --no-expected --where "$where"
    says '^sm: NOT SAFE for '
    says 'not safe with op=bxor .*wrong data'
    says 'workaround: Use 32 bits'
    says 'safe with op=sum'
    native 0 --no-expected --where "$where"
    says '^sm: safe for '
}

test_bisecting_blames_only_a_failure() {
    local case=c_fetch_and_op/shared/lock/peer/bxor/int64
    know_the_xor_bug
    native 0 --bisect "$case"
    native 1 --bisect "${fault[@]}" --expected site "$case"
    inject_accidents abort:init
    native 125 --bisect "${fault[@]}" "$case"
}

test_diff_lists_a_harmless_setting_and_is_content() {
    native 0 c_put/create/lock/peer/int32
    mv run monday
    native 0 --env HARMLESS=1 c_put/create/lock/peer/int32
    rmacheck 0 diff monday run
    says 'now set: HARMLESS=1'
}

test_list_takes_the_name_of_a_bug() {
    entry 'bug made-up' 'when call=fetch_and_op op=bxor type=int64' 'outcome wrong'
    rmacheck 0 list --expected site --bug made-up
    says '^c_fetch_and_op/create/lock/peer/bxor/int64$'
    never_says '^c_put|/sum/'
}
