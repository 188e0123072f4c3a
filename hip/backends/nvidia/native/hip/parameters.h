// Kernels' parameters. The driver knows their offsets and sizes; their types are only in the PTX.
#pragma once

#include <string_view>

#include "../hip.h"

void remember_parameters(nv_CUmodule module, std::string_view ptx);
void forget_parameters(nv_CUmodule module);
