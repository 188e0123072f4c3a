"""Runs the shared suite and the tests of the CPU back end's libraries on the CPU back end. Arguments go to pytest.

python -m tools.on_cpu [--checked-functions=docs/checked/cpu.json]
"""

import sys

from tools import shared_suite

if __name__ == "__main__":
    sys.exit(shared_suite.run("cpu", ["backends/cpu/libraries", *shared_suite.SUITE], sys.argv[1:]))
