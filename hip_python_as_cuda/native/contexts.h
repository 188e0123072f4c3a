// CUDA's stack of contexts. In HIP a context is only its device, so making one current is choosing that device.
#pragma once

struct Context {
    int device;
    unsigned int flags;
    unsigned long long id;
    bool primary;
};

struct Contexts {
    std::mutex lock;
    std::map<CUcontext, Context> live;
    std::map<int, CUcontext> primaries;  // these are HIP's own handles
    std::map<int, int> retained;         // how often each device's primary context is held
    unsigned long long last_id = 0;
};
static Contexts &contexts = *new Contexts;  // never destroyed: threads may outlive the library's statics

static thread_local std::vector<CUcontext> stack;
static thread_local struct { CUcontext handle; int device; } last_current;  // spares most calls the lock
static thread_local bool stack_was_used;  // until it is, whatever else has set up this thread decides

// Runs `call` with `device` current, and then goes back to the thread's own device.
template <class Call> hipError_t on_device(int device, Call call) {
    int own;
    TRY(hipGetDevice(&own));
    if (own == device) return call();
    TRY(hipSetDevice(device));
    hipError_t status = call();
    TRY(hipSetDevice(own));
    return status;
}

static hipError_t find_context(CUcontext handle, Context &found) {
    std::lock_guard guard(contexts.lock);
    auto place = contexts.live.find(handle);
    if (place == contexts.live.end()) return hipErrorInvalidContext;
    found = place->second;
    return hipSuccess;
}

static hipError_t retain_primary_context(CUcontext *handle, CUdevice device) {
    TRY(hipDevicePrimaryCtxRetain((hipCtx_t *)handle, device));
    std::lock_guard guard(contexts.lock);
    contexts.primaries[device] = *handle;
    contexts.retained[device]++;
    contexts.live.try_emplace(*handle, Context{device, 0, ++contexts.last_id, true});
    return hipSuccess;
}

static hipError_t release_primary_context(CUdevice device) {
    TRY(hipDevicePrimaryCtxRelease(device));
    std::lock_guard guard(contexts.lock);
    if (contexts.retained[device]) contexts.retained[device]--;
    return hipSuccess;
}

// ROCm always answers that the context is in use, but it takes the same flags for the current device.
static hipError_t set_primary_flags(CUdevice device, unsigned int flags) {
    if (!like_rocm()) return hipDevicePrimaryCtxSetFlags(device, flags);
    return on_device(device, [&] { return hipSetDeviceFlags(flags); });
}

// ROCm reports no flags, and a context is inactive there until work has been queued in it.
static hipError_t primary_state(CUdevice device, unsigned int *flags, int *active) {
    REQUIRE(flags && active);
    if (!like_rocm()) return hipDevicePrimaryCtxGetState(device, flags, active);
    TRY(on_device(device, [&] { return hipGetDeviceFlags(flags); }));
    {
        std::lock_guard guard(contexts.lock);
        *active = contexts.retained[device] != 0;
    }
    unsigned int no_flags;
    return *active ? hipSuccess : hipDevicePrimaryCtxGetState(device, &no_flags, active);
}

static hipError_t primary_context(int device, CUcontext &handle) {
    {
        std::lock_guard guard(contexts.lock);
        if ((handle = contexts.primaries[device])) return hipSuccess;
    }
    return retain_primary_context(&handle, device);
}

// -1, which HIP refuses, for what is no context.
static int device_of(CUcontext handle) {
    Context context;
    return find_context(handle, context) ? -1 : context.device;
}

static void replace_top(CUcontext handle) {
    if (!stack.empty()) stack.pop_back();
    if (handle) stack.push_back(handle);
    stack_was_used = true;
}

static hipError_t get_context(CUcontext *handle) {
    REQUIRE(handle);
    *handle = stack.empty() ? nullptr : stack.back();
    if (!stack_was_used) TRY(hipCtxGetCurrent((hipCtx_t *)handle));
    if (!*handle) return hipSuccess;
    int device;
    TRY(hipGetDevice(&device));
    if (stack_was_used && last_current.handle == *handle && last_current.device == device) return hipSuccess;
    int known = device_of(*handle);
    last_current = {*handle, known};
    // A context that another thread destroyed stays current, as in CUDA.
    if (stack_was_used && (known == device || known < 0)) return hipSuccess;
    TRY(primary_context(device, *handle));
    replace_top(*handle);
    return hipSuccess;
}

// A null handle stands for the current context.
static hipError_t context_or_current(CUcontext handle, Context &found) {
    if (!handle) TRY(get_context(&handle));
    return find_context(handle, found);
}

// The context in which a thread works on `device`.
static hipError_t context_on(int device, CUcontext *handle) {
    TRY(get_context(handle));
    return device_of(*handle) == device ? hipSuccess : primary_context(device, *handle);
}

