# Keeping the libraries' threads out of the interpreter once it has begun to shut down.

cdef extern from * nogil:
    """
    #include <pthread.h>
    #include <unistd.h>

    static int hipb_closed, hipb_inside;

    /* A thread that asks for the GIL during shutdown is killed or hangs, so it must ask here first. */
    static void hipb_leave_python(void) { __atomic_sub_fetch(&hipb_inside, 1, __ATOMIC_SEQ_CST); }
    static int hipb_enter_python(void) {
        __atomic_add_fetch(&hipb_inside, 1, __ATOMIC_SEQ_CST);
        if (!__atomic_load_n(&hipb_closed, __ATOMIC_SEQ_CST)) return 1;
        hipb_leave_python();
        return 0;
    }
    /* Running callbacks get five seconds to finish. After that they are abandoned, as daemon threads are. */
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


def _stop_callbacks():
    with nogil:
        close_python()


watch_forks()
atexit.register(_stop_callbacks)
