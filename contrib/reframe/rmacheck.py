"""Runs an installed rmacheck as a ReFrame test. docs/clusters.md has the commands."""

import os
import shlex

import reframe as rfm
import reframe.utility.sanity as sn
import reframe.utility.typecheck as typ
from reframe.core.backends import getlauncher
from reframe.core.builtins import run_before, sanity_function, variable
from reframe.core.deferrable import _DeferredExpression

ABSENT = 77


@rfm.simple_test
class RmaCheck(rfm.RunOnlyRegressionTest):
    descr = "MPI one-sided communication gives the right results, and does not leak"
    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    sourcesdir = None
    executable = "rmacheck"
    num_tasks = 2
    time_limit = "1h"
    keep_files = ["run"]

    transport = variable(str, value="all")
    level = variable(str, value="quick")
    # Further arguments of "rmacheck run".
    options = variable(typ.List[str], value=[])

    @run_before("run")
    def start_once(self) -> None:
        # rmacheck launches the ranks itself, on the nodes of the job.
        self.job.launcher = getlauncher("local")()
        arguments = ["run", "--out", "run", "--transport", self.transport, "--level", self.level]
        self.executable_opts = [shlex.quote(word) for word in arguments + self.options]
        # Not every scheduler tells ReFrame a job's exit status.
        self.postrun_cmds = ["echo $? >status"]

    @sanity_function
    def nothing_is_new(self) -> _DeferredExpression:
        status = sn.extractsingle(r"^\d+$", "status", conv=int).evaluate()
        self.skip_if(status == ABSENT, f"the transport {self.transport} is absent")
        summary = os.path.join(self.stagedir, self.job.stdout)
        return sn.assert_eq(status, 0, f"rmacheck exited with {status}; see {summary}")
