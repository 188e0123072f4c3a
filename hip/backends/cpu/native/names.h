// Generated from the description. Each gives null for a value that has no name.
#pragma once

#include "services.h"

namespace cpu {

const char* name_of(hipError_t value);
const char* meaning_of(hipError_t value);
const char* name_of(hipGraphNodeType value);

}  // namespace cpu
