"""What the hipDNN examples share. matmul.py shows these steps in place."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from hip import check, dnn, hip

Array = NDArray[Any]


def new_graph(io_type: dnn.DataType = dnn.DataType.FLOAT) -> dnn.Graph:
    graph = dnn.Graph().set_io_data_type(io_type).set_intermediate_data_type(dnn.DataType.FLOAT)
    return graph.set_compute_data_type(dnn.DataType.FLOAT)


def run(graph: dnn.Graph, inputs: dict[dnn.Tensor, Array], output: dnn.Tensor) -> Array:
    """Builds and executes the graph. The output has the inputs' type."""
    handle = dnn.Handle()
    output.set_output(True)
    graph.build(handle).check()
    buffers = {tensor: dnn.DeviceBuffer(tensor.nbytes) for tensor in [*inputs, output]}
    for tensor, array in inputs.items():
        buffers[tensor].copy_from_host(array.tobytes())
    workspace = dnn.DeviceBuffer(graph.get_workspace_size())
    graph.execute(handle, buffers, workspace).check()
    check(hip.hipDeviceSynchronize())
    dtype = next(iter(inputs.values())).dtype
    strides = [stride * dtype.itemsize for stride in output.get_stride()]
    return np.ndarray(output.get_dim(), dtype, buffers[output].copy_to_host(), strides=strides)


def patches(images: Array) -> Array:
    """Each pixel's 3 x 3 neighbourhood, with zeros beyond the edges, as (N, C, H, W, 3, 3)."""
    padded = np.pad(images.astype(np.float64), [(0, 0), (0, 0), (1, 1), (1, 1)])
    return sliding_window_view(padded, (3, 3), (2, 3))  # type: ignore[call-overload, no-any-return, unused-ignore]
