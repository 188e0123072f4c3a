"""Builds a graph over seeded arrays, runs it, and compares each output with a float64 reference."""

import ml_dtypes
import numpy as np
import pytest

from hip import dnn
from hip.dnn import DataType

DTYPES = {
    DataType.FLOAT: np.float32, DataType.HALF: np.float16, DataType.BFLOAT16: ml_dtypes.bfloat16,
    DataType.DOUBLE: np.float64, DataType.INT8: np.int8, DataType.UINT8: np.uint8, DataType.INT32: np.int32,
    DataType.INT64: np.int64, DataType.BOOLEAN: np.bool_,
}  # fmt: skip
# Of the reference's largest magnitude.
TOLERANCES = {DataType.FLOAT: 2e-5, DataType.HALF: 3e-3, DataType.BFLOAT16: 2e-2, DataType.DOUBLE: 1e-12}
KERNELS = "GENERATED_KERNELS"
POISON = 0x5B


def variants(kernels=True):
    """Each type on the best engine, with packed, channels-last and arbitrary strides; and one on generated kernels."""
    chosen = [
        ("FLOAT", "packed", ""), ("FLOAT", "last", ""), ("FLOAT", "any", ""), ("HALF", "packed", ""),
        ("HALF", "last", ""), ("BFLOAT16", "last", ""), ("BFLOAT16", "any", ""),
    ] + [("HALF", "any", KERNELS)] * kernels  # fmt: skip
    cases = [pytest.param((*each, seed), id="-".join(filter(None, each))) for seed, each in enumerate(chosen)]
    return pytest.mark.parametrize("case", cases, indirect=True)


def gradient(function, arguments, which, seed):
    """Of `sum(function(*arguments) * seed)` with respect to one argument, by central differences."""
    arguments = [np.array(each, np.float64) for each in arguments]
    varied, result, step = arguments[which], np.zeros(arguments[which].shape), 1e-5
    for index in np.ndindex(varied.shape):
        middle = varied[index]
        varied[index] = middle + step
        above = np.sum(function(*arguments) * seed)
        varied[index] = middle - step
        result[index] = (above - np.sum(function(*arguments) * seed)) / (2 * step)
        varied[index] = middle
    return result


def float_graph(io=DataType.FLOAT):
    graph = dnn.Graph().set_io_data_type(io).set_intermediate_data_type(DataType.FLOAT)
    return graph.set_compute_data_type(DataType.DOUBLE if io is DataType.DOUBLE else DataType.FLOAT)


def pointwise(graph, mode, *inputs):
    return graph.pointwise(*inputs, dnn.PointwiseAttributes().set_mode(dnn.PointwiseMode[mode]))


def upload(array):
    buffer = dnn.DeviceBuffer(array.nbytes)
    buffer.copy_from_host(array.tobytes())
    return buffer


def download(buffer, dtype=np.float32):
    return np.frombuffer(buffer.copy_to_host(), dtype)


def _storage(tensor):
    """Poisoned memory for a tensor, and the view of its elements."""
    dtype = np.dtype(DTYPES[tensor.get_data_type()])
    length = 1 + sum((dim - 1) * stride for dim, stride in zip(tensor.get_dim(), tensor.get_stride(), strict=True))
    memory = np.full((length + 4) * dtype.itemsize, POISON, np.uint8)
    return memory, np.ndarray(tensor.get_dim(), dtype, memory, 0, [s * dtype.itemsize for s in tensor.get_stride()])


class Case:
    def __init__(self, handle, data_type="FLOAT", layout="packed", engine="", seed=0):
        self.handle, self.data_type, self.layout, self.engine = handle, DataType[data_type], layout, engine
        self.random = np.random.default_rng(seed)
        self.graph = float_graph(self.data_type)
        self.pack, self._expected = {}, {}

    def sizes(self, *ranges):
        return [int(self.random.integers(low, high + 1)) for low, high in ranges]

    def strides(self, dims, layout=None):
        layout, axes = layout or self.layout, list(range(len(dims)))
        if layout != "packed":
            axes = [*axes[:1], *axes[2:], *axes[1:2]] if layout == "last" else list(self.random.permutation(axes))
        strides, step = [0] * len(dims), 1
        for axis in reversed(axes):
            strides[axis] = step
            step *= dims[axis] + (int(self.random.integers(2)) if layout == "any" else 0)
        return strides

    def given(self, values, data_type=None, layout=None):
        """A tensor that holds `values`, and those values as it rounds them."""
        dims = list(np.shape(values))
        tensor = dnn.Tensor.create(dims, data_type or self.data_type).set_stride(self.strides(dims, layout))
        memory, view = _storage(tensor)
        view[...] = values
        self.pack[tensor] = upload(memory)
        with np.errstate(invalid="ignore"):
            return tensor, view.astype(np.float64)

    def input(self, dims, low=-1, high=1, data_type=None, layout=None):
        return self.given(self.random.uniform(low, high, dims), data_type, layout)

    def expect(self, tensor, reference, data_type=None, where=True, layout=None):
        """Makes `tensor` an output. Its dims, and its strides unless they are arbitrary, are left to inference."""
        tensor.set_output(True).set_data_type(data_type or self.data_type)
        if layout or self.layout == "any":
            tensor.set_stride(self.strides(reference.shape, layout))
        self._expected[tensor] = reference, where

    def run(self):
        graph = self.graph.set_preferred_engine_id_ext(self.engine)
        graph.build(self.handle).check()
        assert self.engine in ("", graph.get_plan_name())
        print(*graph.get_plan_steps(), sep="\n")
        self.pack |= {tensor: upload(_storage(tensor)[0]) for tensor in self._expected}
        workspace = upload(np.full(graph.get_workspace_size(), 0xFF, np.uint8))
        graph.execute(self.handle, {key: each for key, each in self.pack.items() if key.has_uid()}, workspace).check()
        for number, (tensor, (reference, where)) in enumerate(self._expected.items()):
            assert tensor.get_dim() == list(reference.shape)
            memory, view = _storage(tensor)
            memory[...] = download(self.pack[tensor], np.uint8)
            self.compare(view.astype(np.float64), reference, where, f"output {number}, {tensor!r}")
            view[...] = _storage(tensor)[1]
            assert (memory == POISON).all(), f"{tensor!r} was written between or beyond its elements"

    def compare(self, found, reference, where=True, message=""):
        found, reference = np.where(where, found, 0), np.where(where, reference, 0)
        largest = np.abs(reference[np.isfinite(reference)]).max(initial=1e-3)
        np.testing.assert_allclose(found, reference, 0, TOLERANCES[self.data_type] * largest, err_msg=message)
