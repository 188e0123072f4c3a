"""What a failed call returns, and what `check` says of it. This library leaves junk in its outputs, as ROCm does."""

import ctypes
import pickle

import numpy as np
import pytest

from hip import Error, check, hip, rccl
from tests.support import stand_ins
from tests.support.backend import BACKEND

SOURCE = r"""
#include <string.h>
#define JUNK(address, size) memset(address, 0x5A, size)
int hipStreamCreate(void **stream) { JUNK(stream, 8); return 1; }
int hipMalloc(void **memory) { JUNK(memory, 8); return 2; }
int hipMemGetInfo(long *free, long *total) { JUNK(free, 8); JUNK(total, 8); return 1; }
int hipDeviceGetName(char *name, int length) { JUNK(name, length); return 1; }
int hipFuncGetAttributes(void *attributes) { JUNK(attributes, 56); return 1; }
int hipKernelGetName(char **name) { JUNK(name, 8); return 1; }
int hipGraphGetNodes(void *graph, void **nodes, long *count) { JUNK(count, 8); return 1; }
int hipStreamGetCaptureInfo_v2(void *stream, int *state, long *id, void **graph, void **nodes, long *count) {
    JUNK(state, 4); JUNK(id, 8); JUNK(graph, 8); JUNK(nodes, 8); JUNK(count, 8);
    return 1;
}
int hipGraphExecUpdate(void *executable, void *graph, long *node, int *why) { *node = 4096; *why = 2; return 910; }
int hipImportExternalMemory(void **memory) { JUNK(memory, 8); return 1; }
int ncclCommInitAll(void **communicators, int count) { JUNK(communicators, 8 * count); return 4; }
int ncclCommInitRankConfig(long *communicator) { *communicator = 4096; return 7; }
int ncclCommSplit(void *parent, int color, int key, void **made) { JUNK(made, 8); return 4; }
"""


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    library = ctypes.CDLL(str(stand_ins.library(tmp_path_factory.mktemp("junk") / "libjunk.so", SOURCE)))
    return lambda name: stand_ins.rebound(rccl if name.startswith("nccl") else hip, name, library.__getitem__)


@pytest.mark.parametrize(
    ("name", "arguments", "results"),
    [
        ("hipStreamCreate", (), [None]),
        ("hipMalloc", (8,), [None]),
        ("hipMemGetInfo", (), [0, 0]),
        ("hipDeviceGetName", (16, 0), [""]),
        ("hipFuncGetAttributes", (None,), [hip.hipFuncAttributes()]),
        ("hipKernelGetName", (None,), [None]),
        ("hipGraphGetNodes", (None,), [[], 0]),
        ("hipStreamGetCaptureInfo_v2", (None,), [0, 0, None, [], 0]),
        ("ncclCommInitAll", (2, None), [[None, None]]),
        ("ncclCommSplit", (4096, 0, 0, None), [None]),
    ],
)
def test_junk_is_never_returned(failing, name, arguments, results):
    status, *returned = failing(name)(*arguments)
    assert status != 0
    assert returned == results


def test_results_that_explain_the_failure_stay(failing):
    status, node, why = failing("hipGraphExecUpdate")(None, None)
    assert (status, int(node), why) == (hip.hipErrorGraphExecUpdateFailure, 4096, 2)


def test_a_communicator_that_is_still_starting_is_returned(failing):
    status, communicator = failing("ncclCommInitRankConfig")(1, rccl.ncclUniqueId(), 0, None)
    assert (status, int(communicator)) == (rccl.ncclInProgress, 4096)


def test_a_handle_that_was_given_to_be_filled_keeps_its_value(failing):
    memory = hip.hipExternalMemory_t(4096)
    assert failing("hipImportExternalMemory")(memory, hip.hipExternalMemoryHandleDesc()) == (hip.hipErrorInvalidValue,)
    assert int(memory) == 4096


def test_the_error_names_the_call_whose_result_it_was_given():
    first, second = hip.hipSetDevice(10**6), hip.hipDeviceGetAttribute(hip.hipDeviceAttributeWarpSize, 10**6)
    hip.hipGetLastError()
    for result, name in ((first, "hipSetDevice"), (second, "hipDeviceGetAttribute")):
        with pytest.raises(Error, match=rf"from {name}\(\)") as caught:
            check(result)
        assert pickle.loads(pickle.dumps(caught.value)).function == name


def test_the_error_names_a_back_end_that_lacks_the_function():
    with pytest.raises(Error) as caught:
        check(hip.hipGraphicsUnregisterResource(None) if BACKEND == "cpu" else (hip.hipErrorNotSupported,))
    hip.hipGetLastError()
    assert (f"The {BACKEND} back end does not support" in str(caught.value)) == (BACKEND != "rocm")


class Mine(ValueError):
    pass


@pytest.mark.parametrize("kind", [Mine, ValueError, TypeError, KeyError])
@pytest.mark.parametrize(
    "use",
    [hip.hipMalloc, hip.dim3, lambda value: hip.hipExtStreamCreateWithCUMask(1, [value])],
    ids=["argument", "field", "element"],
)
def test_an_exception_of_the_programs_own_arrives_whole(kind, use):
    cause, raised = OSError("the cause"), kind("not known yet")

    class Size:
        def __index__(self):
            raise raised from cause

    with pytest.raises(kind) as caught:
        use(Size())
    assert caught.value is raised
    assert (raised.args, raised.__cause__) == (("not known yet",), cause)
    assert caught.traceback[-1].name == "__index__"


def test_an_unconvertible_string_names_the_argument():
    with pytest.raises(ValueError, match=r"hipModuleGetFunction\(\) argument 'kname'"):
        hip.hipModuleGetFunction(None, "\ud800")


def test_a_refused_call_writes_nothing():
    target = np.full(4, 7, np.uint8)
    with pytest.raises(ValueError, match="no memory at the address 0x7"):
        hip.hipMemcpy(target, 7, 4, hip.hipMemcpyDefault)
    assert target.tolist() == [7] * 4
