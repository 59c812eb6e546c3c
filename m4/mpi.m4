dnl A filter that leaves the library's name and version of what RC_MPI_PROGRAM prints.
m4_define([RC_MPI_HEADLINE], [[sed -n '1{s/,.*//;s/ Version:[[:space:]]*/ /;p;}']])

dnl Finds MPICC, a launcher that belongs to it, and what it takes to make the wrapper work.
AC_DEFUN([RC_FIND_MPI], [
AC_ARG_VAR([MPICC], [the MPI C compiler wrapper @<:@default: beside MPIEXEC, or mpicc on PATH@:>@])
AC_ARG_VAR([MPIEXEC], [the launcher, with any flags @<:@default: the one that belongs to MPICC@:>@])

dnl Debian names them mpicc.mpich and mpiexec.mpich; elsewhere they share a directory.
rc_sibling() {
    rc_path=`command -v "$[]1"` || return 1
    rc_name=`basename "$rc_path"`
    case $rc_name in *.*) rc_suffix=.${rc_name#*.} ;; *-*) rc_suffix=-${rc_name#*-} ;; *) rc_suffix= ;; esac
    rc_directory=`dirname "$rc_path"`
    dnl Debian's alternatives can point mpicc and mpiexec at different libraries.
    rc_target=`readlink "$rc_path"`
    case $rc_target in
    /etc/alternatives/*) rc_sibling "`readlink "$rc_target"`" "$[]2" && return ;;
    esac
    test -x "$rc_directory/$[]2$rc_suffix" && echo "`cd "$rc_directory" && pwd`/$[]2$rc_suffix"
}
AS_IF([test -z "$MPICC" && test -n "$MPIEXEC"], [MPICC=`rc_sibling "${MPIEXEC%% *}" mpicc`])
AS_IF([test -z "$MPICC"], [AC_PATH_PROGS([MPICC], [mpicc mpicc.openmpi mpicc.mpich mpiicx mpiicc])])
dnl On a Cray, the compilers cc and ftn are the wrappers.
AS_IF([test -z "$MPICC" && test -n "$CRAY_MPICH_DIR"], [MPICC=cc])
AS_IF([test -z "$MPICC" || ! command -v "${MPICC%% *}" >/dev/null],
      [AC_MSG_ERROR([no MPI compiler${MPICC:+ $MPICC}. Load your MPI module, pass MPICC=/path/to/mpicc, or install one (apt-get install libopenmpi-dev, or micromamba install -c conda-forge mpich).])])
AS_IF([test -z "$MPIEXEC"], [
    MPIEXEC=`rc_sibling "${MPICC%% *}" mpiexec || rc_sibling "${MPICC%% *}" mpirun`
    dnl For a Slurm site, Spack replaces Open MPI's mpiexec with a script that only says to use srun.
    AS_IF([command -v srun >/dev/null && ! "$MPIEXEC" --version </dev/null >&AS_MESSAGE_LOG_FD 2>&1],
          [MPIEXEC=`command -v srun`])])

dnl Prints the library's version or, given an argument, the path of the shared library.
m4_define([RC_MPI_PROGRAM], [AC_LANG_SOURCE([[
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv) {
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    void *symbol = dlsym(RTLD_NEXT, "PMPI_Get_library_version");
    Dl_info info;
    int length;
    if (argc > 1 && *argv[1])
        return !symbol || !dladdr(symbol, &info) || puts(info.dli_fname) < 0;
    MPI_Get_library_version(version, &length);
    return puts(version) < 0;
}]])])

dnl conda-forge's wrappers name a compiler that need not be installed.
rc_plain_cc=$CC
rc_plain_ldflags=$LDFLAGS
AC_MSG_CHECKING([whether $MPICC links an MPI-3 program])
rc_links=no
dnl Of "ccache gcc -m64" they get gcc: the last word before the flags.
rc_compiler=${CC%% -*}
rc_compiler=${rc_compiler##* }
for MPICC_ENV in "" "env MPICH_CC=$rc_compiler OMPI_CC=$rc_compiler"; do
    CC="$MPICC_ENV $MPICC"
    AC_LINK_IFELSE([RC_MPI_PROGRAM], [rc_links=yes])
    test $rc_links = yes && break
done
AC_MSG_RESULT([$rc_links])
AS_IF([test $rc_links = no], [AC_MSG_ERROR([$MPICC cannot link an MPI-3 program; config.log has its output.])])

dnl Without a run path, a program would load another libmpi, or none.
MPI_LDFLAGS=
MPI_CPPFLAGS=
dnl Given flags but no file, Open MPI's wrapper shows none of its own flags.
rc_shown=`$CC -show conftest.c 2>/dev/null`
rc_code_flags=
for rc_word in $rc_shown; do
    case $rc_word in
    -f* | -m* | --coverage | -shared-libsan | -static-lib*san) rc_code_flags="$rc_code_flags $rc_word" ;;
    -L/usr/lib | -L/usr/lib64 | -L/usr/lib/*-linux-gnu*) ;;
    -L/*) MPI_LDFLAGS="$MPI_LDFLAGS -Wl,-rpath,${rc_word#-L}" ;;
    -I/usr/include) ;;
    -I/*) MPI_CPPFLAGS="$MPI_CPPFLAGS -isystem ${rc_word#-I}" ;;
    esac
done
LDFLAGS="$LDFLAGS $MPI_LDFLAGS"
rc_mpi_version=unknown
rc_mpi_library=
AC_LINK_IFELSE([RC_MPI_PROGRAM], [
    rc_mpi_version=`./conftest$EXEEXT 2>&AS_MESSAGE_LOG_FD | RC_MPI_HEADLINE`
    rc_mpi_library=`./conftest$EXEEXT path 2>&AS_MESSAGE_LOG_FD`])
dnl A program for the standard ABI runs on whichever library LD_LIBRARY_PATH leads to.
AS_CASE([$rc_mpi_library], [*/libmpi_abi.*], [rc_mpi_library=`basename "$rc_mpi_library"`])
AC_DEFINE_UNQUOTED([RC_MPI_LIBRARY], ["$rc_mpi_library"], [The shared MPI library, or an empty string.])

dnl One program is linked without MPI. Its objects come from the wrapper, so they may need the
dnl run-time library of the wrapper's compiler, or that of a sanitizer.
LDFLAGS=$rc_plain_ldflags
rc_shown=${rc_shown%% conftest.c*}
CC="${rc_shown%% -*}$rc_code_flags"
AC_LINK_IFELSE([AC_LANG_PROGRAM], [CC_WITHOUT_MPI=$CC], [CC_WITHOUT_MPI=$rc_plain_cc])
CC=$rc_plain_cc
AC_SUBST([CC_WITHOUT_MPI])
AC_SUBST([MPICC_ENV])
AC_SUBST([MPI_CPPFLAGS])
AC_SUBST([MPI_LDFLAGS])
])

