"""Memory whose address a library keeps lives for as long as the library needs it, and no longer."""

import ctypes
import gc
import threading
import weakref

import numpy as np
import pytest

from hip import check, hip, hipblas, hipblaslt, hipfft, hipsparse, rccl
from hip._runtime import lifetimes
from tests.support import stand_ins
from tests.support.kernels import on_host

SOURCE = r"""
void **later, **callbacks;
static long handles = 1 << 20;
static int create(long *handle) { *handle = __atomic_add_fetch(&handles, 64, __ATOMIC_RELAXED); return 0; }
int succeed() { return 0; }
int fail() { return 3; }
int hipsparseCreateDnVec(long *made) { return create(made); }
int hipsparseCreateCsr(long *made) { return create(made); }
int hipblasLtMatmulDescCreate(long *made) { return create(made); }
int hipCreateTextureObject(long *made) { return create(made); }
int ncclCommRegister(void *comm, void *buffer, long size, long *made) { return create(made); }
int ncclCommSplit(void *parent, int color, int key, void **made) { *made = 0; later = made; return 0; }
int ncclCommShrink(void *parent, int *ranks, int count, void **made) { *made = 0; later = made; return 0; }
int ncclCommWindowRegister(void *comm, void *buffer, long size, void **made) { *made = 0; later = made; return 0; }
int ncclGroupEnd() { *later = (void *)0xC0FFEE0; return 0; }
int hipfftXtSetCallback(void *plan, void **given) { callbacks = given; return 0; }
"""
MODULES = {"hipsparse": hipsparse, "hipblasLt": hipblaslt, "hipblas": hipblas, "hipfft": hipfft, "nccl": rccl}
FLOAT, INDEX = hip.HIP_R_32F, hipsparse.HIPSPARSE_INDEX_32I


class Calls:
    """The libraries' functions over a stand-in, in which any function that is not written out succeeds."""

    def __init__(self, library):
        self.library = library

    def __getattr__(self, name):
        module = next((each for prefix, each in MODULES.items() if name.startswith(prefix)), hip)
        function = stand_ins.rebound(module, name, lambda symbol: getattr(self.library, symbol, self.library.succeed))
        return lambda *arguments: check(function(*arguments))


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    return Calls(ctypes.CDLL(str(stand_ins.library(tmp_path_factory.mktemp("keeps") / "libkeeps.so", SOURCE))))


class Watched:
    """Makes arrays that nothing else refers to, and tells how many of them are alive."""

    def __init__(self):
        self.references = []

    def array(self, count=4, dtype="f4", value=1):
        made = np.full(count, value, dtype)
        self.references.append(weakref.ref(made))
        return made

    def alive(self):
        gc.collect()
        return [reference() is not None for reference in self.references]


@pytest.fixture
def watched():
    return Watched()


def test_a_descriptor_keeps_its_array_until_it_is_replaced_or_destroyed(calls, watched):
    vector = calls.hipsparseCreateDnVec(4, watched.array(), FLOAT)
    assert watched.alive() == [True]
    calls.hipsparseDnVecSetValues(int(vector), watched.array())
    assert watched.alive() == [False, True]
    calls.hipsparseDestroyDnVec(vector)
    assert watched.alive() == [False, False]


def test_new_values_leave_a_matrixs_other_arrays_alive(calls, watched):
    arrays = watched.array(3, "i4"), watched.array(4, "i4"), watched.array()
    matrix = calls.hipsparseCreateCsr(2, 2, 4, *arrays, INDEX, INDEX, 0, FLOAT)
    del arrays
    calls.hipsparseSpMatSetValues(matrix, watched.array())
    assert watched.alive() == [True, True, False, True]
    calls.hipsparseDestroySpMat(matrix)
    assert not any(watched.alive())


def test_a_destruction_that_fails_releases_nothing(calls, watched):
    vector = calls.hipsparseCreateDnVec(4, watched.array(), FLOAT)
    assert stand_ins.rebound(hipsparse, "hipsparseDestroyDnVec", lambda _: calls.library.fail)(vector) == (3,)
    assert watched.alive() == [True]


