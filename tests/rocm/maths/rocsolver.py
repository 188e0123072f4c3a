"""The length of each array of a rocSOLVER routine, for one problem of a batch, by the definitions of LAPACK."""

from tests.rocm.maths.storage import general

_COMPLEX_NAMES = {"ung": "org", "unm": "orm", "hee": "sye", "heg": "syg", "het": "syt"}


def _singular_vectors(job, length, economy):
    """How many vectors of `length` elements the job asks for."""
    return {"all": length, "singular": economy}.get(job, 0)


def _reflections(routine, call, m, n):
    order = m if call.first("side") == "left" else n
    match routine:
        case "geqrf" | "geqrf_ptr":
            return {"ipiv": min(m, n)}
        case "orgqr":
            return {"ipiv": call.k}
        case "orgbr":
            return {"ipiv": min(m if call.storev == "rocblas_column_wise" else n, call.k)}
        case "orgtr":
            return {"ipiv": n - 1}
        case "ormqr":
            return {"A": general(order, call.k, call.lda), "ipiv": call.k, "C": general(m, n, call.ldc)}
        case "ormtr":
            return {"A": general(order, order, call.lda), "ipiv": order - 1, "C": general(m, n, call.ldc)}
        case "gebrd":
            return {"D": min(m, n), "E": min(m, n) - 1, "tauq": min(m, n), "taup": min(m, n)}
        case "sytrd":
            return {"D": n, "E": n - 1, "tau": n - 1}
    return None


def _linear_systems(routine, call, m, n):
    match routine:
        case "getrf" | "getrf_npvt" | "sytrf" | "potrf" | "potri":
            return {"ipiv": min(m, n)}
        case "getri_outofplace" | "getri_npvt_outofplace":
            return {"ipiv": n, "C": general(n, n, call.ldc)}
        case "getrs" | "potrs" | "gesv":
            return {"ipiv": n, "B": general(n, call.nrhs, call.ldb)}
        case "gesv_outofplace":
            return {"ipiv": n, "B": general(n, call.nrhs, call.ldb), "X": general(n, call.nrhs, call.ldx)}
        case "gels":
            return {"B": general(max(m, n), call.nrhs, call.ldb)}
        case "gels_outofplace":
            return {"B": general(m, call.nrhs, call.ldb), "X": general(n, call.nrhs, call.ldx)}
    return None


def _spectra(routine, call, m, n):
    match routine:
        case "syevd" | "syevj" | "syevdx_inplace":
            return {"D": n, "W": n, "nev": 1}
        case "sygvd" | "sygvj" | "sygvdx_inplace":
            return {"D": n, "W": n, "nev": 1, "B": general(n, n, call.ldb)}
        case "gesvd" | "gesvdj_notransv" | "gesvdx_notransv":
            count = call.first("iu", default=min(m, n))
            left, right = _singular_vectors(call.left_svect, m, count), _singular_vectors(call.right_svect, n, count)
            # Only gesvd stores the right singular vectors as rows.
            v = general(right, n, call.ldv) if routine == "gesvd" else general(n, right, call.ldv)
            return {"S": count, "U": general(m, left, call.ldu), "V": v, "E": min(m, n) - 1}
    return None


def lengths(routine, call):
    routine = _COMPLEX_NAMES.get(routine[:3], routine[:3]) + routine[3:]
    m, n = call.first("m", "n"), call.first("n")
    for family in (_reflections, _linear_systems, _spectra):
        if found := family(routine, call, m, n):
            return {"A": general(m, n, call.lda), "info": 1} | found
    return None
