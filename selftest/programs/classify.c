/* Uses the inference library, and loses its own 1.5 MB of input. */
#include <stdlib.h>

int inference_run(const float *input);

static int classify(void)
{
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the leak is the point */
    return inference_run(calloc(3 << 17, sizeof(float)));
}

int main(void)
{
    return classify();
}
