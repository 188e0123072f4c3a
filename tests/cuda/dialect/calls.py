"""A CUDA source that calls each of a list of functions, and the running of it."""

import re
from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np

from tests.cuda.dialect import operands

THREADS = 64  # two warps, which share one wavefront on most of AMD's GPUs
_CALLS_IN_A_KERNEL = 16
_START = """
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>
namespace cg = cooperative_groups;
#define AT(T, offset) (reinterpret_cast<T*>(data + offset * rows) + row)
"""
# These stop the kernel, print, need a launch of another kind, or give times and addresses. They are compiled only.
_NOT_RUN = re.compile(
    r"__trap|__brkpt|__assertfail|printf|malloc|free|mem(set|cpy)|clock(64)?|__pm\d|__prof_trigger|__barrier_sync.*"
    r"|__is[A-Z].*|__cvta.*|.*cluster.*|__u128.*|__nv_(associate|memcpy).*|grid_group::sync"
)


@dataclass(frozen=True)
class Function:
    family: str
    name: str
    result: str
    parameters: tuple[str, ...]
    form: str  # the expression that calls it, with a {} for each argument

    @property
    def signature(self):
        names = ascii_lowercase[: len(self.parameters)]
        declared = ", ".join(f"{kind} {name}" for kind, name in zip(self.parameters, names, strict=True))
        return f"{self.result} ({declared}): {self.form.format(*names)}"

    @property
    def is_run(self):
        return not _NOT_RUN.fullmatch(self.name)

    @property
    def outputs(self):
        """The positions of the operands that it writes. The result comes after the parameters."""
        written = [i for i, kind in enumerate(self.parameters) if kind[-1] in "*&" and not kind.startswith("const")]
        return written if self.result == "void" else [*written, len(self.parameters)]

    @property
    def operand_types(self):
        return [operands.stored_type(kind) for kind in (*self.parameters, self.result)]


def _offsets(functions):
    """For each function, the bytes of a row that come before each operand. An operand has an array of its own."""
    offsets, end = [], 0
    for function in functions:
        offsets.append([])
        for kind in function.operand_types:
            offsets[-1].append(end)
            end += operands.row_type(kind).itemsize
    return offsets, end


def _statement(function, offsets):
    *places, result = (f"AT({kind}, {at})" for kind, at in zip(function.operand_types, offsets, strict=True))
    arguments = [
        f"({kind}){place}" if kind.endswith("*") else f"(*{place})"
        for kind, place in zip(function.parameters, places, strict=True)
    ]
    call = function.form.format(*arguments)
    return f"{call};" if function.result == "void" else f"*{result} = ({function.operand_types[-1]})({call});"


def source(functions):
    """Each call has a line of its own. Those that are not to be run wait for a row that does not exist."""
    lines = [_START]
    for number, (function, offsets) in enumerate(zip(functions, _offsets(functions)[0], strict=True)):
        if number % _CALLS_IN_A_KERNEL == 0:
            lines.append(f'extern "C" __global__ void calls{number}(char* data, size_t rows) {{')
            lines.append("const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;")
        guard = "" if function.is_run else f"if (rows == {number + 1} * 1000003ul) "
        lines.append(guard + _statement(function, offsets))
        if (number + 1) % _CALLS_IN_A_KERNEL == 0 or number + 1 == len(functions):
            lines.append("}")
    return "\n".join(lines)


def run(device, image, functions, rows=THREADS):
    """The bytes that each function wrote, by its signature. `image` was compiled from their `source`."""
    offsets, row_size = _offsets(functions)
    data = np.zeros(row_size * rows, np.uint8)
    places = []
    for function, starts in zip(functions, offsets, strict=True):
        sizes = [operands.row_type(kind).itemsize for kind in function.operand_types]
        places.append([data[start * rows : (start + size) * rows] for start, size in zip(starts, sizes, strict=True)])
        for place, values in zip(places[-1], operands.arguments(function, rows), strict=False):
            place[:] = values.reshape(-1).view(np.uint8)
    kernels = [f"calls{number}" for number in range(0, len(functions), _CALLS_IN_A_KERNEL)]
    device.launch(image, kernels, rows // THREADS, THREADS, data, rows)
    return {
        function.signature: b"".join(place[position].tobytes() for position in function.outputs)
        for function, place in zip(functions, places, strict=True)
        if function.is_run
    }
