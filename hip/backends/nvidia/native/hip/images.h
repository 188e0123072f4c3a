// Code images, and the options with which the driver loads and links them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "../hip.h"

bool is_elf(const void *image);
// Whether an ELF file ends before its tables do. The driver is given no size, and would read past the end.
bool is_cut_short(std::string_view image);
hipError_t read_file(const char *path, std::string &contents);

// The PTX of an image that the driver has accepted: the image itself, or the copies in a cubin with line information.
std::string ptx_of(const void *image);

struct JitOptions {
    std::vector<nv_CUjit_option> names;
    std::vector<void *> values;

    hipError_t read(unsigned int count, const hipJitOption *options, void *const *option_values);
};
