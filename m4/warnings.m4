dnl Strict warnings that the compiler knows. They are errors only with --enable-werror.
AC_DEFUN([RC_WARNINGS], [
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
rc_saved_cflags=$CFLAGS
WARNING_CFLAGS=
for rc_flag in -std=c11 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
    -Wmissing-prototypes -Wcast-qual -Wwrite-strings -Wformat=2 -Wundef -Wvla; do
    CFLAGS="$rc_saved_cflags -Werror $rc_flag"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int main(void) { return 0; }]])],
                      [WARNING_CFLAGS="$WARNING_CFLAGS $rc_flag"])
done
CFLAGS=$rc_saved_cflags
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])
])
