#include "selftest/unit/unit.h"

const struct stack sample_stack = {.transport = "tcp",
                                   .state = "usable",
                                   .mpi = "mpich",
                                   .version = "5.0.2",
                                   .arch = "x86_64",
                                   .np = 2,
                                   .nodes = 1,
                                   .carriers = {{.facts = "osc=rdma"}, {.facts = "osc=sm"}}};

struct judge judge_from(const char *expected_text)
{
    struct entries entries = {0};

    expected_parse(&entries, "sample", expected_text, false);
    return judge_for(&entries, &sample_stack);
}

size_t draw(uint64_t *state, size_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 33) % limit;
}

int main(void)
{
    /* The parsers first, because their tests fork, which is slow with a large heap. */
    int failures = run_parser_tests();

    failures += run_text_tests() + run_judge_tests() + run_accept_tests() + run_triage_tests();
    return failures != 0;
}
