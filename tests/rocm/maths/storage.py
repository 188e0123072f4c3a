"""The storage schemes of BLAS and LAPACK. Each function gives the length of the shortest array that holds the object.

The lengths come from listing where the elements are, so that they share no formula with the annotations.
"""

DEPENDS_ON_DATA = object()  # as a length: it follows from the contents of an array, or from a handle


def _holding(places):
    return max(places, default=-1) + 1


def vector(n, increment):
    """With a negative increment the first element is at the far end, and the pointer is still the lowest address."""
    first = 0 if increment >= 0 else (1 - n) * increment
    return _holding(first + i * increment for i in range(n))


def general(rows, columns, leading):
    return _holding(i + j * leading for i in range(rows) for j in range(columns))


def operand(operation, rows, columns, leading):
    """A matrix that has `rows` and `columns` after the operation."""
    return general(rows, columns, leading) if operation == "none" else general(columns, rows, leading)


def band(rows, columns, below, above, leading):
    inside = [(i, j) for i in range(rows) for j in range(columns) if -above <= i - j <= below]
    return _holding(above + i - j + j * leading for i, j in inside)


def triangular_band(uplo, n, k, leading):
    return band(n, n, 0, k, leading) if uplo == "upper" else band(n, n, k, 0, leading)


def packed(n):
    return sum(range(n + 1))
