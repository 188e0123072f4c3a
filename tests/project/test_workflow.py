"""The GitHub Actions workflow is valid. actionlint also passes its shell commands to ShellCheck."""

import os

from codegen.files import ROOT
from tests.support.processes import run
from tools import conda


def test_actionlint_accepts_the_workflows():
    programs = conda.environment("actionlint", "shellcheck") / "bin"
    workflows = sorted(ROOT.glob(".github/workflows/*.yml"))
    assert workflows
    path = os.pathsep.join([str(programs), os.environ["PATH"]])
    assert run(["actionlint", *workflows], cwd=ROOT, PATH=path).stdout == ""
