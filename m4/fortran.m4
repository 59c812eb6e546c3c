dnl RC_FORTRAN_BINDING(MODULE): whether the routines on that module compile, link with C objects
dnl and call the library that MPICC links. If not, the reason goes to the cases, which skip.
AC_DEFUN([RC_FORTRAN_BINDING], [
AC_MSG_CHECKING([whether the Fortran module $1 works])
rc_reason="no MPI Fortran compiler was found; pass MPIFC to configure"
AS_IF([test -n "$MPIFC" && test "$MPIFC" != no], [
    rc_reason="the Fortran compiler cannot build with the module $1; see config.log"
    for rc_env in "$MPIFC_ENV" "env MPICH_FC=gfortran OMPI_FC=gfortran"; do
        rc_command="$rc_env $MPIFC $FCFLAGS $LDFLAGS $MPI_LDFLAGS -o conftest$EXEEXT conftest.$OBJEXT $srcdir/support/fortran/$1.F90 $LIBS"
        AS_ECHO(["$rc_command"]) >&AS_MESSAGE_LOG_FD
        AS_IF([eval "$rc_command" >&AS_MESSAGE_LOG_FD 2>&1], [
            MPIFC_ENV=$rc_env
            rc_reason="the Fortran compiler belongs to another MPI library; pass MPIFC to configure"
            dnl The libraries for a vendor's own ABI and for the standard one have the same version.
            rc_path=`./conftest$EXEEXT path 2>&AS_MESSAGE_LOG_FD`
            test "`./conftest$EXEEXT 2>&AS_MESSAGE_LOG_FD | RC_MPI_HEADLINE`" = "$rc_mpi_version" &&
                test "`basename "$rc_path"`" = "`basename "$rc_mpi_library"`" && rc_reason=
            break])
    done
    rm -f conftest$EXEEXT rc_on_$1.mod])
AS_IF([test -z "$rc_reason"],
      [AC_MSG_RESULT([yes])
       fortran_modules="$fortran_modules $1"],
      [AC_MSG_RESULT([no])
       rc_fortran="no: $rc_reason"
       AC_DEFINE_UNQUOTED(AS_TR_CPP([RC_WITHOUT_$1]), ["$rc_reason"], [Why the cases on the Fortran module $1 skip.])])
])

AC_DEFUN([RC_FIND_FORTRAN], [
AC_ARG_VAR([MPIFC], [the MPI Fortran compiler wrapper, or no @<:@default: the one beside MPICC@:>@])
AC_ARG_VAR([FCFLAGS], [flags for it @<:@default: -g -O2@:>@])
: "${FCFLAGS=-g -O2}"
for rc_wrapper in mpifort mpif90 ftn; do
    test -n "$MPIFC" || MPIFC=`rc_sibling "${MPICC%% *}" $rc_wrapper`
done
MPIFC_ENV=
fortran_modules=
AC_LANG_CONFTEST([RC_MPI_PROGRAM])
$MPICC_ENV $MPICC $CPPFLAGS $CFLAGS -c conftest.c >&AS_MESSAGE_LOG_FD 2>&1
RC_FORTRAN_BINDING([mpi])
RC_FORTRAN_BINDING([mpi_f08])
rm -f conftest.c conftest.$OBJEXT
AS_IF([test -n "$fortran_modules"], [rc_fortran="$MPIFC, with$fortran_modules"])
AC_SUBST([MPIFC_ENV])
AC_SUBST([fortran_modules])
])
