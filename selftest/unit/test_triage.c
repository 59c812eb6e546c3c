/* Shapes of frames that the end-to-end tests' own programs do not give. */
#include "harness/memory/triage.h"
#include "selftest/unit/unit.h"

#include <string.h>

#define LOST                                                                                       \
    "==7== 40 (16 direct, 24 indirect) bytes in 1 blocks are definitely lost in loss record 1 of " \
    "1\n"
#define MALLOC "==7==    at 0x48407B4: malloc (vg_replace_malloc.c:381)\n"

static struct finding finding_of(const char *log)
{
    struct triage triage = {0};
    FILE *file = tmpfile();

    fputs(log, file);
    rewind(file);
    triage_read(&triage, file);
    fclose(file);
    assert_int_equal(triage.findings.count, 1);

    const struct finding finding = *AT_PLACE(&triage.findings, 1);

    triage_free(&triage);
    return finding;
}

static void owner_lies_past_allocators_and_wrappers(void **state)
{
    const struct finding finding = finding_of(
        LOST MALLOC "==7==    by 0x49000A0: strdup (strdup.c:42)\n"
                    "==7==    by 0x5000000: ucs_config_parser_init (in /usr/lib/libucs.so.0.0.0)\n"
                    "==7==    by 0x6000000: PMPI_Init (in /usr/lib/libmpi.so.40)\n");

    (void)state;
    assert_string_equal(finding.owner, "ucx");
    assert_int_equal(finding.phase, PHASE_INIT);
    assert_int_equal(finding.bytes, 16);
}

static void cxx_names_lose_their_parameters(void **state)
{
    const struct finding finding = finding_of(
        LOST "==7== at 0x4840F2F: operator new(unsigned long) (vg_replace_malloc.c:422)\n"
             "==7== by 0x5000000: ns::Table&lt;int, char&gt;::grow(int (*)(void)) (in "
             "/opt/libtable-2.1.so)\n");

    (void)state;
    assert_string_equal(finding.owner, "libtable");
    assert_string_equal(finding.frames, "ns::Table::grow");
    assert_int_equal(finding.nature, NATURE_UNKNOWN);
}

static void nameless_frames_go_to_the_library_that_called_them(void **state)
{
    const struct finding finding = finding_of(
        LOST MALLOC "==7==    by 0x9000000: ???\n"
                    "==7==    by 0x5000000: hwloc_topology_load (in /usr/lib/libhwloc.so.15)\n");

    (void)state;
    assert_string_equal(finding.owner, "hwloc");
    assert_string_equal(finding.part, "unloaded plug-in");
}

static void only_a_nameless_allocating_frame_means_stripped(void **state)
{
    (void)state;
    assert_true(finding_of(LOST MALLOC "==7== by 0x5000000: ??? (in /l/libucp.so)\n"
                                       "==7== by 0x5000100: api (in /l/libucp.so)\n")
                    .stripped);
    assert_false(finding_of(LOST MALLOC "==7== by 0x5000100: api (in /l/libucp.so)\n"
                                        "==7== by 0x6000000: ??? (in /l/libmpi.so)\n")
                     .stripped);
}

#define GROWTH_CHECK                                                              \
    "<clientmsg><text>rmacheck: growth over 9 cycles</text></clientmsg>"          \
    "<error><kind>Leak_DefinitelyLost</kind><xwhat><leakedbytes>72</leakedbytes>" \
    "<leakedblocks>9</leakedblocks></xwhat><stack><frame><ip>0x1</ip>"            \
    "<fn>rc_growth_span</fn><obj>/a.so</obj></frame></stack></error>"

static void span_counts_once_though_later_checks_list_it_again(void **state)
{
    (void)state;
    assert_int_equal(
        finding_of("<valgrindoutput>" GROWTH_CHECK GROWTH_CHECK "</valgrindoutput>").bytes, 72);
}

int run_triage_tests(void)
{
    const struct CMUnitTest triage[] = {
        cmocka_unit_test(owner_lies_past_allocators_and_wrappers),
        cmocka_unit_test(cxx_names_lose_their_parameters),
        cmocka_unit_test(nameless_frames_go_to_the_library_that_called_them),
        cmocka_unit_test(only_a_nameless_allocating_frame_means_stripped),
        cmocka_unit_test(span_counts_once_though_later_checks_list_it_again),
    };

    return cmocka_run_group_tests(triage, NULL, NULL);
}
