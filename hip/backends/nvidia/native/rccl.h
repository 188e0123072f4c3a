#pragma once

#include <algorithm>

#include "nvidia/rccl.h"

// A caller's ncclConfig_t is as long as it says, which depends on the RCCL that it was compiled for. NCCL in turn reads
// as many bytes as it is told of, so it must not hear of fields that the converted struct lacks.
static inline ncclResult_t as_known_to_nccl(const ncclConfig_t *given, ncclConfig_t &known) {
    known = NCCL_CONFIG_INITIALIZER;
    memcpy(&known, given, std::min(given->size, sizeof known));
    for (int newer : {known.graphUsageMode, known.numRmaCtx, known.maxP2pPeers})
        if (newer != NCCL_CONFIG_UNDEF_INT) return refused(NO_COUNTERPART);
    known.size = std::min(known.size, sizeof(nv_ncclConfig_t));
    known.version = std::min<unsigned>(known.version, nv_NCCL_VERSION_CODE);
    return ncclSuccess;
}
