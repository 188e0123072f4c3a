"""Multiply two batches of matrices with hipDNN, on a stream, with every step spelled out."""

import numpy as np

from hip import check, dnn, hip

rng = np.random.default_rng(0)
first, second = rng.random((4, 32, 64), np.float32), rng.random((4, 64, 16), np.float32)
product = np.empty((4, 32, 16), np.float32)

graph = dnn.Graph().set_io_data_type(dnn.DataType.FLOAT).set_compute_data_type(dnn.DataType.FLOAT)
a, b = dnn.Tensor.create(first.shape, dnn.DataType.FLOAT), dnn.Tensor.create(second.shape, dnn.DataType.FLOAT)
c = graph.matmul(a, b, dnn.MatmulAttributes()).set_output(True)

stream = check(hip.hipStreamCreate())
handle = dnn.Handle(stream)
graph.validate().check()
graph.build_operation_graph(handle).check()
graph.create_execution_plans().check()
graph.check_support().check()
graph.build_plans().check()

memory = {tensor: check(hip.hipMalloc(tensor.nbytes)) for tensor in (a, b, c)}
workspace = dnn.DeviceBuffer(graph.get_workspace_size())
for tensor, array in ((a, first), (b, second)):
    check(hip.hipMemcpyAsync(memory[tensor], array, array.nbytes, hip.hipMemcpyKind.hipMemcpyHostToDevice, stream))
graph.execute(handle, memory, workspace).check()
check(hip.hipMemcpyAsync(product, memory[c], product.nbytes, hip.hipMemcpyKind.hipMemcpyDeviceToHost, stream))
check(hip.hipStreamSynchronize(stream))

np.testing.assert_allclose(product, first @ second, rtol=1e-5)
print(f"The product, by the engine {graph.get_plan_name()}, agrees with NumPy.")

for each in memory.values():
    check(hip.hipFree(each))
dnn.destroy_handle(handle)
check(hip.hipStreamDestroy(stream))
