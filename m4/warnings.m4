dnl RC_WARNING_FLAGS(VARIABLE, COMPILER): the strict warnings that this compiler knows.
AC_DEFUN([RC_WARNING_FLAGS], [
rc_saved_cc=$CC
rc_saved_cflags=$CFLAGS
CC=$2
$1=
for rc_flag in -std=c11 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
    -Wmissing-prototypes -Wcast-qual -Wwrite-strings -Wformat=2 -Wundef -Wvla; do
    CFLAGS="$rc_saved_cflags -Werror $rc_flag"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int main(void) { return 0; }]])], [$1="$$1 $rc_flag"])
done
CC=$rc_saved_cc
CFLAGS=$rc_saved_cflags
AS_IF([test "$enable_werror" = yes], [$1="$$1 -Werror"])
AC_SUBST([$1])
])

dnl MPICC may wrap another compiler than CC. Warnings are errors only with --enable-werror.
AC_DEFUN([RC_WARNINGS], [
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
RC_WARNING_FLAGS([WARNING_CFLAGS], [$rc_saved_cc])
RC_WARNING_FLAGS([MPI_WARNING_CFLAGS], ["$MPICC_ENV $MPICC"])
])
