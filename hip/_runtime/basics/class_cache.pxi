# A cache of facts about classes, so that they are not worked out again for each instance.

cdef enum:
    RECENT_CLASSES = 32
    KNOWN_CLASSES = 256  # a bound is needed because ctypes makes a class for each array length


@cython.final
@cython.internal
cdef class ClassCache:
    cdef dict known
    # A direct-mapped cache in front of `known`, from which it borrows its references.
    cdef PyObject *classes[RECENT_CLASSES]
    cdef PyObject *answers[RECENT_CLASSES]

    def __cinit__(self):
        self.known = {}

    cdef inline PyObject *get(self, void *kind) noexcept:
        """Returns NULL on a cache miss."""
        cdef size_t place = (<size_t>kind >> 4) * 0x9E3779B1U >> 27 & (RECENT_CLASSES - 1)
        return self.answers[place] if self.classes[place] == kind else self.recall(kind, place)

    cdef PyObject *recall(self, void *kind, size_t place) noexcept:
        entry = self.known.get(<uintptr_t>kind)
        if entry is None:
            return NULL
        self.classes[place], self.answers[place] = <PyObject *>kind, PyTuple_GET_ITEM(entry, 1)
        return self.answers[place]

    cdef object put(self, kind, answer):
        if len(self.known) >= KNOWN_CLASSES:
            memset(self.classes, 0, sizeof(self.classes))
            self.known = {}
        return self.known.setdefault(<uintptr_t><void *>kind, (kind, answer))[1]
