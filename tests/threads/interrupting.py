"""Interrupting a call at each point where a garbage collection can start.

Before Python 3.12, compiled code starts a collection whenever it allocates a container. The collection can run Python
code and so let another thread in, even within a critical section. Real threads hit such a gap only rarely.
"""

import gc
import itertools


def _use_up_free_lists():
    """Makes the next allocation start a collection, for as long as the result is kept.

    CPython reuses freed dicts, lists and tuples without counting them, so these objects take all that it has. They also
    raise its count of allocations above the threshold.
    """
    return [[{}, [], (each,), (each, each)] for each in range(2100)]


class Interruption:
    """Calls `action`, lets `collections` collections pass, and calls `other` during the next one.

    If `action` returns before that collection, `other` is called afterwards.
    """

    def __init__(self, collections):
        self._collections_left, self._ballast = collections, []
        self.came_within = False

    def _on_collection(self, phase, details):
        self._ballast.append(details)  # if it were freed, the next dict would reuse it and start no collection
        if phase != "stop" or self.came_within:
            return
        if self._collections_left == 0:
            self.came_within = True
            self._other()
        self._collections_left -= 1
        self._ballast.append(_use_up_free_lists())

    def __call__(self, action, other):
        self._other, thresholds = other, gc.get_threshold()
        self._ballast.append(_use_up_free_lists())
        gc.set_threshold(1, 10**9, 10**9)
        gc.callbacks.append(self._on_collection)
        try:
            result = action()
        finally:
            gc.callbacks.remove(self._on_collection)
            gc.set_threshold(*thresholds)
            self._ballast.clear()
        if not self.came_within:
            other()
        return result


def interruptions():
    """Yields an Interruption for each collection in turn, until one comes too late for the action."""
    for collections in itertools.count():
        interruption = Interruption(collections)
        yield interruption
        if not interruption.came_within:
            return
