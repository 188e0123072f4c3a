"""The length of each array of a rocBLAS routine, for one problem of a batch, by the definitions of the BLAS."""

from tests.rocm.maths.storage import band, general, operand, packed, triangular_band, vector

LEVEL_1 = {"amax", "amin", "asum", "axpy", "copy", "dot", "dotc", "dotu", "nrm2", "rot", "rotm", "scal", "swap"}


def _level_1(routine, call):
    if routine in LEVEL_1:
        x, y = vector(call.n, call.incx), vector(call.n, call.first("incy", default=0))
        return {"x": x, "y": y, "c": 1, "s": 1, "param": 5, "result": 1, "results": 1}
    if routine in ("rotg", "rotmg"):
        return {"param": 5} | dict.fromkeys(["a", "b", "c", "s", "d1", "d2", "x1", "y1"], 1)
    return None


def _level_2(routine, call):
    n = x = y = call.first("n", "m")
    if routine in ("gemv", "gbmv"):
        x, y = (n, call.m) if call.first("trans", "transA") == "none" else (call.m, n)
    match routine:
        case "gemv":
            matrix = general(call.m, n, call.lda)
        case "gbmv":
            matrix = band(call.m, n, call.kl, call.ku, call.lda)
        case "ger" | "gerc" | "geru":
            matrix, x = general(call.m, n, call.lda), call.m
        case "hbmv" | "sbmv" | "tbmv" | "tbsv":
            matrix = triangular_band(call.uplo, n, call.k, call.lda)
        case "hemv" | "symv" | "her" | "her2" | "syr" | "syr2" | "trmv" | "trsv":
            matrix = general(n, n, call.lda)
        case "hpmv" | "spmv" | "hpr" | "hpr2" | "spr" | "spr2" | "tpmv" | "tpsv":
            matrix = packed(n)
        case _:
            return None
    return {"A": matrix, "AP": matrix, "x": vector(x, call.incx), "y": vector(y, call.first("incy", default=0))}


def _level_3(routine, call):
    m, n, k = call.first("m"), call.first("n"), call.first("k")
    lda, ldb, ldc = (call.first(name, default=0) for name in ("lda", "ldb", "ldc"))
    order = m if call.first("side") == "left" else n
    match routine:
        case "gemm":
            a, b, c = operand(call.transA, m, k, lda), operand(call.transB, k, n, ldb), general(m, n, ldc)
            return {"A": a, "B": b, "C": c, "a": a, "b": b, "c": c, "d": c}
        case "geam":
            return {"A": operand(call.transA, m, n, lda), "B": operand(call.transB, m, n, ldb), "C": general(m, n, ldc)}
        case "hemm" | "symm" | "trmm" | "trsm":
            inverses = call.first("invA_size")
            return {"A": general(order, order, lda), "B": general(m, n, ldb), "C": general(m, n, ldc), "invA": inverses}
        case "herk" | "syrk" | "her2k" | "syr2k" | "herkx" | "syrkx":
            operation = call.first("trans", "transA")
            return {"A": operand(operation, n, k, lda), "B": operand(operation, n, k, ldb), "C": general(n, n, ldc)}
        case "trtri":
            return {"A": general(n, n, lda), "invA": general(n, n, call.ldinvA)}
        case "dgmm":
            return {"A": general(m, n, lda), "x": vector(order, call.incx), "C": general(m, n, ldc)}
    return None


def _transfers(routine, call):
    """These count bytes."""
    match routine.removesuffix("_async"):
        case "set_vector" | "get_vector":
            lengths = {"x": vector(call.n, call.incx), "y": vector(call.n, call.incy)}
        case "set_matrix" | "get_matrix":
            lengths = {"a": general(call.rows, call.cols, call.lda), "b": general(call.rows, call.cols, call.ldb)}
        case _:
            return None
    return {name: length * call.elem_size for name, length in lengths.items()}


def lengths(routine, call):
    for family in (_level_1, _level_2, _level_3, _transfers):
        if found := family(routine, call):
            return {"alpha": 1, "beta": 1} | found
    return None
