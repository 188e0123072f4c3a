"""The back ends as a C program sees them, through `hip.hipdnn`."""

import ctypes
import inspect
import os
import subprocess
import sys

import numpy as np
import pytest

from hip import check, hipdnn
from hip._dnn_model import model
from tests.dnn.harness import download, upload
from tests.dnn.test_storage import TEXT

DTYPES = {
    "INT64": np.int64,
    "BOOLEAN": bool,
    "CHAR": np.uint8,
    "BACKEND_DESCRIPTOR": np.uintp,
    "HANDLE": np.uintp,
    "VOID_PTR": np.uintp,
}


def name(text):
    return getattr(hipdnn, f"HIPDNN_{text}")


def status(result):
    return result[0].name.removeprefix("HIPDNN_STATUS_")


def put(descriptor, attribute, type_, *values):
    array = np.array([int(each) for each in values], DTYPES.get(type_, np.int32))
    return hipdnn.hipdnnBackendSetAttribute(
        descriptor, name(f"ATTR_{attribute}"), name(f"TYPE_{type_}"), len(array), array
    )


def get(descriptor, attribute, type_, room=8):
    array = np.zeros(room, DTYPES.get(type_, np.int32))
    arguments = name(f"ATTR_{attribute}"), name(f"TYPE_{type_}"), room, array
    return array[: check(hipdnn.hipdnnBackendGetAttribute(descriptor, *arguments))].tolist()


def make(kind, finalize=True, **attributes):
    descriptor = check(hipdnn.hipdnnBackendCreateDescriptor(name(f"BACKEND_{kind}_DESCRIPTOR")))
    for attribute, values in attributes.items():
        check(put(descriptor, attribute, *values))
    if finalize:
        check(hipdnn.hipdnnBackendFinalize(descriptor))
    return descriptor


def vector(uid, finalize=True):
    return make(
        "TENSOR",
        finalize,
        TENSOR_UNIQUE_ID=("INT64", uid),
        TENSOR_DATA_TYPE=("DATA_TYPE", name("DATA_FLOAT")),
        TENSOR_DIMENSIONS=("INT64", 1, 4),
        TENSOR_STRIDES=("INT64", 4, 1),
    )


def negation(handle):
    operation = make(
        "OPERATION_POINTWISE",
        OPERATION_POINTWISE_IN_0_EXT=("BACKEND_DESCRIPTOR", vector(10)),
        OPERATION_POINTWISE_OUT_0_EXT=("BACKEND_DESCRIPTOR", vector(20)),
        POINTWISE_MODE=("POINTWISE_MODE", name("POINTWISE_NEG")),
        POINTWISE_MATH_PREC=("DATA_TYPE", name("DATA_FLOAT")),
    )
    graph = make(
        "OPERATIONGRAPH", OPERATIONGRAPH_HANDLE=("HANDLE", handle), OPERATIONGRAPH_OPS=("BACKEND_DESCRIPTOR", operation)
    )
    check(hipdnn.hipdnnBackendDestroyDescriptor(operation))
    heuristics = make(
        "ENGINEHEUR",
        ENGINEHEUR_OPERATION_GRAPH=("BACKEND_DESCRIPTOR", graph),
        ENGINEHEUR_MODE=("HEUR_MODE", name("HEUR_MODE_FALLBACK")),
    )
    configuration = make("ENGINECFG", finalize=False)
    arguments = name("ATTR_ENGINEHEUR_RESULTS"), name("TYPE_BACKEND_DESCRIPTOR"), 1, np.uintp([int(configuration)])
    assert check(hipdnn.hipdnnBackendGetAttribute(heuristics, *arguments)) == 1
    check(hipdnn.hipdnnBackendFinalize(configuration))
    return graph, make("EXECUTION_PLAN", EXECUTION_PLAN_ENGINE_CONFIG=("BACKEND_DESCRIPTOR", configuration))


def serialized(function, *descriptors):
    data = bytearray(check(function(*descriptors, 0, None)))
    assert status(function(*descriptors, len(data) - 1, data)) == "BAD_PARAM_SIZE_INSUFFICIENT" and not any(data)
    check(function(*descriptors, len(data), data))
    return bytes(data)


def last_error():
    return str(hipdnn.hipdnnGetLastErrorString(hipdnn.HIPDNN_ERROR_STRING_MAX_LENGTH)[0])


