"""A definition states a problem and works out its answer in place. Here it is put to hipBLAS and compared."""

import re
import zlib
from dataclasses import dataclass

import numpy as np

from codegen.description.storage import Store
from hip import check, hipblas
from tests.support.operands import PRECISIONS, assert_close, data_type, random, real_type

_FUNCTIONS = Store()["hipblas"].functions
_TYPED = re.compile(
    r"hipblas(?P<prefix>I[sdcz]|Bf|Sc(?=asum|nrm2)|Dz|Cs(?=scal|rot)|Zd(?=scal|rot)|[SDCZH])(?!et[A-Z]|reate|estroy|tatus)"
    r"(?P<name>[a-z0-9]+)(?P<form>Batched|StridedBatched|)(_64)?"
)
_UNTYPED = re.compile(
    r"hipblas(?P<prefix>)(?P<name>Gemm|Axpy|Dotc?|Nrm2|Rot|Scal)(?P<form>Batched|StridedBatched|)Ex(WithFlags)?(_64)?"
)
ROUTINES = {name: found for name in _FUNCTIONS if (found := _UNTYPED.fullmatch(name) or _TYPED.fullmatch(name))}


def _is_everywhere(symbol, prefix, name, form):
    """hipBLAS documents that the others are not supported on NVIDIA GPUs."""
    if "WithFlags" in symbol or (prefix in ("H", "Bf") and name != "gemm") or (prefix in ("C", "Z") and name == "spr"):
        return False
    if name in ("getrf", "getrs", "getri", "geqrf", "gels"):
        return form == "Batched"
    return name.lower() in ("gemm", "gemv") or (name, form) == ("trsm", "Batched") or not (form or name == "trtri")


EVERYWHERE = [symbol for symbol, found in ROUTINES.items() if _is_everywhere(symbol, **found.groupdict())]
DEFINITIONS = {}
ANYTHING = np.nan  # in an answer, what the routine may leave as it likes
_ENUMS = {"trans": "OP", "transB": "OP", "uplo": "FILL_MODE", "diag": "DIAG", "side": "SIDE"}
_SYNONYMS = {"AP": "A", "BP": "B", "CP": "C", "transA": "trans", "strideP": "strideipiv", "stride_invA": "strideinvA"}


def defines(*names):
    def register(function):
        DEFINITIONS.update(dict.fromkeys(names, function))
        return function

    return register


@dataclass
class Operand:
    before: np.ndarray  # all of its storage, gaps included
    after: np.ndarray
    place: str  # "device", "host", or "mode" where the pointer mode decides


class Problem:
    """All problems of a batch get the same draws from `plan`, and different ones from `data`."""

    def __init__(self, routine, dtype, seed, index):
        self.prefix, self.name, self.form = routine["prefix"], routine["name"].lower(), routine["form"]
        self.dtype, self.real = np.dtype(dtype), real_type(dtype)
        self.plan, self.data = np.random.default_rng(seed), np.random.default_rng([seed, index + 1])
        self.numbers, self.operands = {}, {}

    def size(self, name, least=1, most=9):
        self.numbers[name] = int(self.plan.integers(least, most + 1))
        return self.numbers[name]

    def choice(self, name, *options):
        chosen = str(self.plan.choice(options))
        self.numbers[name] = getattr(hipblas, f"HIPBLAS_{_ENUMS[name]}_{chosen}")
        return chosen

    def random(self, *shape):
        return random(self.data, shape, self.dtype)

    def _place(self, name, values, length, view_of, place):
        storage = (9 * random(self.data, length, np.float64)).astype(values.dtype)
        view_of(storage)[...] = values
        self.operands[name] = Operand(storage.copy(), storage, place)
        return view_of(storage)

    def array(self, name, values, place="device"):
        return self._place(name, values, len(values), lambda storage: storage, place)

    def scalar(self, name, real=False):
        return self.array(name, random(self.plan, 1, self.real if real else self.dtype), "mode")[0]

    def vector(self, name, length, backwards=True):
        step = self.numbers[f"inc{name}"] = int(self.plan.choice([1, 2, 3, -1, -2] if backwards else [1, 2, 3]))
        return self._place(name, self.random(length), (length - 1) * abs(step) + 1, lambda s: s[::step], "device")

    def matrix(self, name, values):
        rows, columns = values.shape
        leading = self.size(f"ld{name.lower() if len(name) == 1 else name}", rows, rows + 3)
        return self._place(name, values, leading * columns, lambda s: s.reshape(columns, leading).T[:rows], "device")


