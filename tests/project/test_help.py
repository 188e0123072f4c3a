"""What `help()` and the stubs say of every function and class."""

import ast
import builtins
import enum
import importlib
import inspect
import pydoc
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from codegen.description import catalogue
from hip import hip, hipblas, hipsolver
from hip_python_as_cuda import cuda
from hip_python_as_cuda.bindings import driver, runtime

CUDA_MODULES = [f"hip_python_as_cuda.bindings.{name}" for name in ("driver", "runtime", "nvrtc")]
MODULES = [*(f"hip.{name}" for name in catalogue.load()), *CUDA_MODULES]
ANNOTATION_SYNTAX = re.compile(r"\b(span|batches|reach|vector|matrix|ask|recall|value|item|size)\(|\binherited\b")


@cache
def members(module_name):
    module = importlib.import_module(module_name)
    return {name: getattr(module, name) for name in module.__all__}


def functions(module_name):
    return {name: each for name, each in members(module_name).items() if inspect.isroutine(each)}


def section(function, title):
    """The text under each name of a section."""
    found = re.search(rf"^{title}\n-+\n(.*?)\n\n", function.__doc__, re.MULTILINE | re.DOTALL)
    items = re.findall(r"^(\w+) :(.*(?:\n +.*)*)", found[1] if found else "", re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in items}


@pytest.mark.parametrize("module", MODULES)
def test_every_function_starts_with_a_summary_and_links_to_the_vendor(module):
    """`python -m codegen unsummarized` lists the functions that lack a summary."""
    assert functions(module)
    docs = {name: each.__doc__ for name, each in functions(module).items()}
    assert [name for name, doc in docs.items() if doc.startswith("Call the C function")] == []
    assert [name for name, doc in docs.items() if not re.match(r"[A-Z].{8,140}\.\n\n", doc)] == []
    assert [name for name, doc in docs.items() if "References\n----------\nhttps://" not in doc] == []


@pytest.mark.parametrize("module", MODULES)
def test_the_parameters_are_those_of_the_signature(module):
    for name, function in functions(module).items():
        if "The declaration in C" in function.__doc__:
            assert list(section(function, "Parameters")) == list(inspect.signature(function).parameters), name


@pytest.mark.parametrize("module", MODULES)
def test_sizes_are_formulas_of_the_function_s_own_parameters(module):
    allowed = {*members(module), "min", "max", "abs", "ord", "i"}
    for name, function in functions(module).items():
        parameters = section(function, "Parameters")
        assert not ANNOTATION_SYNTAX.search(" ".join(re.findall(r"`[^`]*`", " ".join(parameters.values())))), name
        own = {*parameters, *section(function, "Returns")}
        for text in parameters.values():
            sizes = re.search(r"(must hold at least|size that it needs|size of the memory at) .*", text)
            for formula in re.findall(r"`([^`]*)`", sizes[0] if sizes else ""):
                nodes = list(ast.walk(ast.parse(formula)))
                assert not any(isinstance(node, ast.BoolOp) for node in nodes), (name, formula)
                unknown = {node.id for node in nodes if isinstance(node, ast.Name)} - own - allowed
                assert all(each.isupper() for each in unknown), (name, formula)  # Another library's enum member


@cache
def known_names(modules):
    """The names that a docstring may put in backticks, beside its function's parameters."""
    found = {*dir(builtins), "check", "configure", "DeviceArray", "hipcc", "i"}
    for module in modules:
        found |= set(members(module))
        for each in members(module).values():
            found |= set(dir(each)) if isinstance(each, type) and not isinstance(each, enum.EnumMeta) else set()
    return found


@pytest.mark.parametrize("module", MODULES)
def test_the_names_that_a_docstring_mentions_exist(module):
    known = known_names(tuple(each for each in MODULES if (each in CUDA_MODULES) == (module in CUDA_MODULES)))
    parameters = {name for each in functions(module).values() for name in inspect.signature(each).parameters}
    wrong = {}
    for name, function in functions(module).items():
        own = {*section(function, "Parameters"), *section(function, "Returns")}
        for word in set(re.findall(r"`(\w+)`", function.__doc__)) - own - known:
            if word in parameters or re.match(r"(?i)hip|cu|nccl|amd|roctx|nvrtc", word):
                wrong.setdefault(word, name)
    assert wrong == {}


@pytest.mark.parametrize("module", MODULES)
def test_handles_go_by_their_typedefs(module):
    stub = Path(importlib.import_module(module).__file__.partition(".")[0] + ".pyi").read_text()
    tags = re.compile(r"\b(ihip\w+|_hip[a-z]*[A-Z]\w+|CU[a-z]+_st)\b")
    assert [name for name, each in functions(module).items() if tags.search(each.__doc__)] == []
    assert [line for line in re.findall(r"^(?:def|class) .*", stub, re.MULTILINE) if tags.search(line)] == []


