"""The default build over other ROCms: what changed is refused, and what did not is not."""

import json

import pytest

from codegen.description import generations, storage
from tests.support.processes import python
from tests.support.stand_ins import library, runtime, stores, succeeds

# In the order in which they last changed: after 5.2, after 5.7, after 6.4, never.
FUNCTIONS = ["hipGraphNodeGetType", "hipPointerGetAttributes", "hipGraphKernelNodeSetAttribute", "hipMemcpy"]
REFUSALS = """
    import importlib, json, sys, warnings
    refused = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for module, function in (each.split(".") for each in sys.argv[1:]):
            try:
                importlib.import_module(f"hip.c{module}")._library.address(function)
            except RuntimeError as error:
                refused[function] = str(error)
    print(json.dumps([refused, [str(each.message) for each in caught]]))
"""


def described(name):
    return f"{name} {generations.shipped()[name].version} for HIP {generations.name_of(generations.shipped()['hip'])}"


def refusals(root, module, functions, *more):
    names = [*(f"{module}.{function}" for function in functions), *more]
    return json.loads(python(REFUSALS, *names, ROCM_PATH=root, HIP_PYTHON_BACKEND="rocm")[0])


@pytest.mark.parametrize(
    ("file", "soname", "reported", "served_from"),
    [
        ("libamdhip64.so.7", None, 70253211, 0),
        ("libamdhip64.so.7", None, 70051831, 0),
        ("libamdhip64.so.7", None, None, 0),
        ("libamdhip64.so.7", None, 0, 0),
        ("libamdhip64.so", "", None, 0),
        ("libamdhip64.so.6", None, None, 1),
        ("libamdhip64.so.6", None, 60032830, 1),
        ("libamdhip64.so", "libamdhip64.so.6", None, 1),
        ("libamdhip64.so", "", 60443484, 1),
        ("libamdhip64.so.7", None, 60443484, 1),
        ("libamdhip64.so.5", None, 50731921, 2),
        ("libamdhip64.so.5.7.31921-d1770ee1b", "libamdhip64.so.5", 0, 2),
        ("libamdhip64.so.5", None, 50422803, 3),
        ("libamdhip64.so.5", None, 50221153, 3),
        ("libamdhip64.so.5", None, None, 3),
    ],
)
def test_the_runtimes_version_comes_from_its_name_or_its_version_call(tmp_path, file, soname, reported, served_from):
    version_call = "" if reported is None else stores("hipRuntimeGetVersion", reported)
    runtime(tmp_path, file=file, soname=soname, source=succeeds(*FUNCTIONS) + version_call)
    refused, warned = refusals(tmp_path, "hip", FUNCTIONS)
    assert (list(refused), warned) == (FUNCTIONS[3 - served_from : 3], [])


def test_a_refusal_reaches_the_caller_with_both_versions_and_the_command(tmp_path):
    root = tmp_path / "rocm 6"
    (root / "include/hip").mkdir(parents=True)
    hip = runtime(root, file="libamdhip64.so.6", source=stores("hipRuntimeGetVersion", 60443484))
    source = "void abort(void); int hipblasGemmEx() { abort(); }" + succeeds("hipblasDestroy")
    blas = library(root / "lib/libhipblas.so.2", source, links=[hip])
    program = """
        from hip import hipblas
        for _ in range(2):
            try:
                hipblas.hipblasGemmEx(None, 111, 111, 0, 0, 0, 8, None, 0, 1, None, 0, 1, 8, None, 0, 1, 2, 160)
            except RuntimeError as error:
                print(error)
        print(hipblas.hipblasDestroy(None)[0].name)
    """
    message = (
        f"hipblasGemmEx: its ABI in these bindings ({described('hipblas')}) is not the one in {blas} (with HIP "
        "6.4.43484): aType: HIPBLAS_R_16F is 2 against 150. Other functions are not affected. Rebuild for that ROCm, "
        f"in hip-bindings' source: `HIP_PYTHON_HEADERS='{root}' pip install .` or `./build.sh --rocm '{root}'`."
    )
    assert python(program, ROCM_PATH=root) == [message, message, "HIPBLAS_STATUS_SUCCESS"]


@pytest.mark.parametrize(("number", "is_changed"), [(3, "never"), (2, "Ex"), (1, "Ex|trmm"), (0, "Ex|trmm")])
def test_all_of_hipblas_over_each_soname(tmp_path, number, is_changed):
    """hipBLAS 3 changed the types of its `Ex` functions, and hipBLAS 1 gave trmm a third matrix."""
    functions = list(storage.Store()["hipblas"].functions)
    library(tmp_path / f"lib/libhipblas.so.{number}", succeeds(*functions))
    expected = {name for name in functions if any(part in name for part in is_changed.split("|"))}
    refused = set(refusals(tmp_path, "hipblas", functions)[0])
    expected -= {"hipblasSyrkEx", "hipblasHerkEx"}  # These are newer than every change.
    assert refused <= expected
    # The 64-bit forms came later: an old library lacks them, which is another error.
    assert refused >= {name for name in expected if number == 2 or not name.endswith(("_64", "WithFlags"))}


@pytest.mark.parametrize(("number", "refused"), [(0, ["hipsparseSpMV"]), (1, []), (4, [])])
def test_hipsparse_renumbered_its_algorithms_after_rocm_5(tmp_path, number, refused):
    functions = ["hipsparseSpMV", "hipsparseCreateCsr"]
    library(tmp_path / f"lib/libhipsparse.so.{number}", succeeds(*functions))
    assert list(refusals(tmp_path, "hipsparse", functions)[0]) == refused


def test_rocm_5_has_hiprtc_in_its_runtime_and_some_symbols_mangled(tmp_path):
    mangled = "_Z23hipDestroySurfaceObjectP13__hip_surface"
    source = succeeds("hipRuntimeGetVersion", "hiprtcVersion", mangled)
    runtime(tmp_path, file="libamdhip64.so.5.2.21153", soname="libamdhip64.so.5", source=source)
    refused, _ = refusals(tmp_path, "hiprtc", ["hiprtcVersion", "hiprtcLinkCreate"], "hip.hipDestroySurfaceObject")
    assert list(refused) == ["hiprtcLinkCreate"]
    assert "(with HIP 5.2.21153) has no symbol hiprtcLinkCreate" in refused["hiprtcLinkCreate"]


@pytest.mark.parametrize(("file", "reported"), [("libamdhip64.so.8", 0), ("libamdhip64.so.7", 100000001)])
def test_a_newer_major_version_warns_once_and_works(tmp_path, file, reported):
    runtime(tmp_path, file=file, source=succeeds(*FUNCTIONS) + stores("hipRuntimeGetVersion", reported))
    library(tmp_path / "lib/libhipblas.so.4", succeeds("hipblasGemmEx"))
    refused, (warning,) = refusals(tmp_path, "hip", FUNCTIONS, "hipblas.hipblasGemmEx")
    assert not refused
    assert f"is newer than any that these bindings ({described('hip')}) know" in warning


def test_a_version_before_the_oldest_warns_and_is_held_to_the_oldest(tmp_path):
    runtime(tmp_path, file="libamdhip64.so.4", source=succeeds(*FUNCTIONS))
    refused, (warning,) = refusals(tmp_path, "hip", FUNCTIONS)
    assert list(refused) == FUNCTIONS[:3]
    assert "(version 4) is older than any" in warning