def test_a_plan_runs_and_so_does_its_serialised_copy(handle):
    graph, plan = negation(int(handle))
    data = serialized(hipdnn.hipdnnBackendGetSerializedBinaryGraphAndPlan_ext, graph, plan)
    assert check(hipdnn.hipdnnBackendGetSerializedBinaryContents_ext(data, len(data))) == 3
    for each in (plan, check(hipdnn.hipdnnBackendCreateAndDeserializeExecutionPlan_ext(int(handle), data, len(data)))):
        assert get(each, "EXECUTION_PLAN_TENSOR_UIDS_EXT", "INT64") == [10, 20]
        x, y = upload(np.float32([1, 2, 3, 4])), upload(np.zeros(4, np.float32))
        workspace = upload(np.zeros(get(each, "EXECUTION_PLAN_WORKSPACE_SIZE", "INT64"), np.uint8))
        pack = make(
            "VARIANT_PACK",
            VARIANT_PACK_UNIQUE_IDS=("INT64", 20, 10),
            VARIANT_PACK_DATA_POINTERS=("VOID_PTR", y.ptr(), x.ptr()),
            VARIANT_PACK_WORKSPACE=("VOID_PTR", workspace.ptr()),
        )
        check(hipdnn.hipdnnBackendExecute(int(handle), each, pack))
        assert download(y).tolist() == [-1, -2, -3, -4]
    partial = make(
        "VARIANT_PACK", VARIANT_PACK_UNIQUE_IDS=("INT64", 10), VARIANT_PACK_DATA_POINTERS=("VOID_PTR", x.ptr())
    )
    assert status(hipdnn.hipdnnBackendExecute(int(handle), plan, partial)) == "BAD_PARAM" and "UID 20" in last_error()
    assert (
        status(hipdnn.hipdnnBackendExecute(int(handle), pack, plan)) == "BAD_PARAM" and "executionPlan" in last_error()
    )


def test_a_graph_from_json_can_be_walked_and_written_again(handle):
    graph = check(hipdnn.hipdnnBackendCreateAndDeserializeJsonGraph_ext(TEXT.encode(), len(TEXT)))
    data = serialized(hipdnn.hipdnnBackendGetSerializedBinaryGraph_ext, graph)
    twin = check(hipdnn.hipdnnBackendCreateAndDeserializeGraph_ext(data, len(data)))
    assert len({serialized(hipdnn.hipdnnBackendGetSerializedJsonGraph_ext, each) for each in (graph, twin)}) == 1
    check(put(twin, "OPERATIONGRAPH_HANDLE", "HANDLE", handle))
    check(hipdnn.hipdnnBackendFinalize(twin))
    convolution, maximum = get(twin, "OPERATIONGRAPH_OPS", "BACKEND_DESCRIPTOR")
    assert get(convolution, "OPERATION_TYPE_EXT", "OPERATION_TYPE_EXT") == [
        name("OPERATION_TYPE_CONVOLUTION_FORWARD_EXT")
    ]
    assert get(maximum, "POINTWISE_MODE", "POINTWISE_MODE") == [name("POINTWISE_MAX")]
    assert get(maximum, "OPERATION_POINTWISE_IN_2_EXT", "BACKEND_DESCRIPTOR") == []
    (constant,) = get(maximum, "OPERATION_POINTWISE_IN_1_EXT", "BACKEND_DESCRIPTOR")
    assert bytes(get(constant, "TENSOR_VALUE_EXT", "CHAR")) == np.float32(6.5).tobytes()
    assert get(constant, "TENSOR_IS_BY_VALUE", "BOOLEAN") == [True]
    assert status(hipdnn.hipdnnBackendCreateAndDeserializeJsonGraph_ext(TEXT.encode(), 50)) == "BAD_PARAM"


def test_a_descriptor_s_life():
    tensor, operation = vector(1, finalize=False), make("OPERATION_MATMUL", finalize=False)
    dims = name("ATTR_TENSOR_DIMENSIONS"), name("TYPE_INT64")
    assert status(hipdnn.hipdnnBackendGetAttribute(tensor, *dims, 0, None)) == "NOT_INITIALIZED"
    assert status(put(tensor, "TENSOR_DIMENSIONS", "INT32", 1)) == "BAD_PARAM" and "attributeType" in last_error()
    assert last_error() == ""
    assert status(put(tensor, "TENSOR_UNIQUE_ID", "INT64", 1, 2)) == "BAD_PARAM"
    assert status(put(tensor, "TENSOR_DATA_TYPE", "DATA_TYPE", 999)) == "BAD_PARAM"
    assert status(put(tensor, "POINTWISE_AXIS", "INT64", 1)) == "NOT_SUPPORTED"
    assert status(put(operation, "OPERATION_MATMUL_ADESC", "BACKEND_DESCRIPTOR", tensor)) == "BAD_PARAM_NOT_FINALIZED"
    assert status(put(operation, "OPERATION_MATMUL_ADESC", "BACKEND_DESCRIPTOR", 0)) == "BAD_PARAM_NULL_POINTER"
    assert status(hipdnn.hipdnnBackendFinalize(operation)) == "BAD_PARAM" and "is not set" in last_error()
    check(hipdnn.hipdnnBackendFinalize(tensor))
    assert status(put(tensor, "TENSOR_UNIQUE_ID", "INT64", 2)) == "NOT_INITIALIZED"
    assert check(hipdnn.hipdnnBackendGetAttribute(tensor, *dims, 0, None)) == 2
    assert get(tensor, "TENSOR_DIMENSIONS", "INT64", room=1) == [1]
    with pytest.raises(ValueError, match="arrayOfElements"):
        hipdnn.hipdnnBackendGetAttribute(tensor, *dims, 2, bytearray(15))
    check(hipdnn.hipdnnBackendDestroyDescriptor(tensor))
    assert status(hipdnn.hipdnnBackendDestroyDescriptor(int(tensor))) == "BAD_PARAM"


