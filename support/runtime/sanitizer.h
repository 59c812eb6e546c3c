/* Whether a sanitizer's run-time library is in this process. It may have come with the compiler's
 * flags, with the MPI library or from LD_PRELOAD, so no macro tells. */
#ifndef RC_SANITIZER_H
#define RC_SANITIZER_H

#include <stddef.h>

void rc_symbol_of_asan(void) __asm__("__asan_init") __attribute__((weak));
void rc_symbol_of_lsan(void) __asm__("__lsan_do_leak_check") __attribute__((weak));

/* May be called only if there is a sanitizer. */
size_t rc_sanitizer_bytes_in_use(void) __asm__("__sanitizer_get_current_allocated_bytes")
    __attribute__((weak));

/* Its name, or NULL. AddressSanitizer has LeakSanitizer in it. */
static inline const char *rc_sanitizer(void)
{
    if (rc_symbol_of_asan)
        return "AddressSanitizer";
    return rc_symbol_of_lsan ? "LeakSanitizer" : NULL;
}

#endif
