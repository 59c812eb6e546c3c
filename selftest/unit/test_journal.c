/* Reading a journal while other processes append to it. */
#include "selftest/unit/unit.h"

#include "harness/base/files.h"
#include "harness/store/journal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char start_of_group[] = "\n{\"begin\": 4}\n{\"case\":{\"id\":\"c/b\"}}\n{\"comm";

static int open_journal(void **state)
{
    static struct journal journal;

    journal = journal_open(
        format("%s/rmacheck-journal-%ld", or_else(getenv("TMPDIR"), "/tmp"), (long)getpid()));
    *state = &journal;
    return 0;
}

static int remove_journal(void **state)
{
    struct journal *journal = *state;

    journal_close(journal);
    return unlink(journal_file(journal->path));
}

static void commit_case(struct journal *journal, const char *id)
{
    journal_case(journal, &(struct test_case){.id = id});
    journal_commit(journal);
}

static void append(const struct journal *journal, const char *bytes)
{
    assert_int_equal(write(journal->descriptor, bytes, strlen(bytes)), strlen(bytes));
}

static void assert_catches_up_with(struct journal *journal, const char *expected_ids)
{
    struct run run = {0};
    struct strings ids = {0};

    journal_catch_up(journal, &run);
    FOR_EACH (file, &run.cases)
        PUSH(&ids, file->each.id);
    assert_string_equal(join(&ids, " "), expected_ids);
    free(ids.items);
    run_free(&run);
}

static void each_group_after_the_mark_is_read_once(void **state)
{
    commit_case(*state, "c/a");
    journal_mark_read(*state);
    commit_case(*state, "c/b");
    commit_case(*state, "c/c");
    assert_catches_up_with(*state, "c/b c/c");
    assert_catches_up_with(*state, "");
}

static void a_group_that_is_being_written_waits_for_its_commit(void **state)
{
    commit_case(*state, "c/a");
    append(*state, start_of_group);
    assert_catches_up_with(*state, "c/a");
    append(*state, "it\": true}\n");
    assert_catches_up_with(*state, "c/b");
}

static void a_group_that_was_cut_off_is_passed_over(void **state)
{
    append(*state, start_of_group);
    commit_case(*state, "c/c");
    assert_catches_up_with(*state, "c/c");
}

#define WITH_JOURNAL(test) cmocka_unit_test_setup_teardown(test, open_journal, remove_journal)

int run_journal_tests(void)
{
    const struct CMUnitTest journal_tests[] = {
        WITH_JOURNAL(each_group_after_the_mark_is_read_once),
        WITH_JOURNAL(a_group_that_is_being_written_waits_for_its_commit),
        WITH_JOURNAL(a_group_that_was_cut_off_is_passed_over),
    };

    return cmocka_run_group_tests(journal_tests, NULL, NULL);
}
