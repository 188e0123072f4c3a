"""The recording library under every module, with witness.c as its listener."""

import ctypes
from pathlib import Path

from hip import check, hip
from tests.recording import calls
from tests.support import stand_ins


class _Sighting(ctypes.Structure):
    _fields_ = (("address", ctypes.c_size_t), ("target_size", ctypes.c_long))


class Witness:
    def __init__(self, recorder_path, folder):
        source = Path(__file__).with_suffix(".c").read_text()
        self._library = ctypes.CDLL(str(stand_ins.library(folder / "witness.so", source)))
        self._count = ctypes.c_int.in_dll(self._library, "sighting_count")
        self._sightings = (_Sighting * 256).in_dll(self._library, "sightings")
        listener = ctypes.c_void_p.in_dll(calls.connect(recorder_path).library, "listener")
        listener.value = ctypes.cast(self._library.witness, ctypes.c_void_p).value

    def forget(self):
        self._count.value = 0

    def target_sizes(self, address):
        """For each time that the library was given `address`, the size of the C type that it pointed to, or 0."""
        return [each.target_size for each in self._sightings[: self._count.value] if each.address == address]

    def fail_every_call(self):
        ctypes.c_bool.in_dll(self._library, "failing").value = True

    def device_array(self, address, size):
        allocation = ctypes.c_void_p.in_dll(self._library, "next_allocation")
        allocation.value = address
        array = check(hip.hipMalloc(size))
        allocation.value = None
        return array