@pytest.mark.parametrize("module", ["hip.types", "hip.dnn", "hip.monitoring", "hip.hip", "hip.hiprtc"])
def test_every_class_and_hand_written_function_has_a_docstring_of_its_own(module):
    found = {name: each.__doc__ for name, each in members(module).items() if callable(each)}
    assert [name for name, doc in found.items() if not doc or doc.startswith(f"{name}(")] == []


def test_help_shows_the_signature_the_summary_and_the_declaration_in_this_order():
    text = " ".join(pydoc.render_doc(hip.hipMemcpy, renderer=pydoc.plaintext).split())
    pieces = [
        "hipMemcpy(dst, src, sizeBytes, kind) Copy bytes",
        "Parameters",
        "It must hold at least `sizeBytes` bytes.",
        "Returns",
        "hipError_t hipMemcpy(void *dst, const void *src, size_t sizeBytes, hipMemcpyKind kind)",
    ]
    assert re.search(".*".join(map(re.escape, pieces)), text), text
    assert "deprecated" in hip.hipCtxCreate.__doc__ and "deprecated" not in text


def test_the_stubs_have_the_same_docstrings():
    stub = ast.parse(Path(hip.__file__).with_name("hip.pyi").read_text())
    docs = {
        each.name: ast.get_docstring(each) for each in stub.body if isinstance(each, ast.FunctionDef | ast.ClassDef)
    }
    assert docs.keys() >= {"hipMemMap", "hipGetDeviceProperties", "hipStream_t", "hipMemcpyKind", "dim3"}
    for name, doc in docs.items():
        assert getattr(hip, name).__doc__.startswith(doc), name


def test_the_cuda_layer_has_hip_s_summaries_in_cuda_s_names():
    assert driver.cuMemMap.__doc__.partition("\n")[0] == hip.hipMemMap.__doc__.partition("\n")[0]
    assert "`cuMemCreate`" in driver.cuMemMap.__doc__
    assert "`cudaStreamNonBlocking`" in section(runtime.cudaStreamCreateWithFlags, "Parameters")["flags"]
    assert "`CU_STREAM_NON_BLOCKING`" in section(driver.cuStreamCreate, "Parameters")["Flags"]
    assert "`CU_DEVICE_CPU`" in section(cuda.cuMemPrefetchAsync, "Parameters")["dstDevice"]
    assert "returns `CUDA_ERROR_NOT_SUPPORTED`" in driver.cuMulticastCreate.__doc__
    assert "does not support" not in driver.cuMemAlloc.__doc__


def test_rocm_bindings_describes_its_own_forms():
    from rocm.bindings import hipfile, rccl

    assert list(section(hipfile.hipFileRead, "Returns")) == ["value", "errno", "hip_error"]
    assert list(section(rccl.ncclGather, "Parameters")) == list(inspect.signature(rccl.ncclGather).parameters)


def stated_size(function, parameter, arguments):
    """The number that a reader of the docstring would work out."""
    text = section(function, "Parameters")[parameter].partition("must hold at least ")[2]
    names = {**members("hip.hipblas"), **arguments}
    for formula, name, value in re.findall(r"`([^`]*)` (?:elements|bytes)(?: if `(\w+)` is `([^`]*)`)?", text):
        if not name or arguments[name] == eval(value, names):
            return eval(formula, names)
    return 0


GEMM = {"m": 3, "n": 5, "k": 7, "lda": 11, "strideA": 100, "batchCount": 2}


@pytest.mark.parametrize(
    ("function", "parameter", "item_size", "arguments"),
    [
        (hip.hipMemsetD2D16, "dst", 1, {"dstPitch": 64, "width": 5, "height": 3}),
        (hipblas.hipblasSaxpy, "y", 4, {"n": 5, "incy": -3}),
        (hipblas.hipblasDgemmStridedBatched, "AP", 8, {**GEMM, "transA": hipblas.HIPBLAS_OP_N}),
        (hipblas.hipblasDgemmStridedBatched, "AP", 8, {**GEMM, "transA": hipblas.HIPBLAS_OP_T}),
        (hipblas.hipblasSgbmv, "AP", 4, {"m": 4, "n": 9, "kl": 1, "ku": 2, "lda": 6}),
        (hipblas.hipblasZhpmv, "AP", 16, {"n": 6}),
        (hipsolver.hipsolverSgesvd, "U", 4, {"jobu": ord("S"), "m": 6, "n": 4, "ldu": 8}),
    ],
)
def test_the_stated_size_is_the_one_that_is_checked(function, parameter, item_size, arguments):
    plenty = np.zeros(1 << 16, np.uint8)
    given = dict.fromkeys(inspect.signature(function).parameters, 1)
    for name, text in section(function, "Parameters").items():
        if name == "handle":
            given[name] = None
        elif text.startswith("number"):
            given[name] = 1.0
        elif "array or address" in text:
            given[name] = plenty
    with pytest.raises(ValueError, match=f"'{parameter}'") as refusal:
        function(**given | arguments | {parameter: plenty[:item_size]})
    assert f"needs {stated_size(function, parameter, arguments) * item_size} bytes" in str(refusal.value)
