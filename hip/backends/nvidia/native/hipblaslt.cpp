// hipBLASLt's attributes, whose values are enums behind `void *`, and its algorithms, which are too small for CUDA's.
#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <vector>

#include "nvidia/hipblaslt.h"

namespace {

// A HIP algorithm holds an index into this table, counted from 1. Each distinct algorithm is kept once.
class Algorithms {
public:
    hipblasLtMatmulAlgo_t add(const nv_cublasLtMatmulAlgo_t &theirs, size_t workspace_bytes) {
        Key key;
        std::copy_n(theirs.data, key.size(), key.begin());
        std::lock_guard guard(lock);
        uint64_t &place = places[key];
        if (!place) {
            kept.push_back(theirs);
            place = kept.size();
        }
        hipblasLtMatmulAlgo_t ours{{}, workspace_bytes};
        memcpy(ours.data, &place, sizeof place);
        return ours;
    }

    bool find(const hipblasLtMatmulAlgo_t &ours, nv_cublasLtMatmulAlgo_t &theirs) {
        uint64_t place;
        memcpy(&place, ours.data, sizeof place);
        std::lock_guard guard(lock);
        if (!place || place > kept.size()) return false;
        theirs = kept[place - 1];
        return true;
    }

private:
    using Key = std::array<uint64_t, sizeof(nv_cublasLtMatmulAlgo_t) / sizeof(uint64_t)>;
    std::mutex lock;
    std::map<Key, uint64_t> places;
    std::vector<nv_cublasLtMatmulAlgo_t> kept;
};
Algorithms &algorithms = *new Algorithms;

constexpr int MOST_ALGORITHMS = 1024;  // far more than cuBLASLt finds

// `set(buffer, size)` gives CUDA the value.
template <class Ours, class Theirs, class Set> hipblasStatus_t set_enum(const void *buffer, size_t size, Set set) {
    if (!buffer || size != sizeof(Ours)) return HIPBLAS_STATUS_INVALID_VALUE;
    Ours ours;
    Theirs theirs;
    memcpy(&ours, buffer, size);
    CONVERT(ours, theirs);
    return set(&theirs, sizeof theirs);
}

// Converts in place what CUDA has written.
hipblasStatus_t operation_to_hip(void *buffer, size_t size) {
    if (!buffer || size < sizeof(hipblasOperation_t)) return HIPBLAS_STATUS_SUCCESS;
    nv_cublasOperation_t theirs;
    hipblasOperation_t ours;
    memcpy(&theirs, buffer, sizeof theirs);
    CONVERT(theirs, ours);
    memcpy(buffer, &ours, sizeof ours);
    return HIPBLAS_STATUS_SUCCESS;
}

bool is_operation(hipblasLtMatmulDescAttributes_t attribute) {
    return attribute == HIPBLASLT_MATMUL_DESC_TRANSA || attribute == HIPBLASLT_MATMUL_DESC_TRANSB;
}

bool is_operation(hipblasLtMatrixTransformDescAttributes_t attribute) {
    return attribute == HIPBLASLT_MATRIX_TRANSFORM_DESC_TRANSA || attribute == HIPBLASLT_MATRIX_TRANSFORM_DESC_TRANSB;
}

// hipBLASLt ignores a bias that the epilogue does not use, and cuBLASLt refuses it. `copy` is where one is left out.
nv_cublasLtMatmulDesc_t without_unused_bias(hipblasLtMatmulDesc_t ours, nv_cublasLtMatmulDescOpaque_t &copy) {
    auto theirs = (nv_cublasLtMatmulDesc_t)ours;
    auto get = [=](nv_cublasLtMatmulDescAttributes_t attribute, auto &value) {
        size_t written;
        return !nv_cublasLtMatmulDescGetAttribute(theirs, attribute, &value, sizeof value, &written);
    };
    void *bias;
    uint32_t epilogue;
    constexpr uint32_t USE_BIAS = HIPBLASLT_EPILOGUE_BIAS | HIPBLASLT_EPILOGUE_BGRADA | HIPBLASLT_EPILOGUE_BGRADB |
                                  (HIPBLASLT_EPILOGUE_DGELU_BGRAD ^ HIPBLASLT_EPILOGUE_DGELU);
    if (!ours || !get(nv_CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias) || !bias) return theirs;
    if (!get(nv_CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue) || epilogue & USE_BIAS) return theirs;
    copy = *theirs;
    bias = nullptr;
    nv_cublasLtMatmulDescSetAttribute(&copy, nv_CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias, sizeof bias);
    return &copy;
}

}  // namespace

hipblasStatus_t hipblasLtGetVersion(hipblasLtHandle_t handle, int *version) {
    if (!handle) return HIPBLAS_STATUS_NOT_INITIALIZED;
    if (!version) return HIPBLAS_STATUS_INVALID_VALUE;
    *version = nv_cublasLtGetVersion();
    return HIPBLAS_STATUS_SUCCESS;
}

