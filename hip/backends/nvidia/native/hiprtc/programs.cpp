// HIP source on NVRTC. A program's code is a cubin, and its bitcode PTX.
#include <algorithm>
#include <memory>
#include <set>
#include <string_view>

#include "nvidia/hiprtc.h"
#include "options.h"

namespace {

struct Header {
    const char *name, *text;
};
constexpr Header KERNEL_HEADERS[] = {
#include "nvidia/kernel_headers.inc"
    {"hip/hip_bfloat16.h", "#include <hip/hip_bf16.h>\n"},
    {"cstdint", "#include <stdint.h>\n"},
    // NVRTC has the parts of these headers that kernels use built in.
    {"hip/hip_runtime_api.h", "\n"}, {"hip/hip_common.h", "\n"}, {"hip/math_functions.h", "\n"},
    {"assert.h", "\n"}, {"cassert", "\n"}, {"math.h", "\n"}, {"stddef.h", "\n"}, {"stdio.h", "\n"}, {"cstdio", "\n"},
};

// hiprtc has these built in. Each slows NVRTC down, so a program gets one only if it mentions one of its names.
constexpr Header ON_MENTION[] = {
    {"hip/hip_fp16.h", "__half"},
    {"hip/hip_fp16.h", "half2"},
    {"hip/hip_bf16.h", "hip_bfloat16"},
    {"hip/hip_complex.h", "hipComplex"},
    {"hip/hip_complex.h", "hipFloatComplex"},
    {"hip/hip_complex.h", "hipDoubleComplex"},
    {"hip/hip_cooperative_groups.h", "cooperative_groups"},
};

struct Program {
    nv_nvrtcProgram compiler = nullptr;
    std::set<std::string> built_in;
    std::string log;
    bool compiled = false;

    void notice_mentions(std::string_view source) {
        for (const auto &[header, word] : ON_MENTION) {
            if (source.find(word) != source.npos) built_in.insert(header);
        }
    }
};

bool has_null(int count, const char *const *strings) {
    return count < 0 || (count && (!strings || std::count(strings, strings + count, nullptr)));
}

// clang skips a byte order mark, and NVRTC does not.
const char *without_mark(const char *text) { return strncmp(text, "\xEF\xBB\xBF", 3) ? text : text + 3; }

std::string log_of(nv_nvrtcProgram compiler) {
    size_t size = 0;
    nv_nvrtcGetProgramLogSize(compiler, &size);
    std::string log(size, '\0');
    if (size) nv_nvrtcGetProgramLog(compiler, log.data());
    return log.c_str();
}

bool has_cubin(const Program &program) {
    size_t size = 0;
    return !nv_nvrtcGetCUBINSize(program.compiler, &size) && size;
}

}  // namespace

#define PROGRAM(handle) \
    if (!handle) return HIPRTC_ERROR_INVALID_PROGRAM; \
    Program &program = *(Program *)handle

#define COMPILED_PROGRAM(handle, result) \
    PROGRAM(handle); \
    if (!result) return HIPRTC_ERROR_INVALID_INPUT; \
    if (!program.compiled) return HIPRTC_ERROR_INVALID_PROGRAM

const char *hiprtcGetErrorString(hiprtcResult result) {
    const char *name = status_name(result);
    return name ? name : "Invalid HIPRTC error code";
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram *made, const char *source, const char *name, int count,
                                 const char *const *texts, const char *const *names) {
    if (!made) return HIPRTC_ERROR_INVALID_PROGRAM;
    if (!source || has_null(count, texts) || has_null(count, names)) return HIPRTC_ERROR_INVALID_INPUT;
    auto program = std::make_unique<Program>();
    program->notice_mentions(source);
    for (int i = 0; i < count; i++) program->notice_mentions(texts[i]);
    std::vector<const char *> all_texts(texts, texts + count), all_names(names, names + count);
    for (const char *&text : all_texts) text = without_mark(text);
    for (const Header &header : KERNEL_HEADERS) {
        if (std::count(names, names + count, std::string_view(header.name))) continue;
        all_names.push_back(header.name);
        all_texts.push_back(header.text);
    }
    TRY(status(nv_nvrtcCreateProgram(&program->compiler, without_mark(source), name, all_names.size(),
                                     all_texts.data(), all_names.data())));
    *made = (hiprtcProgram)program.release();
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram *handle) {
    if (!handle || !*handle) return HIPRTC_ERROR_INVALID_INPUT;
    std::unique_ptr<Program> program((Program *)*handle);
    *handle = nullptr;
    return status(nv_nvrtcDestroyProgram(&program->compiler));
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram handle, int count, const char *const *given) {
    PROGRAM(handle);
    if (has_null(count, given)) return HIPRTC_ERROR_INVALID_INPUT;
    program.compiled = false;
    Options options(count, given);
    if (!options.error.empty()) {
        program.log = "hiprtc: error: " + options.error + "\n";
        return HIPRTC_ERROR_INVALID_OPTION;
    }
    std::vector<std::string> words{"--pre-include=hip/hip_runtime.h"};
    for (const std::string &header : program.built_in) words.push_back("--pre-include=" + header);
    words.insert(words.end(), options.list.begin(), options.list.end());
    std::vector<const char *> pointers;
    for (const std::string &word : words) pointers.push_back(word.c_str());
    nv_nvrtcResult result = nv_nvrtcCompileProgram(program.compiler, pointers.size(), pointers.data());
    program.log = log_of(program.compiler);
    program.compiled = !result;
    return status(result);
}

// As in ROCm, the log's size leaves out the final NUL, which is not written.
hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram handle, size_t *size) {
    PROGRAM(handle);
    if (!size) return HIPRTC_ERROR_INVALID_INPUT;
    *size = program.log.size();
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram handle, char *log) {
    PROGRAM(handle);
    if (!log) return HIPRTC_ERROR_INVALID_INPUT;
    program.log.copy(log, program.log.size());
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcAddNameExpression(hiprtcProgram handle, const char *expression) {
    PROGRAM(handle);
    return status(nv_nvrtcAddNameExpression(program.compiler, expression));
}

hiprtcResult hiprtcGetLoweredName(hiprtcProgram handle, const char *expression, const char **name) {
    PROGRAM(handle);
    return status(nv_nvrtcGetLoweredName(program.compiler, expression, name));
}

// A virtual architecture, such as compute_90, gives PTX alone.
hiprtcResult hiprtcGetCodeSize(hiprtcProgram handle, size_t *size) {
    COMPILED_PROGRAM(handle, size);
    return status((has_cubin(program) ? nv_nvrtcGetCUBINSize : nv_nvrtcGetPTXSize)(program.compiler, size));
}

hiprtcResult hiprtcGetCode(hiprtcProgram handle, char *code) {
    COMPILED_PROGRAM(handle, code);
    return status((has_cubin(program) ? nv_nvrtcGetCUBIN : nv_nvrtcGetPTX)(program.compiler, code));
}

hiprtcResult hiprtcGetBitcodeSize(hiprtcProgram handle, size_t *size) {
    COMPILED_PROGRAM(handle, size);
    return status(nv_nvrtcGetPTXSize(program.compiler, size));
}

hiprtcResult hiprtcGetBitcode(hiprtcProgram handle, char *bitcode) {
    COMPILED_PROGRAM(handle, bitcode);
    return status(nv_nvrtcGetPTX(program.compiler, bitcode));
}
