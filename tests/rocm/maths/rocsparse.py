"""The length of each array of a rocSPARSE routine, by the definitions of its storage formats."""

import re

from tests.rocm.maths.storage import DEPENDS_ON_DATA, general, operand

_SCALARS = "alpha beta c s result threshold boost_tol boost_val fraction_to_color ncolors position"
_TOTALS = "nnz_C nnz_total_dev_host_ptr bsr_nnz bsr_nnz_devhost"


def _blocks_in(length, block):
    return len(range(0, length, block))


def _block_shape(call, matrix=""):
    """The rows and columns of one block of the matrix with the suffix `matrix`."""
    return [call.first("block_dim", f"{side}_block_dim{matrix}", default=1) for side in ("row", "col")]


def _major_length(call, scheme, matrix):
    """How many rows, columns or rows of blocks a compressed matrix has."""
    if scheme in ("csc", "bsc"):
        return call.first("n", "nb", "cols")
    if scheme == "csr" and hasattr(call, "mb"):
        return call.mb * _block_shape(call)[0]
    if scheme == "csr":
        return call.first("m", "rows")
    if matrix == "_C":
        return _blocks_in(call.mb * call.row_block_dim_A, call.row_block_dim_C)
    return call.mb if hasattr(call, "mb") else _blocks_in(call.m, _block_shape(call)[0])


def _sparse_array(call, name):
    """An array with a name such as csr_row_ptr_A, whose parts tell its format, its role and its matrix."""
    found = re.fullmatch(r"(csr|csc|bsr|bsc|coo|x)_(?:row_|col_)?(val|ind|ptr)(_[A-D])?", name)
    if not found:
        return None
    scheme, role, matrix = found.groups("")
    if role == "ptr":
        return _major_length(call, scheme, matrix) + 1
    blocked = scheme in ("bsr", "bsc")
    entries = call.first("nnzb" if blocked else f"nnz{matrix}")
    if entries is None or matrix == "_C":
        return DEPENDS_ON_DATA
    if role == "ind":
        return entries
    if call.first("copy_values") == "symbolic":
        return 0
    rows, columns = _block_shape(call, matrix)
    return entries * rows * columns


def _products(routine, call):
    block = call.first("block_dim", default=1)
    m, n, k = (call.first(name) if hasattr(call, name) else call.first(f"{name}b", default=0) * block for name in "mnk")
    if call.first("trans", "trans_A", default="none") == "none":
        outer, inner = m, k if routine.endswith("mm") else n
    else:
        outer, inner = k if routine.endswith("mm") else n, m
    match routine:
        case "csrmv" | "bsrmv":
            return {"x": inner, "y": outer}
        case "bsrxmv":
            return {"x": inner, "y": outer, "bsr_mask_ptr": call.size_of_mask} | dict.fromkeys(
                ["bsr_row_ptr", "bsr_end_ptr"], call.mb
            )
        case "gemvi":
            return {"A": general(m, n, call.lda), "y": outer}
        case "csrmm" | "bsrmm":
            return {"B": operand(call.trans_B, inner, n, call.ldb), "C": general(outer, n, call.ldc)}
        case "gemmi":
            rows_of_b = k if call.trans_B == "none" else n
            a, c = operand(call.trans_A, m, k, call.lda), general(m, n, call.ldc)
            return {"A": a, "csr_row_ptr": rows_of_b + 1, "C": c}
        case "csrgemm" | "csrgemm_nnz":
            rows_of_a, rows_of_b = m if call.trans_A == "none" else k, k if call.trans_B == "none" else n
            return {"csr_row_ptr_A": rows_of_a + 1, "csr_row_ptr_B": rows_of_b + 1}
        case "csrsv_solve" | "bsrsv_solve":
            return {"x": m, "y": m}
        case "csrsm_analysis" | "csrsm_solve" | "bsrsm_solve":
            operation = call.first("trans_B", "trans_X")
            leading = {"B": call.ldb, "X": call.first("ldx", default=0)}
            return {name: operand(operation, m, call.nrhs, ld) for name, ld in leading.items()}
        case "hybmv" | "hyb2csr":
            return dict.fromkeys(call.pointers.keys() - {"alpha", "beta"}, DEPENDS_ON_DATA)
        case "axpyi" | "doti" | "dotci" | "gthr" | "gthrz" | "roti" | "sctr":
            return {"y": DEPENDS_ON_DATA}
    return {}


def _banded_systems(routine, call):
    diagonals = ["ds", "dl", "d", "du", "dw", "x"]
    match routine:
        case "gtsv" | "gtsv_no_pivot":
            return dict.fromkeys(diagonals, call.m) | {"B": general(call.m, call.n, call.ldb)}
        case "gtsv_no_pivot_strided_batch":
            return dict.fromkeys(diagonals, general(call.m, call.batch_count, call.batch_stride))
        case "gtsv_interleaved_batch" | "gpsv_interleaved_batch":
            return dict.fromkeys(diagonals, general(call.batch_count, call.m, call.batch_stride))
    return {}


def _descriptors(routine, call):
    match routine.replace("_const", ""):
        case "create_spvec_descr":
            return {"indices": call.nnz, "values": call.nnz}
        case "create_dnvec_descr":
            return {"values": call.size}
        case "create_dnmat_descr":
            shape = (call.cols, call.rows) if call.order == "row" else (call.rows, call.cols)
            return {"values": general(*shape, call.ld)}
        case "create_coo_aos_descr":
            return {"coo_ind": 2 * call.nnz}
        case "create_bell_descr":
            blocks = _blocks_in(call.rows, call.ell_block_dim) * _blocks_in(call.ell_cols, call.ell_block_dim)
            return {"ell_col_ind": blocks, "ell_val": call.rows * call.ell_cols}
    return {}


def _conversions(call):
    m, n = call.first("m"), call.first("n")
    found = dict.fromkeys(["nnz_per_row", "nnz_per_rows", "coloring", "reordering"], m)
    found |= {"nnz_per_columns": n, "p": n, "perm": call.first("nnz")}
    found["nnz_per_row_columns"] = m if call.first("dir") == "row" else n
    if "A" in call.pointers:
        found["A"] = general(m, n, call.first("lda", "ld"))
    return found


def lengths(routine, call):
    found = {name: _sparse_array(call, name) for name in call.pointers if routine != "hyb2csr"}
    found |= dict.fromkeys(f"{_SCALARS} {_TOTALS}".split(), 1) | {"temp_buffer": DEPENDS_ON_DATA}
    return (
        found
        | _conversions(call)
        | _products(routine, call)
        | _banded_systems(routine, call)
        | _descriptors(routine, call)
    )
