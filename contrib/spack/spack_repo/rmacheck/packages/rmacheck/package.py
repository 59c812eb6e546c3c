from pathlib import Path
from typing import List

from spack_repo.builtin.build_systems.autotools import AutotoolsPackage

from spack.package import *


class Rmacheck(AutotoolsPackage):
    """A regression suite for MPI one-sided communication, and for leaks in MPI_Init and
    MPI_Finalize."""

    # The source is the git repository that this file is in.
    git = Path(__file__).resolve().parents[6].as_uri()

    version("main", branch="main")

    variant("fortran", default=True, description="Also test the Fortran bindings")
    variant("valgrind", default=True, description="Check for leaks and memory errors")

    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("autoconf", type="build")
    depends_on("automake", type="build")
    depends_on("libtool", type="build")  # Spack's autoreconf phase insists on it
    depends_on("mpi@3:")
    depends_on("expat")
    depends_on("jansson")
    depends_on("zlib-api")
    depends_on("valgrind", type=("build", "run"), when="+valgrind")

    def configure_args(self) -> List[str]:
        mpi = self.spec["mpi"]
        fortran = mpi.mpifc if self.spec.satisfies("+fortran") else "no"
        arguments = [f"MPICC={mpi.mpicc}", f"MPIFC={fortran}"]
        if self.spec.satisfies("+valgrind"):
            arguments.append(f"VALGRIND={self.spec['valgrind'].prefix.bin.valgrind}")
        return arguments

    # Without its libraries, configure leaves the harness out and still succeeds.
    sanity_check_is_file = [join_path("bin", "rmacheck")]

    def check(self) -> None:
        make("check", "TRANSPORTS=sm", "RMACHECK_FLAGS=--level smoke --no-valgrind")

    def test_smoke(self) -> None:
        """run the smoke level over shared memory"""
        rmacheck = Executable(self.prefix.bin.rmacheck)
        rmacheck("run", "--level", "smoke", "--no-valgrind", "--transport", "sm")