@pytest.mark.parametrize(
    ("give", "destroy"),
    [
        (lambda calls, array: calls.hipblasSetWorkspace(8192, array, 16), "hipblasDestroy"),
        (lambda calls, array: calls.hipfftSetWorkArea(8192, array), "hipfftDestroy"),
        (lambda calls, array: calls.hipfftXtSetCallback(8192, [1], 0, [array]), "hipfftDestroy"),
        (lambda calls, array: calls.ncclCommRegister(8192, array, 16), "ncclCommDestroy"),
        (
            lambda calls, array: calls.hipsparseScsrilu02_numericBoost(1, 8192, 1, ctypes.c_double(), array),
            "hipsparseDestroyCsrilu02Info",
        ),
    ],
)
def test_a_handle_keeps_what_it_is_given(calls, watched, give, destroy):
    give(calls, watched.array())
    assert watched.alive() == [True]
    getattr(calls, destroy)(8192)
    assert watched.alive() == [False]


def test_deregistering_releases_just_that_buffer(calls, watched):
    first, _ = (calls.ncclCommRegister(4096, watched.array(), 16) for _ in range(2))
    calls.ncclCommDeregister(4096, first)
    assert watched.alive() == [False, True]


def test_a_texture_keeps_its_memory(calls, watched):
    resource = hip.hipResourceDesc(resType=hip.hipResourceTypeLinear)
    resource.res.linear.devPtr, resource.res.linear.sizeInBytes = watched.array(), 16
    texture = calls.hipCreateTextureObject(resource, hip.hipTextureDesc(), None)
    del resource
    assert watched.alive() == [True]
    calls.hipDestroyTextureObject(texture)
    assert watched.alive() == [False]


def test_the_list_of_fft_callbacks_outlives_the_call(calls):
    calls.hipfftXtSetCallback(4096, [0x1122334455667788], hipfft.HIPFFT_CB_LD_COMPLEX, None)
    reusing = [bytearray(b"\xff" * 9) for _ in range(100)]
    assert ctypes.POINTER(ctypes.c_uint64).in_dll(calls.library, "callbacks")[0] == 0x1122334455667788
    assert len(reusing) == 100


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("ncclCommSplit", (4096, 0, 0, None)),
        ("ncclCommShrink", (4096, [1], 1, None, 0)),
        ("ncclCommWindowRegister", (4096, bytearray(8), 8, 0)),
    ],
)
def test_a_handle_that_rccl_fills_later_is_usable_after_the_group(calls, name, arguments):
    made = getattr(calls, name)(*arguments)
    assert made is not None and not made
    calls.ncclGroupEnd()
    assert int(made) == 0xC0FFEE0


def test_rccl_may_fill_a_handle_that_the_program_has_dropped(calls):
    assert calls.ncclCommSplit(4096, rccl.NCCL_SPLIT_NOCOLOR, 0, None) is None
    others = [rccl.ncclComm_t() for _ in range(100)]
    calls.ncclGroupEnd()
    assert not any(others)


def test_threads_share_the_registry(calls):
    before = len(lifetimes.entries("hipsparse"))
    create, destroy, lost = calls.hipsparseCreateDnVec, calls.hipsparseDestroyDnVec, []

    def work():
        for _ in range(200):
            watched = Watched()
            vector = create(4, watched.array(), FLOAT)
            lost.extend(each for each in watched.references if each() is None)
            destroy(vector)

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (lost, len(lifetimes.entries("hipsparse"))) == ([], before)


def with_copy_node(target, source):
    graph = check(hip.hipGraphCreate(0))
    check(hip.hipGraphAddMemcpyNode1D(graph, None, 0, target, source, 16, hip.hipMemcpyHostToDevice))
    return graph


def with_described_copy(target, source):
    graph, copy = check(hip.hipGraphCreate(0)), hip.hipMemcpy3DParms(extent=(16, 1, 1), kind=hip.hipMemcpyHostToDevice)
    copy.srcPtr, copy.dstPtr = hip.make_hipPitchedPtr(source, 16, 16, 1), hip.make_hipPitchedPtr(target, 16, 16, 1)
    check(hip.hipGraphAddMemcpyNode(graph, None, 0, copy))
    return graph


