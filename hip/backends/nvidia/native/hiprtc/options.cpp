#include "options.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <string_view>

#include "nvidia/cuda/runtime.h"
#include "nvidia/hiprtc.h"

namespace {

struct IncludeFolders {
    std::mutex lock;
    std::vector<std::string> options;
};
IncludeFolders &include_folders = *new IncludeFolders;

// NVRTC refuses a repeated option, so each spelling is mapped to one name, under which the last value is kept.
struct Setting {
    std::string_view spelling;  // one that ends in `=` is followed by the value
    const char *name, *value;
};
constexpr Setting SETTINGS[] = {
    {"--offload-arch=", "-arch="}, {"--gpu-architecture=", "-arch="}, {"-arch=", "-arch="},
    {"--amdgpu-target=", "-arch="}, {"-mcpu=", "-arch="},
    {"-std=", "-std="}, {"--std=", "-std="},
    {"-fgpu-rdc", "-rdc=", "true"}, {"-fno-gpu-rdc", "-rdc=", "false"},
    {"-rdc=", "-rdc="}, {"--relocatable-device-code=", "-rdc="},
    {"-ffp-contract=off", "-fmad=", "false"}, {"-ffp-contract=on", "-fmad=", "true"},
    {"-ffp-contract=fast", "-fmad=", "true"}, {"-ffp-contract=fast-honor-pragmas", "-fmad=", "true"},
    {"-fmad=", "-fmad="}, {"--fmad=", "-fmad="},
    {"-fgpu-flush-denormals-to-zero", "-ftz=", "true"}, {"-fno-gpu-flush-denormals-to-zero", "-ftz=", "false"},
    {"-ftz=", "-ftz="}, {"--ftz=", "-ftz="},
    {"-ffast-math", "-use_fast_math", ""}, {"-Ofast", "-use_fast_math", ""},
    {"-use_fast_math", "-use_fast_math", ""}, {"--use_fast_math", "-use_fast_math", ""},
    {"-default-device", "-default-device", ""}, {"--device-as-default-execution-space", "-default-device", ""},
    {"-lineinfo", "-lineinfo", ""}, {"--generate-line-info", "-lineinfo", ""},
    {"-G", "-G", ""}, {"--device-debug", "-G", ""},
};

// Options whose value is the next word, and what they become with it; nothing, for those that only clang can use.
const std::map<std::string_view, const char *> TAKE_A_WORD = {
    {"-I", "-I"}, {"-isystem", "-I"}, {"-iquote", "-I"}, {"-D", "-D"}, {"-U", "-U"}, {"-include", "--pre-include="},
    {"-arch", "-arch="}, {"--gpu-architecture", "-arch="}, {"--offload-arch", "-arch="},
    {"-mllvm", nullptr}, {"-Xclang", nullptr}, {"-x", nullptr},
};

// The prefixes of options that tune clang or AMD's GPUs, or choose warnings, and leave a program's meaning alone.
constexpr std::string_view IGNORED[] = {
    "-O0", "-O1", "-O2", "-O3", "-Os", "-Oz", "-Og", "-g", "-W", "-xhip", "-pedantic", "-fPIC", "-fpic",
    "-fno-fast-math", "-fno-math-errno", "-funsafe-math-optimizations", "-ffinite-math-only", "-fno-signed-zeros",
    "-funroll-loops", "-fno-unroll-loops", "-fno-exceptions", "-fno-rtti", "-fdiagnostics-", "-fcolor-diagnostics",
    "-fno-color-diagnostics", "-ferror-limit=", "-fgpu-approx-transcendentals", "-fhip-", "-fno-hip-",
    "-munsafe-fp-atomics", "-mno-unsafe-fp-atomics", "-mcumode", "-mno-cumode", "-mno-wavefrontsize64",
    "-mcode-object-version=", "-mllvm=", "--gpu-max-threads-per-block=", "--rocm-path=", "--hip-path=", "-nogpu",
};

bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

bool set(const std::string &option, std::map<std::string, std::string> &settings) {
    for (const Setting &each : SETTINGS) {
        if (each.value ? option != each.spelling : !starts_with(option, each.spelling)) continue;
        settings[each.name] = each.value ? each.value : option.substr(each.spelling.size());
        return true;
    }
    return false;
}

std::string device_architecture() {
    int device, major, minor;
    if (nv_cudaGetDevice(&device) || nv_cuDeviceComputeCapability(&major, &minor, device)) {
        nv_cudaGetLastError();
        return "";
    }
    return "sm_" + std::to_string(major) + std::to_string(minor);
}

}  // namespace

EXPORTED void hip_nvidia_add_include_folder(const char *folder) {
    std::lock_guard guard(include_folders.lock);
    include_folders.options.push_back(std::string("-I") + folder);
}

Options::Options(int count, const char *const *given) {
    // clang lets kernels call constexpr functions, and lets the source hold host code. Line information puts the PTX
    // into the cubin, and with it the types of the kernels' parameters.
    std::map<std::string, std::string> settings{{"-default-device", ""}, {"-lineinfo", ""}};
    for (int i = 0; i < count; i++) {
        std::string option = given[i];
        if (auto takes = TAKE_A_WORD.find(option); takes != TAKE_A_WORD.end()) {
            if (++i == count) {
                error = option + " needs a value";
                return;
            }
            if (!takes->second) continue;
            option = takes->second + std::string(given[i]);
        }
        auto begins = [&](std::string_view start) { return starts_with(option, start); };
        if (option.empty() || set(option, settings) || std::any_of(IGNORED, std::end(IGNORED), begins)) continue;
        list.push_back(option);
    }
    if (settings.count("-G")) settings.erase("-lineinfo");
    if (auto standard = settings.find("-std="); standard != settings.end() && starts_with(standard->second, "gnu")) {
        standard->second.replace(0, 3, "c");
    }
    std::string &architecture = settings["-arch="];
    if (architecture.empty() || architecture == "native") architecture = device_architecture();
    if (architecture.empty()) {
        error = "there is no GPU to compile for: name an architecture, as in --offload-arch=sm_90";
    } else if (!starts_with(architecture, "sm_") && !starts_with(architecture, "compute_")) {
        error = architecture + " is not an NVIDIA architecture: use the device's gcnArchName, such as sm_90";
    }
    for (const auto &[name, value] : settings) list.push_back(name + value);
    std::lock_guard guard(include_folders.lock);
    list.insert(list.end(), include_folders.options.begin(), include_folders.options.end());
}
