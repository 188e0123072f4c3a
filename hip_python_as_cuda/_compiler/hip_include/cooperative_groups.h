// HIP's groups are built in. They lack the operations that CUDA's reductions and scans take.
#pragma once

#include "cuda_dialect/group_operations.h"
