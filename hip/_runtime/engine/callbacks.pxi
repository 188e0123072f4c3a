# Python called from a library's threads.
#
# The library gets one of two C functions, and as user data a token that is never used twice. So a call that comes
# after its callback has gone finds nothing, where a pointer would dangle.

cdef extern from * nogil:
    """
    #include <pthread.h>
    #include <unistd.h>

    static int hipb_closed, hipb_inside;

    /* A thread that asks for the GIL while the interpreter shuts down is killed or hangs, so none may ask then. */
    static void hipb_leave_python(void) { __atomic_sub_fetch(&hipb_inside, 1, __ATOMIC_SEQ_CST); }
    static int hipb_enter_python(void) {
        __atomic_add_fetch(&hipb_inside, 1, __ATOMIC_SEQ_CST);
        if (!__atomic_load_n(&hipb_closed, __ATOMIC_SEQ_CST)) return 1;
        hipb_leave_python();
        return 0;
    }
    /* Those inside get five seconds to finish; after that they fare as daemon threads do. */
    static void hipb_close_python(void) {
        __atomic_store_n(&hipb_closed, 1, __ATOMIC_SEQ_CST);
        for (int waited = 0; waited < 5000 && __atomic_load_n(&hipb_inside, __ATOMIC_SEQ_CST) > 0; ++waited)
            usleep(1000);
    }
    static void hipb_after_fork(void) { hipb_inside = 0; }
    static void hipb_watch_forks(void) { pthread_atfork(NULL, NULL, hipb_after_fork); }
    """
    bint enter_python "hipb_enter_python"()
    void leave_python "hipb_leave_python"()
    void close_python "hipb_close_python"()
    void watch_forks "hipb_watch_forks"()

cdef dict live_callbacks = {}  # token to the address of its Callback, which this must not keep alive
cdef uint64_t last_token = 0xCA11ULL << 48  # no user's data looks like this


@cython.final
@cython.no_gc_clear
cdef class Callback(Pointer):
    """A callable and its user data. As a Pointer it is the token. It can be called for as long as it lives."""
    cdef readonly object function
    cdef readonly object data
    cdef void *native
    cdef Pointer native_data
    cdef public object after  # called with this callback after each run

    def __init__(self, function, data):
        global last_token
        if self._ptr != NULL:
            raise TypeError("Callback(): it is already initialised")
        self.function, self.data = function, data
        if is_instance(function, "ctypes", "_CFuncPtr"):
            self.native, self.native_data = ctypes_word(function), Pointer.fromPyobj(data)
            if self.native == NULL:
                raise ValueError("the ctypes function is NULL")
        last_token += 1
        self._ptr = <void *>last_token
        live_callbacks[last_token] = <uintptr_t><void *>self

    def __dealloc__(self):
        if live_callbacks is not None:
            live_callbacks.pop(<uintptr_t>self._ptr, None)

    @staticmethod
    def find(token):
        address = live_callbacks.get(token)
        return None if address is None else <object><void *><uintptr_t>address


cdef extern from "Python.h":
    void PyErr_WriteUnraisable(PyObject *source)

ctypedef int (*UncheckedRun)(PyObject *callback, void *stream, const int *status) noexcept


cdef int run_callback(Callback callback, void *stream, const int *status) except -1:
    cdef void *data = callback.native_data._ptr if callback.native else NULL
    try:
        if callback.native == NULL:
            from hip._services import devices
            leading = devices.stream_and_status(<uintptr_t>stream, status[0]) if status else ()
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

ctypedef void (*HostFunction)(void *data) noexcept nogil
ctypedef void (*StreamFunction)(void *stream, int status, void *data) noexcept nogil


cdef void call_back_with_gil(void *token, void *stream, const int *status) noexcept with gil:
    cdef Callback callback = Callback.find(<uintptr_t>token)
    if callback is None:
        raise ReferenceError("a library called back after the graph that held the callback was destroyed")
    if (<UncheckedRun>run_callback)(<PyObject *>callback, stream, status) < 0:
        PyErr_WriteUnraisable(<PyObject *>callback.function)


cdef void call_back(void *token, void *stream, const int *status) noexcept nogil:
    if enter_python():
        call_back_with_gil(token, stream, status)
        leave_python()


cdef void host_function(void *token) noexcept nogil:
    call_back(token, NULL, NULL)


cdef void stream_function(void *stream, int status, void *token) noexcept nogil:
    call_back(token, stream, &status)


def _stop_callbacks():
    with nogil:
        close_python()


HOST_FUNCTION = <uintptr_t><void *>host_function
STREAM_FUNCTION = <uintptr_t><void *>stream_function
watch_forks()
__import__("atexit").register(_stop_callbacks)