def with_captured_copy(target, source):
    stream = check(hip.hipStreamCreate())
    check(hip.hipStreamBeginCapture(stream, hip.hipStreamCaptureModeRelaxed))
    check(hip.hipMemcpyAsync(target, source, 16, hip.hipMemcpyHostToDevice, stream))
    graph = check(hip.hipStreamEndCapture(stream))
    check(hip.hipStreamDestroy(stream))
    return graph


def with_cloned_copy(target, source):
    original = with_copy_node(target, source)
    clone = check(hip.hipGraphClone(original))
    check(hip.hipGraphDestroy(original))
    return clone


def with_copy_in_a_child(target, source):
    child, parent = with_copy_node(target, source), check(hip.hipGraphCreate(0))
    check(hip.hipGraphAddChildGraphNode(parent, None, 0, child))
    check(hip.hipGraphDestroy(child))
    return parent


@pytest.mark.parametrize(
    "build", [with_copy_node, with_described_copy, with_captured_copy, with_cloned_copy, with_copy_in_a_child]
)
def test_a_graphs_host_memory_lives_as_long_as_it_can_be_copied(upload, stream, watched, build):
    target = upload(np.zeros(4, "f4"))
    graph = build(target, watched.array(value=5))
    executable = check(hip.hipGraphInstantiateWithFlags(graph, 0))
    check(hip.hipGraphDestroy(graph))
    assert watched.alive() == [True]
    check(hip.hipGraphLaunch(executable, stream))
    check(hip.hipGraphExecDestroy(executable))
    check(hip.hipStreamSynchronize(stream))
    assert on_host(target).tolist() == [5] * 4
    assert watched.alive() == [False]


def test_a_nodes_memory_is_released_when_it_is_replaced(upload, watched):
    target = upload(np.zeros(4, "f4"))
    graph = with_copy_node(target, watched.array())
    (node,), _ = check(hip.hipGraphGetNodes(graph))
    check(hip.hipGraphMemcpyNodeSetParams1D(node, target, watched.array(), 16, hip.hipMemcpyHostToDevice))
    assert watched.alive() == [False, True]
    check(hip.hipGraphDestroy(graph))


@pytest.mark.parametrize("how", ["destroyed", "invalidated"])
def test_an_abandoned_capture_releases_its_callback(how):
    stream, callback = check(hip.hipStreamCreate()), lambda _: None
    reference = weakref.ref(callback)
    check(hip.hipStreamBeginCapture(stream, hip.hipStreamCaptureModeRelaxed))
    check(hip.hipLaunchHostFunc(stream, callback, None))
    del callback
    assert reference() is not None
    if how == "invalidated":
        assert hip.hipStreamSynchronize(stream)[0]
        assert hip.hipStreamEndCapture(stream) == (hip.hipErrorStreamCaptureInvalidated, None)
    else:
        check(hip.hipStreamDestroy(stream))
    hip.hipGetLastError()
    gc.collect()
    assert reference() is None


def test_updating_one_node_leaves_the_entries_of_the_others_untouched():
    graph, params = check(hip.hipGraphCreate(0)), hip.hipHostNodeParams(fn=id, userData=0)
    first, second = (check(hip.hipGraphAddHostNode(graph, None, 0, params)) for _ in range(2))
    executable = check(hip.hipGraphInstantiateWithFlags(graph, 0))
    entry = lifetimes.entries("graphs")[int(executable)].objects
    other = entry[int(second)]
    check(hip.hipGraphExecHostNodeSetParams(executable, first, hip.hipHostNodeParams(fn=hash, userData=0)))
    assert lifetimes.entries("graphs")[int(executable)].objects is entry and entry[int(second)] is other
    assert {each.function for each in entry[int(first)]} == {hash}
    check(hip.hipGraphExecDestroy(executable))
    check(hip.hipGraphDestroy(graph))