dnl RC_MPI_FUNCTION(NAME): defines HAVE_NAME if mpi.h declares it and the library has it.
AC_DEFUN([RC_MPI_FUNCTION], [
AC_CACHE_CHECK([for $1], [rc_cv_have_$1],
    [AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]],
                                     [[void (*volatile f)(void) = (void (*)(void))$1; return !f;]])],
                    [rc_cv_have_$1=yes], [rc_cv_have_$1=no])])
AS_IF([test $rc_cv_have_$1 = yes], [AC_DEFINE(AS_TR_CPP([HAVE_$1]), [1], [The library has $1.])])
])

AC_DEFUN([RC_MPI_FEATURES], [
CC="$MPICC_ENV $MPICC"
LDFLAGS="$LDFLAGS $MPI_LDFLAGS"
RC_MPI_FUNCTION([MPI_Put_c])
RC_MPI_FUNCTION([MPI_Session_init])

dnl musl has neither the header nor, without libexecinfo, the function.
AC_CHECK_HEADER([execinfo.h],
    [AC_SEARCH_LIBS([backtrace], [execinfo],
                    [AC_DEFINE([HAVE_BACKTRACE], [1], [A crash can print its backtrace.])])])

dnl The layer of "rmacheck exec" needs a shared MPI library, and glibc's loader.
AC_CHECK_FUNC([dladdr1], [rc_layer=$rc_mpi_library], [rc_layer=])
AM_CONDITIONAL([HAVE_LAYER], [test -n "$rc_layer"])

dnl Through the wrapper, so that it is the libfabric in MPI's own prefix if there is one.
rc_plain_libs=$LIBS
LIBS="-lfabric $LIBS"
AC_MSG_CHECKING([for libfabric])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <rdma/fabric.h>]], [[fi_freeinfo(0); return FI_MR_LOCAL == 0;]])],
               [rc_libfabric=yes], [rc_libfabric="no: needs libfabric's headers"])
AC_MSG_RESULT([$rc_libfabric])
AM_CONDITIONAL([HAVE_LIBFABRIC], [test "$rc_libfabric" = yes])
LIBS=$rc_plain_libs
CC=$rc_plain_cc
LDFLAGS=$rc_plain_ldflags
])
