"""`hipMalloc` returns a DeviceArray. Given a shape and a type, it slices into views as a NumPy array does."""

import numpy as np
from common import free, to_device, to_host

from hip import check, hip

expected = np.arange(24, dtype=np.int32).reshape(4, 6)
table = to_device(expected).configure(shape=expected.shape, typestr="int32")

# A row, or a run of rows, is contiguous: any call takes it as a pointer.
check(hip.hipMemset(table[1], 0, expected[1].nbytes))
check(hip.hipMemcpy(table[2:], table[:2], expected[:2].nbytes, hip.hipMemcpyKind.hipMemcpyDeviceToDevice))
expected[1] = 0
expected[2:] = expected[:2]

# A column is not, and a call that would run over its gaps is refused before it touches anything.
try:
    hip.hipMemset(table[:, 0], 0, expected[:, 0].nbytes)
except ValueError as error:
    print(f"Refused: {error}")
else:
    raise AssertionError("a strided view was taken for contiguous memory")

np.testing.assert_array_equal(to_host(table, expected), expected)
print(f"table[1:3] has the shape {table[1:3].shape}, and holds\n{to_host(table[1:3], expected[1:3])}")
free(table)
