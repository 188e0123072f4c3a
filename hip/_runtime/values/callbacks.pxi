# Calling Python from a library's threads.
#
# The library is given one of two C functions, with a unique token as the user data. A call that arrives after its
# callback is gone therefore finds no entry for the token, where a pointer would be a use after free.

cdef dict live_callbacks = {}  # from each token to a weak reference to its Callback
cdef uint64_t last_token = 0xCA11ULL << 48  # outside the address space, so no user's pointer is taken for a token


cpdef bint is_c_function(function) except -1:
    return is_instance(function, "ctypes", "_CFuncPtr")


@cython.final
@cython.internal
cdef class ForgetCallback:
    cdef dict callbacks
    cdef object token

    def __init__(self, token):
        self.callbacks, self.token = live_callbacks, token

    def __call__(self, reference):
        del self.callbacks[self.token]


@cython.final
cdef class Callback(Pointer):
    """A callable and its user data. Its address is the token, which is valid for as long as the object lives."""
    cdef readonly object function
    cdef readonly object data
    cdef void *native
    cdef Pointer native_data
    cdef public object after  # called with this callback after each run

    def __init__(self, function, data):
        if self._ptr != NULL:
            raise TypeError("Callback(): it is already initialised")
        self.function, self.data = function, data
        if is_c_function(function):
            self.native, self.native_data = ctypes_word(function), Pointer.fromPyobj(data)
            if self.native == NULL:
                raise ValueError("the ctypes function is NULL")
        cdef uint64_t token = atomic_increment(&last_token)
        self._ptr = <void *>token
        live_callbacks[token] = PyWeakref_NewRef(self, ForgetCallback(token))

    @staticmethod
    def find(token):
        reference = live_callbacks.get(token)
        return None if reference is None else reference()


ctypedef void (*HostFunction)(void *data) noexcept nogil
ctypedef void (*StreamFunction)(void *stream, int status, void *data) noexcept nogil
ctypedef int (*UncheckedRun)(PyObject *callback, void *stream, const int *status) noexcept


cdef int run_callback(Callback callback, void *stream, const int *status) except -1:
    cdef void *data = callback.native_data._ptr if callback.native else NULL
    try:
        if callback.native == NULL:
            leading = (<uintptr_t>stream, status[0]) if status else ()
            callback.function(*leading, callback.data)
        elif status:
            with nogil:
                (<StreamFunction>callback.native)(stream, status[0], data)
        else:
            with nogil:
                (<HostFunction>callback.native)(data)
    finally:
        if callback.after is not None:
            callback.after(callback)
    return 0


# Through this pointer it leaves its exception pending, so that the exception can be reported with the callable's name.
cdef UncheckedRun run_unchecked = <UncheckedRun>run_callback


cdef void call_back_with_gil(void *token, void *stream, const int *status) noexcept with gil:
    cdef Callback callback = Callback.find(<uintptr_t>token)
    if callback is None:
        raise ReferenceError("a library called back after the graph that held the callback was destroyed")
    if run_unchecked(<PyObject *>callback, stream, status) < 0:
        PyErr_WriteUnraisable(<PyObject *>callback.function)


cdef void call_back(void *token, void *stream, const int *status) noexcept nogil:
    if enter_python():
        call_back_with_gil(token, stream, status)
        leave_python()


cdef void host_function(void *token) noexcept nogil:
    call_back(token, NULL, NULL)


cdef void stream_function(void *stream, int status, void *token) noexcept nogil:
    call_back(token, stream, &status)


HOST_FUNCTION = <uintptr_t><void *>host_function
STREAM_FUNCTION = <uintptr_t><void *>stream_function
