AC_PREREQ([2.69])
AC_INIT([rmacheck], [0.3.0])
AC_CONFIG_SRCDIR([harness/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
dnl The makefile needs GNU make, to compile some targets with MPICC and the others with CC.
AM_INIT_AUTOMAKE([1.13 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_RANLIB
AC_PROG_LN_S
AM_PROG_AR
CPPFLAGS="$CPPFLAGS -D_GNU_SOURCE"
AC_SEARCH_LIBS([dlopen], [dl])

RC_FIND_MPI
RC_WARNINGS
RC_MPI_FEATURES
RC_FIND_FORTRAN
RC_HARNESS_LIBRARIES

AC_ARG_VAR([VALGRIND], [the Valgrind to use @<:@default: the one on PATH@:>@])
AC_PATH_PROG([VALGRIND], [valgrind])
rc_valgrind_prefix=`dirname "$VALGRIND"`/..
dnl Even for /usr, where the compiler behind MPICC may not look if it has a sysroot of its own.
AS_IF([test -n "$VALGRIND" && test -f "$rc_valgrind_prefix/include/valgrind/memcheck.h"],
      [CPPFLAGS="$CPPFLAGS -idirafter $rc_valgrind_prefix/include"])
AC_CHECK_HEADERS([valgrind/memcheck.h])
AC_CHECK_FUNCS([mallinfo2])
AC_CHECK_MEMBERS([struct tcp_info.tcpi_bytes_received], [], [], [[#include <linux/tcp.h>]])

dnl Substituted here because Automake cannot read a make function in TESTS.
AC_SUBST([transport_tests], ['$(checked_transports:%=check/%.transport)'])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_IF([test "$ac_cv_header_valgrind_memcheck_h" = yes], [rc_requests=yes],
      [rc_requests="no: Valgrind will not see accesses just past a buffer, or name the owner of growth"])
cat <<SUMMARY

rmacheck $PACKAGE_VERSION
  MPI library       $rc_mpi_version
  MPI compiler      $MPICC
  Fortran           $rc_fortran
  launcher          ${MPIEXEC:-none found: pass MPIEXEC=..., or --mpiexec to rmacheck}
  large counts      $rc_cv_have_MPI_Put_c
  sessions          $rc_cv_have_MPI_Session_init
  libfabric test    $rc_libfabric
  Valgrind          ${VALGRIND:-none found: install it, or run make check RMACHECK_FLAGS=--no-valgrind}
  Valgrind headers  $rc_requests
  harness           $rc_harness
  unit tests        $rc_cmocka

Next: make && make check
SUMMARY