static hipCtx_t hip_context(CUcontext handle) {
    Context context;
    return context_or_current(handle, context) || primary_context(context.device, handle) ? nullptr : (hipCtx_t)handle;
}

static hipError_t enter(CUcontext handle) {
    Context context;
    TRY(find_context(handle, context));
    return hipSetDevice(context.device);
}

static hipError_t push_context(CUcontext handle) {
    CUcontext below;
    REQUIRE(handle);
    TRY(get_context(&below));
    TRY(enter(handle));
    stack.push_back(handle);
    stack_was_used = true;
    return hipSuccess;
}

static hipError_t pop_context(CUcontext *popped) {
    CUcontext top;
    TRY(get_context(&top));
    if (!top) return hipErrorInvalidContext;
    if (popped) *popped = top;
    stack.pop_back();
    return stack.empty() || device_of(stack.back()) < 0 ? hipSuccess : enter(stack.back());
}

static hipError_t set_context(CUcontext handle) {
    if (!handle) {
        hipError_t status = pop_context(nullptr);
        return status == hipErrorInvalidContext ? hipSuccess : status;
    }
    TRY(enter(handle));
    replace_top(handle);
    return hipSuccess;
}

static hipError_t set_device(int device) {
    CUcontext handle;
    TRY(hipSetDevice(device));
    TRY(primary_context(device, handle));
    replace_top(handle);
    return hipSuccess;
}

static hipError_t initialise_device(int device, unsigned int device_flags, unsigned int flags) {
    CUcontext handle;
    if (flags & cudaInitDeviceFlagsAreValid) TRY(set_primary_flags(device, device_flags));
    return primary_context(device, handle);
}

static hipError_t create_context(CUcontext *made, unsigned int flags, CUdevice device) {
    REQUIRE(made && !(flags & ~CU_CTX_FLAGS_MASK));
    TRY(hipDeviceGet(&device, device));
    {
        std::lock_guard guard(contexts.lock);
        // Odd, so it is no address of HIP's, and never used again, so a stale one is refused.
        *made = (CUcontext)(++contexts.last_id << 4 | 1);
        contexts.live[*made] = {device, flags, contexts.last_id, false};
    }
    return push_context(*made);
}

static hipError_t create_context(CUcontext *made, CUctxCreateParams *params, unsigned int flags, CUdevice device) {
    if (params && (params->numExecAffinityParams || params->cigParams)) return hipErrorNotSupported;
    return create_context(made, flags, device);
}

static hipError_t synchronize_context(CUcontext handle = nullptr) {
    Context context;
    TRY(context_or_current(handle, context));
    return handle ? on_device(context.device, hipDeviceSynchronize) : hipDeviceSynchronize();
}

static hipError_t destroy_context(CUcontext handle) {
    Context context;
    REQUIRE(handle);
    TRY(find_context(handle, context));
    if (context.primary) return hipErrorInvalidContext;
    synchronize_context(handle);  // a context whose kernel has failed can be destroyed too
    if (!stack.empty() && stack.back() == handle) TRY(pop_context(nullptr));
    std::lock_guard guard(contexts.lock);
    return contexts.live.erase(handle) ? hipSuccess : hipErrorInvalidContext;
}

static hipError_t context_device(CUdevice *device, CUcontext handle = nullptr) {
    Context context;
    REQUIRE(device);
    TRY(context_or_current(handle, context));
    *device = context.device;
    return hipSuccess;
}

static hipError_t context_flags(unsigned int *flags) {
    Context context;
    REQUIRE(flags);
    TRY(context_or_current(nullptr, context));
    *flags = context.flags;
    return context.primary ? hipGetDeviceFlags(flags) : hipSuccess;
}

static hipError_t set_context_flags(unsigned int flags) {
    CUcontext handle;
    Context context;
    REQUIRE(!(flags & ~CU_CTX_FLAGS_MASK));
    TRY(get_context(&handle));
    TRY(find_context(handle, context));
    if (context.primary) return set_primary_flags(context.device, flags);
    std::lock_guard guard(contexts.lock);
    if (auto place = contexts.live.find(handle); place != contexts.live.end()) place->second.flags = flags;
    return hipSuccess;
}

static hipError_t context_id(CUcontext handle, unsigned long long *id) {
    Context context;
    REQUIRE(id);
    TRY(context_or_current(handle, context));
    *id = context.id;
    return hipSuccess;
}

static hipError_t context_version(CUcontext handle, unsigned int *version) {
    Context context;
    REQUIRE(version);
    *version = 3020;  // the ABI of contexts has not changed since CUDA 3.2
    return context_or_current(handle, context);
}