def test_what_a_back_end_lacks_is_not_supported():
    assert status(hipdnn.hipdnnBackendCreateDescriptor(name("BACKEND_KERNEL_CACHE_DESCRIPTOR"))) == "NOT_SUPPORTED"
    assert (
        status(hipdnn.hipdnnSetEnginePluginPaths_ext(1, ["plugins"], name("PLUGIN_LOADING_ADDITIVE")))
        == "NOT_SUPPORTED"
    )


def test_engine_names_and_rankings_are_checked_and_not_supported(handle):
    length = np.uintp([8])
    assert status(hipdnn.hipdnnGetEngineIdByName_ext(int(handle), "engine")) == "NOT_SUPPORTED"
    assert status(hipdnn.hipdnnGetEngineNameById_ext(int(handle), 1, bytearray(8), length)) == "NOT_SUPPORTED"
    with pytest.raises(ValueError, match="engineName"):
        hipdnn.hipdnnGetEngineNameById_ext(int(handle), 1, bytearray(7), length)
    graph, _ = negation(int(handle))
    write = hipdnn.hipdnnBackendWriteEngineRankingResults_ext
    assert status(write(int(handle), graph, np.int64([1, 2]), 2)) == "NOT_SUPPORTED"
    with pytest.raises(ValueError, match="engineIdsInRankOrder"):
        write(int(handle), graph, np.int64([1, 2]), 3)


def test_a_log_callback_hears_errors_at_its_level():
    heard = []
    callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_char_p)(lambda *said: heard.append(said))
    check(hipdnn.hipdnnSetUserLogCallback_ext(callback, name("SEV_ERROR"), name("LOG_CALLBACK_SYNC"), 8))
    check(hipdnn.hipdnnBackendSetGlobalLogLevel_ext(name("SEV_INFO")))
    hipdnn.hipdnnLoggingCallback_ext(name("SEV_WARN"), "too mild")
    hipdnn.hipdnnDestroy(None)
    check(hipdnn.hipdnnSetUserLogCallback_ext(callback, name("SEV_OFF"), name("LOG_CALLBACK_SYNC"), 8))
    hipdnn.hipdnnDestroy(None)
    check(hipdnn.hipdnnBackendSetGlobalLogLevel_ext(name("SEV_OFF")))
    assert heard == [(8, name("SEV_ERROR"), b"hipdnnDestroy: handle is NULL")]


def test_the_bindings_have_every_function_and_the_other_module_name():
    from hip import hipdnn_backend

    assert hipdnn_backend is hipdnn
    assert sum(inspect.isbuiltin(getattr(hipdnn, each)) for each in hipdnn.__all__) == 38


@pytest.mark.parametrize("class_", model.OPERATIONS)
def test_each_operation_s_names_are_in_the_description(class_):
    names = [f"ATTR_{class_.c_attribute(field)}" for field in class_.fields.values()]
    assert len({name(each) for each in names}) == len(names)
    assert name(f"BACKEND_OPERATION_{class_.c_descriptor}")
    assert {f"HIPDNN_OPERATION_TYPE_{class_.c_type}{suffix}" for suffix in ("", "_EXT")} & set(dir(hipdnn))


def test_the_shipped_description_warns_once_with_a_real_library(tmp_path):
    (tmp_path / "lib").mkdir()
    source = b"int hipdnnDestroy(void* h) { return 0; } int hipdnnBackendFinalize(void* d) { return 0; }"
    subprocess.run(
        ["cc", "-shared", "-xc", "-", "-o", tmp_path / "lib" / "libhipdnn_backend.so"], input=source, check=True
    )
    program = "from hip import check, hipdnn; check(hipdnn.hipdnnDestroy(1)); check(hipdnn.hipdnnBackendFinalize(1))"
    for backend, count in [("rocm", 1), ("cpu", 0)]:
        variables = {**os.environ, "HIP_PYTHON_BACKEND": backend, "ROCM_PATH": str(tmp_path)}
        done = subprocess.run(
            [sys.executable, "-Walways", "-c", program], env=variables, capture_output=True, text=True
        )
        assert done.stderr.count("no released version") == done.stderr.count("RuntimeWarning") == count, done.stderr
