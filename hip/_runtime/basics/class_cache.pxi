# A cache of facts about classes, so that they are not worked out again for each instance.
#
# An entry is one word, which holds a class's key and its facts. Threads therefore need no lock, and the cache keeps no
# class alive.

cdef enum:
    CACHE_ENTRIES = 512
    NOT_CACHED = 0

cdef struct Facts:
    uint8_t category  # from an enum of the cache's user; NOT_CACHED on a miss
    uint8_t kind  # of number
    uint16_t size

cdef struct ClassCache:
    uint64_t entries[CACHE_ENTRIES]


cdef inline Facts cached_facts(ClassCache *cache, PyTypeObject *kind) noexcept:
    cdef uint32_t key = class_key(kind)
    cdef uint64_t entry = atomic_load(&cache.entries[key % CACHE_ENTRIES])
    if entry >> 32 != key:
        entry = atomic_load(&cache.entries[(key ^ 1) % CACHE_ENTRIES])
        if entry >> 32 != key:
            entry = NOT_CACHED
    return Facts(<uint8_t>entry, <uint8_t>(entry >> 8), <uint16_t>(entry >> 16))


cdef Facts cache_facts(ClassCache *cache, kind, Facts facts) except *:
    """Returns `facts`. The entry that they displace moves next door, so two classes that collide both stay cached."""
    cdef uint32_t key = assign_class_key(kind)
    cdef uint64_t entry = <uint64_t>key << 32 | <uint64_t>facts.size << 16 | facts.kind << 8 | facts.category
    cdef uint64_t displaced = atomic_load(&cache.entries[key % CACHE_ENTRIES])
    if key == 0:
        return facts
    if displaced:
        atomic_store(&cache.entries[(key ^ 1) % CACHE_ENTRIES], displaced)
    atomic_store(&cache.entries[key % CACHE_ENTRIES], entry)
    return facts
