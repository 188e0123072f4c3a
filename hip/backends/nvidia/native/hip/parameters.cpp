#include "parameters.h"

#include <map>
#include <mutex>
#include <string>

namespace {

using Kinds = std::map<std::string, std::string>;  // by kernel, a letter for each parameter

struct Modules {
    std::mutex lock;
    std::map<nv_CUmodule, Kinds> kinds;
};
Modules &modules = *new Modules;  // never destroyed: threads may outlive the library's statics

constexpr auto none = std::string_view::npos;
constexpr std::string_view BLANKS(" \t\r\n\0", 5);  // a cubin's copy of the PTX ends its lines with NUL

// The compiler declares every integer as unsigned, and before sm_100 every pointer too.
char kind_of(std::string_view declaration) {
    auto has = [&](const char *word) { return declaration.find(word) != none; };
    if (has("[")) return 'r';
    return has(".ptr") ? 'p' : has(".f") ? 'f' : has(".s") ? 's' : has(".u") ? 'i' : 'v';
}

// Reads each `.entry name(.param .u32 a, .param .f64 b)`.
Kinds read_kinds(std::string_view ptx) {
    Kinds found;
    constexpr std::string_view ENTRY = ".entry";
    for (size_t at; (at = ptx.find(ENTRY)) != none;) {
        ptx.remove_prefix(at + ENTRY.size());
        size_t start = ptx.find_first_not_of(BLANKS), open = ptx.find_first_of("({");
        if (open == none) break;
        if (ptx[open] != '(') continue;
        std::string_view name = ptx.substr(start, open - start), list = ptx.substr(open, ptx.find(')', open) - open);
        std::string kinds;
        while ((at = list.find(".param")) != none) {
            list.remove_prefix(at + 1);
            kinds += kind_of(list.substr(0, list.find(',')));
        }
        found[std::string(name.substr(0, name.find_first_of(BLANKS)))] = kinds;
    }
    return found;
}

}  // namespace

void remember_parameters(nv_CUmodule module, std::string_view ptx) {
    Kinds kinds = read_kinds(ptx);
    std::lock_guard guard(modules.lock);
    modules.kinds[module] = std::move(kinds);
}

void forget_parameters(nv_CUmodule module) {
    std::lock_guard guard(modules.lock);
    modules.kinds.erase(module);
}

// 1 if the kernel has that parameter, 0 if it has not, and -1 if the driver does not know the kernel.
EXPORTED int hip_nvidia_parameter(nv_CUfunction function, unsigned int index, size_t *offset, size_t *size,
                                  char *kind) {
    nv_CUmodule module;
    const char *name;
    if (!function || enter() || nv_cuFuncGetModule(&module, function) || nv_cuFuncGetName(&name, function)) return -1;
    if (nv_CUresult error = nv_cuFuncGetParamInfo(function, index, offset, size)) {
        return error == nv_CUDA_ERROR_INVALID_VALUE ? 0 : -1;
    }
    *kind = 'v';
    std::lock_guard guard(modules.lock);
    if (auto kernels = modules.kinds.find(module); kernels != modules.kinds.end()) {
        auto kinds = kernels->second.find(name);
        if (kinds != kernels->second.end() && index < kinds->second.size()) *kind = kinds->second[index];
    }
    return 1;
}
