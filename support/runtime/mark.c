#include "support/runtime/mark.h"

enum { DIGITS = 4 };

struct descent {
    size_t number;
    unsigned digits_left;
    void (*body)(void *context);
    void *context;
};

typedef void frame_function(struct descent *descent);
static frame_function *next_frame(struct descent *descent);

/* The store after each call rules out tail calls, and keeps the functions from being merged. */
static volatile int last_digit;

/* clang-format off */
#define EACH_DIGIT(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) \
                      X(8) X(9) X(a) X(b) X(c) X(d) X(e) X(f)
/* clang-format on */

/* External, so that the names survive in a stripped program. */
#define DEFINE_FRAME(digit)                                                 \
    frame_function rc_mark_##digit;                                         \
    __attribute__((noinline)) void rc_mark_##digit(struct descent *descent) \
    {                                                                       \
        next_frame(descent)(descent);                                       \
        last_digit = 0x##digit;                                             \
    }
EACH_DIGIT(DEFINE_FRAME)

static void call_body(struct descent *descent)
{
    descent->body(descent->context);
}

static frame_function *next_frame(struct descent *descent)
{
#define NAME_FRAME(digit) rc_mark_##digit,
    static frame_function *const frames[] = {EACH_DIGIT(NAME_FRAME)};

    if (descent->digits_left == 0)
        return call_body;
    return frames[(descent->number >> (4 * --descent->digits_left)) & 0xf];
}

static _Atomic size_t last_mark;

size_t rc_last_mark(void)
{
    return last_mark;
}

__attribute__((noinline)) void rc_mark(size_t number, void (*body)(void *context), void *context)
{
    struct descent descent = {number, DIGITS, body, context};

    last_mark = number;
    next_frame (&descent)(&descent);
    last_digit = -1;
}
