#pragma once

#include "__hip_hide_macros.h"

using __hip_bfloat16 = hip_bfloat16;
using __hip_bfloat162 = __hip::NarrowPair<7>;

__HIP_NARROW_CONVERSIONS(bfloat16, __hip_bfloat16, __hip_bfloat162)

#include "__hip_restore_macros.h"
