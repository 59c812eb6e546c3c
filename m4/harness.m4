dnl RC_TRY_LIBRARY(HEADER, CALL, LIBRARY, IF-FOUND, IF-NOT)
AC_DEFUN([RC_TRY_LIBRARY], [
AC_MSG_CHECKING([for $3])
LIBS="-l$3 $rc_plain_libs"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <$1>]], [[$2;]])], [AC_MSG_RESULT([yes]); $4], [AC_MSG_RESULT([no]); $5])
])

dnl The harness's libraries may come from any prefix, and stay off the test programs' search paths.
AC_DEFUN([RC_HARNESS_LIBRARIES], [
AC_ARG_WITH([deps], [AS_HELP_STRING([--with-deps=PREFIX], [where expat, jansson, zlib and cmocka are installed])])
AC_ARG_ENABLE([static-harness], [AS_HELP_STRING([--enable-static-harness], [link rmacheck statically])])
HARNESS_CPPFLAGS=
DEPS_LDFLAGS=
AS_CASE([$with_deps], [""|yes|no], [], [
    HARNESS_CPPFLAGS="-isystem $with_deps/include"
    for rc_directory in "$with_deps/lib" "$with_deps/lib64"; do
        test -d "$rc_directory" && DEPS_LDFLAGS="$DEPS_LDFLAGS -L$rc_directory -Wl,-rpath,$rc_directory"
    done])
HARNESS_LDFLAGS=$DEPS_LDFLAGS
AS_IF([test "$enable_static_harness" = yes], [HARNESS_LDFLAGS="$HARNESS_LDFLAGS -static"])

rc_plain_cppflags=$CPPFLAGS
rc_plain_libs=$LIBS
CPPFLAGS="$CPPFLAGS $HARNESS_CPPFLAGS"
LDFLAGS="$rc_plain_ldflags $HARNESS_LDFLAGS"
rc_missing=
RC_TRY_LIBRARY([expat.h], [XML_ParserCreate(0)], [expat], [:], [rc_missing="$rc_missing expat"])
RC_TRY_LIBRARY([jansson.h], [json_object()], [jansson], [:], [rc_missing="$rc_missing jansson"])
RC_TRY_LIBRARY([zlib.h], [gzopen("", "r")], [z], [:], [rc_missing="$rc_missing zlib"])
LDFLAGS="$rc_plain_ldflags $DEPS_LDFLAGS"
RC_TRY_LIBRARY([cmocka.h], [assert_true(1)], [cmocka], [rc_cmocka=yes], [rc_cmocka="no: needs cmocka"])
CPPFLAGS=$rc_plain_cppflags
LDFLAGS=$rc_plain_ldflags
LIBS=$rc_plain_libs

AS_IF([test -z "$rc_missing"], [rc_harness=yes], [
    rc_harness="NO, for lack of:$rc_missing. The test programs still build and run alone, but make check cannot.
                    Install libexpat1-dev, libjansson-dev and zlib1g-dev, or without root:
                    micromamba create -p DIR -c conda-forge expat jansson zlib; configure --with-deps=DIR"])
AM_CONDITIONAL([HAVE_HARNESS], [test -z "$rc_missing"])
AM_CONDITIONAL([HAVE_CMOCKA], [test -z "$rc_missing" && test "$rc_cmocka" = yes])
AC_SUBST([HARNESS_CPPFLAGS])
AC_SUBST([HARNESS_LDFLAGS])
AC_SUBST([DEPS_LDFLAGS])
])
