"""A `cudnn.pygraph` over seeded host arrays, whose outputs are compared with float64 references."""

import numpy as np

from hip_python_as_cuda import cudnn

FLOAT = cudnn.data_type.FLOAT


class Program:
    def __init__(self, engine="", **options):
        self.graph = cudnn.pygraph(
            io_data_type=np.float32, intermediate_data_type=FLOAT, compute_data_type=FLOAT, **options
        )
        self.graph.graph.set_preferred_engine_id_ext(engine)
        self.pack, self.random = {}, np.random.default_rng(0)

    def given(self, values):
        self.pack[tensor := self.graph.tensor_like(values)] = values
        return tensor

    def input(self, *dims):
        values = self.random.uniform(0.25, 1, dims).astype(np.float32)
        return self.given(values), values.astype(float)

    def results(self, shapes):
        """Builds and executes the graph, and returns the arrays of the tensors that `shapes` gives the dims of."""
        for tensor, shape in shapes.items():
            tensor.set_output(True).set_dim(shape)
        self.graph.build([cudnn.heur_mode.A, cudnn.heur_mode.FALLBACK])
        for tensor, shape in shapes.items():
            dtype = np.dtype(cudnn.datatypes.DTYPE_NAMES[tensor.get_data_type()])
            strides = [dtype.itemsize * each for each in tensor.get_stride()]
            self.pack[tensor] = np.ndarray(shape, dtype, bytearray(tensor.nbytes), strides=strides)
        self.graph.execute({None: None, **self.pack}, np.empty(self.graph.get_workspace_size(), np.uint8))
        return [self.pack[tensor] for tensor in shapes]

    def run(self, expected, tolerance=1e-4):
        results = self.results({tensor: reference.shape for tensor, reference in expected.items()})
        for found, reference in zip(results, expected.values(), strict=True):
            np.testing.assert_allclose(found, reference, tolerance, tolerance)
