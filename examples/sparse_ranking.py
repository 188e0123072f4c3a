"""Rank linked pages with hipSPARSE: multiply by the sparse matrix of links until the ranks settle."""

import numpy as np
import scipy.sparse
from common import free, to_device, to_host

from hip import check, hip, hipsparse

PAGES, LINKS_EACH, DAMPING = 200, 4, 0.85
sources = np.repeat(np.arange(PAGES), LINKS_EACH)
targets = np.random.default_rng(0).integers(PAGES, size=len(sources))
links = scipy.sparse.csr_array((np.full(len(sources), 1 / LINKS_EACH), (targets, sources)), (PAGES, PAGES))
uniform = np.full(PAGES, 1 / PAGES)

offsets, columns = to_device(links.indptr.astype(np.int32)), to_device(links.indices.astype(np.int32))
weights, ranks, new_ranks, restart = (to_device(each) for each in (links.data, uniform, uniform, uniform))

handle = check(hipsparse.hipsparseCreate())
index, base, double = hipsparse.HIPSPARSE_INDEX_32I, hipsparse.HIPSPARSE_INDEX_BASE_ZERO, hip.hipDataType.HIP_R_64F
matrix = check(
    hipsparse.hipsparseCreateCsr(PAGES, PAGES, links.nnz, offsets, columns, weights, index, index, base, double)
)
x, y = (check(hipsparse.hipsparseCreateDnVec(PAGES, values, double)) for values in (ranks, new_ranks))

# y = DAMPING * matrix @ x + (1 - DAMPING) * y
alpha, beta = np.array([DAMPING]), np.array([1 - DAMPING])
as_it_is, algorithm = hipsparse.HIPSPARSE_OPERATION_NON_TRANSPOSE, hipsparse.HIPSPARSE_SPMV_ALG_DEFAULT
product = handle, as_it_is, alpha, matrix, x, beta, y, double, algorithm
# If the product needs no bytes, hipMalloc gives a null pointer, and ROCm accepts no other.
buffer = check(hip.hipMalloc(check(hipsparse.hipsparseSpMV_bufferSize(*product))))
for _ in range(60):
    check(hip.hipMemcpyDtoD(new_ranks, restart, uniform.nbytes))
    check(hipsparse.hipsparseSpMV(*product, buffer))
    check(hip.hipMemcpyDtoD(ranks, new_ranks, uniform.nbytes))

result = to_host(ranks, uniform)
np.testing.assert_allclose(result, np.linalg.solve(np.eye(PAGES) - DAMPING * links.toarray(), beta * uniform))
print(f"Page {result.argmax()} comes first, with {result.max():.2%} of the visits.")

for vector in (x, y):
    check(hipsparse.hipsparseDestroyDnVec(vector))
check(hipsparse.hipsparseDestroySpMat(matrix))
check(hipsparse.hipsparseDestroy(handle))
free(offsets, columns, weights, ranks, new_ranks, restart, buffer)
