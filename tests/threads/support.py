"""What the tests of threads share."""

import contextlib
import gc
import os
import textwrap
import time

from codegen.files import ROOT
from hip import check, hip
from tests.support import processes
from tests.support.backend import BACKEND

ADD = 'extern "C" __global__ void k(int *x, int n, long m) { atomicAdd(x + threadIdx.x, n + (int)m); }'


def in_new_process(program, *arguments, **variables):
    """The lines that `program` prints. It has `together`, and nothing of the bindings has been imported."""
    path = os.pathsep.join([os.environ["PYTHONPATH"], str(ROOT), str(ROOT / "aliases")])
    program = f"from tests.threads.racing import together\n{textwrap.dedent(program)}"
    return processes.python(program, *arguments, **{"HIP_PYTHON_BACKEND": BACKEND, "PYTHONPATH": path, **variables})


@contextlib.contextmanager
def own_stream():
    """One that does not wait for the null stream, which another thread's capture would forbid."""
    stream = check(hip.hipStreamCreateWithFlags(hip.hipStreamNonBlocking))
    try:
        yield stream
    finally:
        check(hip.hipStreamSynchronize(stream))
        check(hip.hipStreamDestroy(stream))


def all_die(references):
    """A library's thread may drop the last reference just after the call that waited for it has returned."""
    for _ in range(1000):
        gc.collect()
        if all(each() is None for each in references):
            return True
        time.sleep(0.01)
    return False
