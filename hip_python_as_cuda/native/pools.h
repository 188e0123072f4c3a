// Pools of pinned host memory and of managed memory, which ROCm 7.2 lacks. These keep no memory in reserve: each
// allocation is made at once, and freeing one waits for its stream. So neither can be captured into a graph.
#pragma once

struct HostPool {
    bool managed;
    uint64_t used = 0, most_used = 0, release_threshold = 0;
    int allows_reuse[3] = {1, 1, 1};  // in the order of their attributes
};

struct PooledAllocation {
    std::shared_ptr<HostPool> pool;  // a pool may be destroyed before its allocations
    size_t size;
};

// The handles are odd, so they are no addresses of HIP's. The first two are the default pools.
static CUmemoryPool host_pool_handle(size_t index) { return (CUmemoryPool)(index << 4 | 5); }
static bool is_host_pool(CUmemoryPool handle) { return ((size_t)handle & 15) == 5; }
static CUmemoryPool default_host_pool(bool managed) { return host_pool_handle(managed ? 2 : 1); }

struct HostPools {
    std::mutex lock;
    std::map<CUmemoryPool, std::shared_ptr<HostPool>> pools{
        {default_host_pool(false), std::make_shared<HostPool>(HostPool{false})},
        {default_host_pool(true), std::make_shared<HostPool>(HostPool{true})},
    };
    std::map<void *, PooledAllocation> allocations;
    size_t last_index = 2;
    std::atomic<bool> were_used = false;  // spares other programs the lock when they free memory
};
static HostPools &host_pools = *new HostPools;  // never destroyed: threads may outlive the library's statics

template <class Location, class Type> bool needs_host_pool(const Location *location, Type type) {
    if (!location || !like_rocm()) return false;
    if ((int)type == CU_MEM_ALLOCATION_TYPE_MANAGED) return true;
    int where = location->type;
    return (int)type == CU_MEM_ALLOCATION_TYPE_PINNED &&
           (where == CU_MEM_LOCATION_TYPE_HOST || where == CU_MEM_LOCATION_TYPE_HOST_NUMA);
}

// Every ROCm has calls for the pools of a device's own memory.
template <class Location, class Type> bool is_device_pool(const Location *location, Type type) {
    return location && (int)location->type == CU_MEM_LOCATION_TYPE_DEVICE && (int)type == CU_MEM_ALLOCATION_TYPE_PINNED;
}

template <class Type> hipError_t get_default_host_pool(CUmemoryPool *pool, Type type) {
    REQUIRE(pool);
    *pool = default_host_pool((int)type == CU_MEM_ALLOCATION_TYPE_MANAGED);
    return hipSuccess;
}

template <class Properties> hipError_t create_host_pool(CUmemoryPool *made, const Properties *properties) {
    REQUIRE(made);
    if (properties->handleTypes) return hipErrorNotSupported;
    bool managed = (int)properties->allocType == CU_MEM_ALLOCATION_TYPE_MANAGED;
    std::lock_guard guard(host_pools.lock);
    *made = host_pool_handle(++host_pools.last_index);
    host_pools.pools[*made] = std::make_shared<HostPool>(HostPool{managed});
    return hipSuccess;
}

// Runs `call(pool)` under the lock.
template <class Call> hipError_t with_host_pool(CUmemoryPool handle, Call call) {
    std::lock_guard guard(host_pools.lock);
    auto place = host_pools.pools.find(handle);
    return place == host_pools.pools.end() ? hipErrorInvalidValue : call(place->second);
}

static hipError_t require_host_pool(CUmemoryPool handle) {
    return with_host_pool(handle, [](auto &) { return hipSuccess; });
}

static hipError_t destroy_host_pool(CUmemoryPool handle) {
    REQUIRE(handle != default_host_pool(false) && handle != default_host_pool(true));
    std::lock_guard guard(host_pools.lock);
    REQUIRE(host_pools.pools.erase(handle));
    return hipSuccess;
}

static hipError_t allocate_from_host_pool(void **address, size_t size, CUmemoryPool handle, CUstream stream) {
    std::shared_ptr<HostPool> pool;
    REQUIRE(address);
    TRY(with_host_pool(handle, [&](auto &found) {
        pool = found;
        return hipSuccess;
    }));
    TRY(refuse_in_capture(stream));
    *address = nullptr;
    if (!size) return hipSuccess;
    TRY(pool->managed ? hipMallocManaged(address, size, hipMemAttachGlobal)
                      : hipHostMalloc(address, size, hipHostMallocPortable | hipHostMallocMapped));
    std::lock_guard guard(host_pools.lock);
    host_pools.allocations[*address] = {pool, size};
    host_pools.were_used = true;
    pool->most_used = std::max(pool->most_used, pool->used += size);
    return hipSuccess;
}

static bool is_from_host_pool(void *address) {
    if (!host_pools.were_used) return false;
    std::lock_guard guard(host_pools.lock);
    return host_pools.allocations.count(address);
}

static hipError_t free_to_host_pool(void *address, CUstream stream = nullptr) {
    bool managed;
    TRY(refuse_in_capture(stream));
    TRY(hipStreamSynchronize(hip_stream(stream)));
    {
        std::lock_guard guard(host_pools.lock);
        auto entry = host_pools.allocations.extract(address);
        REQUIRE(entry);
        entry.mapped().pool->used -= entry.mapped().size;
        managed = entry.mapped().pool->managed;
    }
    return managed ? hipFree(address) : hipHostFree(address);
}

// The driver and the runtime number the attributes alike.
static hipError_t get_host_pool_attribute(CUmemoryPool handle, int attribute, void *value) {
    REQUIRE(value && attribute >= CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES);
    return with_host_pool(handle, [&](auto &pool) {
        switch (attribute) {
        case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: *(uint64_t *)value = pool->release_threshold; break;
        case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT:
        case CU_MEMPOOL_ATTR_USED_MEM_CURRENT: *(uint64_t *)value = pool->used; break;
        case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH:
        case CU_MEMPOOL_ATTR_USED_MEM_HIGH: *(uint64_t *)value = pool->most_used; break;
        default:
            REQUIRE(attribute <= CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES);
            *(int *)value = pool->allows_reuse[attribute - 1];
        }
        return hipSuccess;
    });
}

static hipError_t set_host_pool_attribute(CUmemoryPool handle, int attribute, const void *value) {
    REQUIRE(value && attribute >= CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES);
    return with_host_pool(handle, [&](auto &pool) {
        switch (attribute) {
        case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: pool->release_threshold = *(const uint64_t *)value; break;
        case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH:
        case CU_MEMPOOL_ATTR_USED_MEM_HIGH:
            REQUIRE(*(const uint64_t *)value == 0);
            pool->most_used = pool->used;
            break;
        default:
            REQUIRE(attribute <= CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES);
            pool->allows_reuse[attribute - 1] = *(const int *)value != 0;
        }
        return hipSuccess;
    });
}

// Every device can read and write this memory, and that cannot be taken away.
template <class Access> hipError_t set_host_pool_access(CUmemoryPool handle, const Access *accesses, size_t count) {
    REQUIRE(accesses || !count);
    for (size_t i = 0; i < count; i++) {
        if ((int)accesses[i].flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE) return hipErrorNotSupported;
    }
    return require_host_pool(handle);
}

template <class Flags> hipError_t get_host_pool_access(Flags *flags, CUmemoryPool handle) {
    REQUIRE(flags);
    *flags = (Flags)CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    return require_host_pool(handle);
}
