# NVRTC's C functions, over `_compiler.Program`. A handle is a number, so a stale one is refused.

import itertools


cdef extern from *:
    enum:
        SUCCESS "hipc_NVRTC_SUCCESS"
        INVALID_INPUT "hipc_NVRTC_ERROR_INVALID_INPUT"
        INVALID_PROGRAM "hipc_NVRTC_ERROR_INVALID_PROGRAM"
        INTERNAL_ERROR "hipc_NVRTC_ERROR_INTERNAL_ERROR"
        CUDA_VERSION "hipc_CUDA_VERSION"

    const char *error_string "hipc_nvrtc_status_name"(int status) noexcept nogil

# Those of CUDA 13.0. Any of them stands for the device.
cdef int[12] ARCHITECTURES = [75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121]
cdef dict programs = {}
cdef object new_handles = itertools.count(16, 16)


cdef list strings(int count, const char **given):
    """None if one is missing."""
    if count < 0 or count and given == NULL or any([given[index] == NULL for index in range(count)]):
        return None
    return [<bytes>given[index] for index in range(count)]


cdef int not_supported() noexcept nogil:
    return INTERNAL_ERROR


cdef int version(int *major, int *minor) noexcept nogil:
    if major == NULL or minor == NULL:
        return INVALID_INPUT
    major[0], minor[0] = CUDA_VERSION // 1000, CUDA_VERSION % 1000 // 10
    return SUCCESS


cdef int architecture_count(int *count) noexcept nogil:
    if count == NULL:
        return INVALID_INPUT
    count[0] = sizeof(ARCHITECTURES) // sizeof(int)
    return SUCCESS


cdef int architectures(int *all) noexcept nogil:
    if all == NULL:
        return INVALID_INPUT
    memcpy(all, ARCHITECTURES, sizeof(ARCHITECTURES))
    return SUCCESS


cdef int create(
    size_t *made, const char *source, const char *name, int count, const char **headers, const char **names
) noexcept with gil:
    texts, paths = strings(count, headers), strings(count, names)
    if made == NULL:
        return INVALID_PROGRAM
    if source == NULL or texts is None or paths is None:
        return INVALID_INPUT
    from hip_python_as_cuda._compiler.program import Program
    program = Program(<bytes>source, <bytes>name if name else b"default_program", dict(zip(paths, texts)))
    handle = next(new_handles)
    programs[handle] = program
    made[0] = handle
    return SUCCESS


cdef int destroy(size_t *handle) noexcept with gil:
    if handle == NULL or programs.pop(handle[0], None) is None:
        return INVALID_PROGRAM
    handle[0] = 0
    return SUCCESS


cdef int compile(size_t handle, int count, const char **options) noexcept with gil:
    program, given = programs.get(handle), strings(count, options)
    if program is None or given is None:
        return INVALID_PROGRAM if program is None else INVALID_INPUT
    try:
        return program.compile(given)
    except Exception as error:
        program.log = f"nvrtc: error: {error}\n\0".encode(errors="replace")
        return INTERNAL_ERROR


cdef int add_expression(size_t handle, const char *expression) noexcept with gil:
    program = programs.get(handle)
    if program is None or expression == NULL:
        return INVALID_PROGRAM if program is None else INVALID_INPUT
    return program.add_expression(<bytes>expression)


cdef int lowered_name(size_t handle, const char *expression, const char **name) noexcept with gil:
    program = programs.get(handle)
    if program is None or expression == NULL or name == NULL:
        return INVALID_PROGRAM if program is None else INVALID_INPUT
    status, lowered = program.lowered_name(<bytes>expression)
    name[0] = NULL
    if not status:
        name[0] = <bytes>lowered  # the program keeps it
    return status


cdef int output(size_t handle, str which, size_t *size, char *target) noexcept:
    program = programs.get(handle)
    if program is None or size == NULL and target == NULL:
        return INVALID_PROGRAM if program is None else INVALID_INPUT
    cdef bytes data = getattr(program, which)
    if size:
        size[0] = len(data)
    else:
        memcpy(target, <const char *>data, len(data))
    return SUCCESS


cdef int log_size(size_t handle, size_t *size) noexcept with gil:
    return output(handle, "log", size, NULL)


cdef int log(size_t handle, char *target) noexcept with gil:
    return output(handle, "log", NULL, target)


cdef int ptx_size(size_t handle, size_t *size) noexcept with gil:
    return output(handle, "ptx", size, NULL)


cdef int ptx(size_t handle, char *target) noexcept with gil:
    return output(handle, "ptx", NULL, target)


cdef int cubin_size(size_t handle, size_t *size) noexcept with gil:
    return output(handle, "cubin", size, NULL)


cdef int cubin(size_t handle, char *target) noexcept with gil:
    return output(handle, "cubin", NULL, target)


cdef dict COMPILER = {
    "nvrtcVersion": <uintptr_t><void *>version,
    "nvrtcGetNumSupportedArchs": <uintptr_t><void *>architecture_count,
    "nvrtcGetSupportedArchs": <uintptr_t><void *>architectures,
    "nvrtcGetErrorString": <uintptr_t><void *>error_string,
    "nvrtcCreateProgram": <uintptr_t><void *>create,
    "nvrtcDestroyProgram": <uintptr_t><void *>destroy,
    "nvrtcCompileProgram": <uintptr_t><void *>compile,
    "nvrtcAddNameExpression": <uintptr_t><void *>add_expression,
    "nvrtcGetLoweredName": <uintptr_t><void *>lowered_name,
    "nvrtcGetProgramLogSize": <uintptr_t><void *>log_size,
    "nvrtcGetProgramLog": <uintptr_t><void *>log,
    "nvrtcGetPTXSize": <uintptr_t><void *>ptx_size,
    "nvrtcGetPTX": <uintptr_t><void *>ptx,
    "nvrtcGetCUBINSize": <uintptr_t><void *>cubin_size,
    "nvrtcGetCUBIN": <uintptr_t><void *>cubin,
}
