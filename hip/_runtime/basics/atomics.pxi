# Atomic operations on one word, for the state that threads share when there is no GIL.

cdef extern from *:
    """
    #define hipb_load(word) __atomic_load_n(word, __ATOMIC_ACQUIRE)
    #define hipb_store(word, value) __atomic_store_n(word, value, __ATOMIC_RELEASE)
    #define hipb_increment(word) __atomic_add_fetch(word, 1, __ATOMIC_RELAXED)
    """
    uint64_t atomic_load "hipb_load"(uint64_t *word)
    void atomic_store "hipb_store"(uint64_t *word, uint64_t value)
    uint64_t atomic_increment "hipb_increment"(uint64_t *word)