hipblasStatus_t hipblasLtMatmulDescSetAttribute(hipblasLtMatmulDesc_t descriptor,
                                                hipblasLtMatmulDescAttributes_t attribute, const void *buffer,
                                                size_t size) {
    nv_cublasLtMatmulDescAttributes_t theirs;
    CONVERT(attribute, theirs);
    auto set = [=](const void *value, size_t bytes) {
        return status(nv_cublasLtMatmulDescSetAttribute((nv_cublasLtMatmulDesc_t)descriptor, theirs, value, bytes));
    };
    if (is_operation(attribute)) return set_enum<hipblasOperation_t, nv_cublasOperation_t>(buffer, size, set);
    if (attribute != HIPBLASLT_MATMUL_DESC_EPILOGUE) return set(buffer, size);
    return set_enum<hipblasLtEpilogue_t, nv_cublasLtEpilogue_t>(buffer, size, set);
}

hipblasStatus_t hipblasLtMatmulDescGetAttribute(hipblasLtMatmulDesc_t descriptor,
                                                hipblasLtMatmulDescAttributes_t attribute, void *buffer, size_t size,
                                                size_t *written) {
    nv_cublasLtMatmulDescAttributes_t theirs;
    CONVERT(attribute, theirs);
    TRY(status(nv_cublasLtMatmulDescGetAttribute((nv_cublasLtMatmulDesc_t)descriptor, theirs, buffer, size, written)));
    return is_operation(attribute) ? operation_to_hip(buffer, size) : HIPBLAS_STATUS_SUCCESS;
}

hipblasStatus_t hipblasLtMatrixTransformDescSetAttribute(hipblasLtMatrixTransformDesc_t descriptor,
                                                         hipblasLtMatrixTransformDescAttributes_t attribute,
                                                         const void *buffer, size_t size) {
    nv_cublasLtMatrixTransformDescAttributes_t theirs;
    CONVERT(attribute, theirs);
    auto set = [=](const void *value, size_t bytes) {
        auto transform = (nv_cublasLtMatrixTransformDesc_t)descriptor;
        return status(nv_cublasLtMatrixTransformDescSetAttribute(transform, theirs, value, bytes));
    };
    if (is_operation(attribute)) return set_enum<hipblasOperation_t, nv_cublasOperation_t>(buffer, size, set);
    return set(buffer, size);
}

hipblasStatus_t hipblasLtMatrixTransformDescGetAttribute(hipblasLtMatrixTransformDesc_t descriptor,
                                                         hipblasLtMatrixTransformDescAttributes_t attribute,
                                                         void *buffer, size_t size, size_t *written) {
    nv_cublasLtMatrixTransformDescAttributes_t theirs;
    CONVERT(attribute, theirs);
    auto transform = (nv_cublasLtMatrixTransformDesc_t)descriptor;
    TRY(status(nv_cublasLtMatrixTransformDescGetAttribute(transform, theirs, buffer, size, written)));
    return is_operation(attribute) ? operation_to_hip(buffer, size) : HIPBLAS_STATUS_SUCCESS;
}

hipblasStatus_t hipblasLtMatmulAlgoGetHeuristic(hipblasLtHandle_t handle, hipblasLtMatmulDesc_t descriptor,
                                                hipblasLtMatrixLayout_t a, hipblasLtMatrixLayout_t b,
                                                hipblasLtMatrixLayout_t c, hipblasLtMatrixLayout_t d,
                                                hipblasLtMatmulPreference_t preference, int requested,
                                                hipblasLtMatmulHeuristicResult_t *results, int *count) {
    if (requested < 1 || !results || !count) return HIPBLAS_STATUS_INVALID_VALUE;
    using Layout = nv_cublasLtMatrixLayout_t;
    std::vector<nv_cublasLtMatmulHeuristicResult_t> found(std::min(requested, MOST_ALGORITHMS));
    nv_cublasLtMatmulDescOpaque_t copy;
    TRY(status(nv_cublasLtMatmulAlgoGetHeuristic(
        (nv_cublasLtHandle_t)handle, without_unused_bias(descriptor, copy), (Layout)a, (Layout)b, (Layout)c, (Layout)d,
        (nv_cublasLtMatmulPreference_t)preference, found.size(), found.data(), count)));
    for (int i = 0; i < *count; i++) {
        const auto &each = found[i];
        results[i] = {algorithms.add(each.algo, each.workspaceSize), each.workspaceSize, status(each.state),
                      each.wavesCount, {}};
    }
    return HIPBLAS_STATUS_SUCCESS;
}

hipblasStatus_t hipblasLtMatmul(hipblasLtHandle_t handle, hipblasLtMatmulDesc_t descriptor, const void *alpha,
                                const void *a, hipblasLtMatrixLayout_t a_layout, const void *b,
                                hipblasLtMatrixLayout_t b_layout, const void *beta, const void *c,
                                hipblasLtMatrixLayout_t c_layout, void *d, hipblasLtMatrixLayout_t d_layout,
                                const hipblasLtMatmulAlgo_t *algorithm, void *workspace, size_t workspace_bytes,
                                hipStream_t stream) {
    using Layout = nv_cublasLtMatrixLayout_t;
    nv_cublasLtMatmulAlgo_t theirs;
    if (algorithm && !algorithms.find(*algorithm, theirs)) return HIPBLAS_STATUS_INVALID_VALUE;
    nv_cublasLtMatmulDescOpaque_t copy;
    return status(nv_cublasLtMatmul((nv_cublasLtHandle_t)handle, without_unused_bias(descriptor, copy), alpha, a,
                                    (Layout)a_layout, b, (Layout)b_layout, beta, c, (Layout)c_layout, d,
                                    (Layout)d_layout, algorithm ? &theirs : nullptr, workspace, workspace_bytes,
                                    (nv_cudaStream_t)stream));
}
