"""hipFFT does not tell how much a plan reads and writes, so that is worked out here when the plan is made."""

from __future__ import annotations

import ctypes
import math
from typing import Any

from hip import hip, hipfft
from hip._adapters import Call, Result, address_of, host_integers
from hip._runtime import lifetimes

_Type, _Data = hipfft.hipfftType, hip.hipDataType
# The bytes of an input element and of an output element. A real element is half the size of a complex one.
_ELEMENT_BYTES = {
    _Type.HIPFFT_C2C: (8, 8), _Type.HIPFFT_R2C: (4, 8), _Type.HIPFFT_C2R: (8, 4),
    _Type.HIPFFT_Z2Z: (16, 16), _Type.HIPFFT_D2Z: (8, 16), _Type.HIPFFT_Z2D: (16, 8),
}  # fmt: skip
_DATA_BYTES = {
    _Data.HIP_R_16F: 2, _Data.HIP_R_32F: 4, _Data.HIP_R_64F: 8, _Data.HIP_C_16F: 4, _Data.HIP_C_32F: 8,
    _Data.HIP_C_64F: 16,
}  # fmt: skip


def _integer(value: Any) -> int:
    return int(value.value if isinstance(value, ctypes._SimpleCData) else value)


def _reach(lengths: list[int], storage: list[int], stride: int, distance: int, batch: int) -> int:
    """The elements up to the last one of the last transform, in hipFFT's advanced data layout."""
    last = 0
    for length, stored in zip(lengths, storage, strict=True):
        last = last * stored + length - 1
    return (batch - 1) * distance + last * stride + 1


def _sizes(name: str, given: dict[str, Any]) -> dict[str, float]:
    if "type" in given:
        in_bytes, out_bytes = _ELEMENT_BYTES.get(given["type"], (0, 0))
    else:
        in_bytes, out_bytes = _DATA_BYTES.get(given["inputType"], 0), _DATA_BYTES.get(given["outputType"], 0)
    element = ctypes.c_longlong if name.endswith("64") or "Xt" in name else ctypes.c_int
    batch = _integer(given.get("batch", 1))
    if "n" in given:
        lengths = host_integers(given["n"], element, _integer(given["rank"]))
    else:
        lengths = [_integer(given[axis]) for axis in ("nx", "ny", "nz") if axis in given]
    if not lengths:
        return {}
    embeds = [host_integers(given.get(key), element, len(lengths)) for key in ("inembed", "onembed")]
    sizes: dict[str, float] = {}
    for fact, side, embed, own, other in (
        ("input", "i", embeds[0], in_bytes, out_bytes),
        ("output", "o", embeds[1], out_bytes, in_bytes),
    ):
        # The complex side of a real transform stores only the half that is not redundant.
        shape = [*lengths[:-1], lengths[-1] // 2 + 1] if own > other else lengths
        if all(embeds):
            count = _reach(shape, embed, _integer(given[f"{side}stride"]), _integer(given[f"{side}dist"]), batch)
        else:
            count = 0 if any(embeds) else batch * math.prod(shape)
        sizes[fact] = count * own
    return sizes


def make_plan(call: Call, **given: Any) -> Result:
    # The sizes must be those that the library saw, even if another thread changes a list.
    given = {name: list(value) if isinstance(value, list) else value for name, value in given.items()}
    result = call(**given)
    if not result[0]:
        plan = address_of(given["plan"] if "plan" in given else result[1])
        if "plan" not in given:
            lifetimes.release("hipfft", plan)  # C code may have destroyed an earlier plan at this address
        lifetimes.holdings("hipfft", plan).facts.update(_sizes(call.__name__, given))
    return result
