"""Interrupting a call at each point where a garbage collection can start.

Before Python 3.12, compiled code starts a collection whenever it allocates a container. The collection can run Python
code and so let another thread in, even within a critical section. Real threads hit such a gap only rarely.
"""

import gc
import itertools


def _use_up_free_lists():
    """An object that comes from a free list starts no collection, and neither does one below the threshold."""
    return [[{}, [], (each,), (each, each)] for each in range(2100)]


class Interruption:
    """Runs an action, and runs another within its nth collection, or afterwards if it has fewer."""

    def __init__(self, collections):
        self._collections_left, self._ballast = collections, []
        self.came_within = False

    def _on_collection(self, phase, details):
        self._ballast.append(details)  # this dictionary would go to a free list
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
