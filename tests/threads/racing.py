"""Running work on many threads at once. It imports nothing of the bindings, so a program can race their import."""

import sys
import threading

THREADS = 8
_PATIENCE = 300  # seconds, after which a thread is taken to be deadlocked


def together(work, threads=THREADS):
    """Calls `work(index)` on threads that start at one barrier, and returns their results or raises a failure."""
    barrier, results, failures = threading.Barrier(threads), [None] * threads, []

    def run(index):
        barrier.wait()
        try:
            results[index] = work(index)
        except BaseException as error:
            failures.append(error)

    workers = [threading.Thread(target=run, args=(index,), daemon=True) for index in range(threads)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)  # with a GIL, threads then interleave within a function
    try:
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join(_PATIENCE)
            assert not worker.is_alive(), "a thread is deadlocked"
    finally:
        sys.setswitchinterval(interval)
    if failures:
        raise failures[0]
    return results


def while_disturbed(work, disturb, threads=THREADS):
    """Half of the threads call `work(index)` once. The others call `disturb(turn)` until those have finished."""
    finished = []

    def run(index):
        if index < threads // 2:
            try:
                return work(index)
            finally:
                finished.append(index)
        turn = index
        while len(finished) < threads // 2:
            disturb(turn := turn + 1)
        return None

    return together(run, threads)[: threads // 2]


def succeeds(function, *arguments):
    """Whether a call succeeded. It may fail by its status, or be refused because its argument is gone."""
    try:
        return not function(*arguments)[0]
    except ValueError:
        return False