def _dtypes(prefix):
    if prefix == "Bf":
        import ml_dtypes

        return [ml_dtypes.bfloat16]
    letter = prefix[1].upper() if prefix[:1] == "I" or prefix in ("Sc", "Dz") else prefix[:1]
    return list(PRECISIONS.values()) if not prefix else [{**PRECISIONS, "H": np.float16}[letter]]


def _untyped_arguments(problem):
    types = {f"{name.lower()}Type": data_type(each.after.dtype) for name, each in problem.operands.items()}
    types["csType"] = types.get("sType")
    types["executionType"] = types.get("resultType" if problem.name == "nrm2" else "xType")
    compute = hipblas.hipblasComputeType_t[f"HIPBLAS_COMPUTE_{8 * problem.real.itemsize}F"]
    return types | {"computeType": compute, "algo": hipblas.HIPBLAS_GEMM_DEFAULT, "flags": 0}


def _solve(handle, upload, symbol, problems, on_host):
    first, params = problems[0], _FUNCTIONS[symbol].params[1:]
    names = [_SYNONYMS.get(param.name, param.name) for param in params]
    values = {**first.numbers, "batchCount": len(problems), **(_untyped_arguments(first) if not first.prefix else {})}
    spelled = {name: str(param.type) for name, param in zip(names, params, strict=True)}
    stored = {}
    for name, operand in first.operands.items():
        stride = next((each for each in names if each.lower() == f"stride{name.lower()}"), None)
        is_indirect = spelled[name].count("*") == 2 or (first.form == "Batched" and name in "xy")
        is_shared = operand.place == "host" or (operand.place == "mode" and not stride and not is_indirect)
        members = [each.operands[name] for each in (problems[:1] if is_shared and name != "result" else problems)]
        gap = np.ones(2 * bool(stride or is_indirect), operand.before.dtype)
        before, after = (
            np.stack([np.concatenate([getattr(m, when), gap]) for m in members]) for when in ("before", "after")
        )
        stays = operand.place == "host" or (operand.place == "mode" and on_host)
        values[name] = before.view(np.uint8) if stays else upload(before, "C")
        stored[name] = (before.copy if stays else values[name].get), after
        values[stride] = before.shape[1]
        if is_indirect:
            values[name] = upload(np.arange(len(members), dtype=np.uint64) * before[0].nbytes + values[name].address)
    check(hipblas.hipblasSetPointerMode(handle, hipblas.hipblasPointerMode_t(int(not on_host))))
    check(getattr(hipblas, symbol)(handle, *(values[name] for name in names)))
    for name, (fetch, expected) in stored.items():
        matters = ~np.isnan(expected)
        assert_close(fetch()[matters], expected[matters], f"{name} with {first.numbers}")


def check_routine(handle, upload, symbol, repeats):
    """Repeats alternate between the pointer modes."""
    routine = ROUTINES[symbol]
    name, form = routine["name"].lower(), routine["form"]
    for dtype in _dtypes(routine["prefix"]):
        for repeat in range(repeats):
            seed = zlib.crc32(f"{symbol} {repeat}".encode())
            problems = [Problem(routine, dtype, seed, index) for index in range(3 if form else 1)]
            for problem in problems:
                DEFINITIONS[name](problem)
                if symbol.endswith("_64") and name in ("amax", "amin"):
                    result = problem.operands["result"]
                    result.before, result.after = result.before.astype(np.int64), result.after.astype(np.int64)
            is_device_only = form and name in ("rotg", "rotm", "rotmg")
            _solve(handle, upload, symbol, problems, on_host=repeat % 2 == 0 and not is_device_only)
