/* Shapes of frames that the end-to-end tests' own programs do not give. */
#include "harness/memory/triage.h"
#include "selftest/unit/unit.h"

#include <string.h>

#define LOST                                                                                       \
    "==7== 40 (16 direct, 24 indirect) bytes in 1 blocks are definitely lost in loss record 1 of " \
    "1\n"
#define MALLOC "==7==    at 0x48407B4: malloc (vg_replace_malloc.c:381)\n"

static struct finding finding_for(const struct user_program *user, const char *log)
{
    struct triage triage = {.user = user};
    FILE *file = tmpfile();

    fputs(log, file);
    rewind(file);
    triage_read(&triage, file);
    fclose(file);
    assert_int_equal(triage.findings.count, 1);

    const struct finding finding = *AT_POSITION(&triage.findings, 1);

    triage_free(&triage);
    return finding;
}

static struct finding finding_of(const char *log)
{
    return finding_for(NULL, log);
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
    assert_int_equal(finding.growth_class, GROWTH_UNKNOWN);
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

#define IN_LIBRARY(error, block, maker)                           \
    "==7== Invalid " error "\n"                                   \
    "==7== at 0x5000000: opal_copy (in /l/libopen-pal.so.40)\n"   \
    "==7== by 0x6000000: PMPI_Win_flush (in /l/libmpi.so.40)\n"   \
    "==7== by 0x109000: main (a.c:9)\n"                           \
    "==7== Address 0x4a00000 is 0 bytes " block "\n" MALLOC maker \
    "==7== by 0x109000: main (a.c:5)\n"
#define BY_LIBRARY "==7== by 0x6000100: ompi_request_new (in /l/libmpi.so.40)\n"
#define BY_ALLOC_MEM BY_LIBRARY "==7== by 0x6000200: PMPI_Alloc_mem (in /l/libmpi.so.40)\n"
#define FREED "inside a block of size 8 free'd"
#define OVERRUN "after a block of size 8 alloc'd"

static void misused_block_is_the_fault_of_whoever_held_it(void **state)
{
    const struct user_program pasted = {0};
    const struct user_program checked = {.accesses_checked = true};

    (void)state;
    assert_string_equal(finding_for(&checked, IN_LIBRARY("write", FREED, "")).owner, "program");
    assert_string_equal(finding_for(&pasted, IN_LIBRARY("read", OVERRUN, BY_ALLOC_MEM)).owner,
                        "program");
    assert_string_equal(finding_for(&pasted, IN_LIBRARY("read", FREED, BY_LIBRARY)).owner,
                        "openmpi");
    assert_string_equal(finding_for(&checked, IN_LIBRARY("read", OVERRUN, "")).owner, "openmpi");
    assert_string_equal(finding_of(IN_LIBRARY("write", FREED, "")).owner, "openmpi");
}

static void datatype_that_the_program_freed_is_the_librarys_leak(void **state)
{
    static const char log[] = LOST MALLOC "==7== by 0x6000000: PMPI_Type_vector (in /l/libmpi.so)\n"
                                          "==7== by 0x109000: main (a.c:9)\n";

    (void)state;
    assert_string_equal(finding_for(&(struct user_program){0}, log).owner, "program");
    assert_string_equal(finding_for(&(struct user_program){.objects_counted = true}, log).owner,
                        "mpi");
}

#define SETUP "==7== by 0x5000000: mca_base_framework_open (in /l/libopen-pal.so.40)\n"

static void librarys_own_start_up_tells_only_in_a_cut_stack(void **state)
{
    (void)state;
    assert_int_equal(finding_of(LOST MALLOC SETUP).phase, PHASE_INIT);
    assert_int_equal(finding_of(LOST MALLOC SETUP "==7== by 0x109000: main (a.c:9)\n").phase,
                     PHASE_RUN);
}

static void error_of_a_kind_yet_to_come_is_read(void **state)
{
    const struct finding finding = finding_of(
        "==7== Thread 2:\n==7== Something new is wrong\n==7== at 0x109000: main (a.c:9)\n");

    (void)state;
    assert_string_equal(finding.message, "Something new is wrong");
}

static void later_leak_check_does_not_add_to_an_earlier_one(void **state)
{
    (void)state;
    assert_int_equal(
        finding_of("==7== 8 bytes in 1 blocks are definitely lost\n" MALLOC "==7== LEAK SUMMARY:\n"
                   "==7== 1,024 (+1,016) bytes in 2 (+1) blocks are definitely lost\n" MALLOC)
            .bytes,
        1024);
}

static void open_mpis_inner_library_is_open_mpis(void **state)
{
    (void)state;
    assert_string_equal(
        finding_of(LOST MALLOC "==7== by 0x5000000: ??? (in /l/libopen_mpi.so.0.0.0)\n").owner,
        "openmpi");
}

#define UNLISTED "==7== by 0x5000000: udpx_ep_close (in /l/libmpi.so.12)\n"
#define FINALIZE "==7== by 0x5000200: MPID_Finalize (in /l/libmpi.so.12)\n"

static void provider_that_is_linked_into_mpi_is_libfabrics(void **state)
{
    (void)state;
    assert_string_equal(
        finding_of(LOST MALLOC UNLISTED "==7== by 0x5000100: fi_close (fabric.h:632)\n" FINALIZE)
            .owner,
        "libfabric");
    assert_string_equal(finding_of(LOST MALLOC UNLISTED FINALIZE).owner, "mpi");
}

#define UCM_MALLOC "==7== by 0x5000000: ucm_malloc_impl (in /l/libucm.so.0)\n"

static void block_from_another_librarys_allocator_is_the_callers(void **state)
{
    const struct finding own =
        finding_of(LOST MALLOC UCM_MALLOC "==7== by 0x6000000: ucp_init (in /l/libucp.so.0)\n");

    (void)state;
    assert_string_equal(
        finding_of(LOST MALLOC UCM_MALLOC "==7== by 0x6000000: PMIx_Get (in /l/libpmix.so.2)\n")
            .owner,
        "pmix");
    assert_string_equal(own.frames, "ucm_malloc_impl ucp_init");
}

static void sanitizers_frames_of_cxx_and_of_clang_are_read(void **state)
{
    const struct finding finding = finding_of(
        "Direct leak of 8 byte(s) in 1 object(s) allocated from:\n"
        " #0 0x7f0000001000 in operator new(unsigned long) ../asan/asan_new_delete.cpp:95\n"
        " #1 0x7f1000001000 in ns::grow(int, char) (/my libs/libtable.so+0x12) (BuildId: ab)\n"
        " #2 0x7f2000001000  (<unknown module>)\n"
        " #3 0x560000001000 in main /my sources/a.cc:9:3\n"
        " #4 0x7f3000001000 in __libc_start_main ../csu/libc-start.c:360\n");

    (void)state;
    assert_string_equal(finding.owner, "libtable");
    assert_string_equal(finding.backtrace,
                        "operator new(unsigned long) (asan_new_delete.cpp:95)\n"
                        "ns::grow(int, char) (in libtable.so)\n???\nmain (a.cc:9)\n");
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
        cmocka_unit_test(misused_block_is_the_fault_of_whoever_held_it),
        cmocka_unit_test(datatype_that_the_program_freed_is_the_librarys_leak),
        cmocka_unit_test(librarys_own_start_up_tells_only_in_a_cut_stack),
        cmocka_unit_test(error_of_a_kind_yet_to_come_is_read),
        cmocka_unit_test(later_leak_check_does_not_add_to_an_earlier_one),
        cmocka_unit_test(open_mpis_inner_library_is_open_mpis),
        cmocka_unit_test(provider_that_is_linked_into_mpi_is_libfabrics),
        cmocka_unit_test(block_from_another_librarys_allocator_is_the_callers),
        cmocka_unit_test(sanitizers_frames_of_cxx_and_of_clang_are_read),
        cmocka_unit_test(span_counts_once_though_later_checks_list_it_again),
    };

    return cmocka_run_group_tests(triage, NULL, NULL);
}
