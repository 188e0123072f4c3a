"""Python and Cython bindings for ROCm. A library is loaded when it is asked for: `from hip import hip, hiprtc`."""

__version__ = "0.1.0"

try:
    from hip._version import *  # noqa: F403
    from hip._version import LEFT_OUT as _LEFT_OUT
    from hip._version import MODULES as _MODULES
except ModuleNotFoundError:
    raise ImportError("hip-bindings is not built yet: run ./build.sh in its checkout, or pip install it") from None

_DEFINED_IN = {
    "check": "hip._runtime.checking",
    "Error": "hip._runtime.checking",
    "DeviceArray": "hip._runtime.core",
    "Pointer": "hip._runtime.core",
    "PortabilityWarning": "hip._portability",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hip._portability import PortabilityWarning as PortabilityWarning
    from hip._runtime.checking import Error as Error
    from hip._runtime.checking import check as check
    from hip._runtime.core import DeviceArray as DeviceArray
    from hip._runtime.core import Pointer as Pointer
else:

    def __getattr__(name: str) -> object:
        if name in _DEFINED_IN:
            globals()[name] = getattr(__import__(_DEFINED_IN[name], fromlist=["_"]), name)
            return globals()[name]
        if name in _LEFT_OUT:
            raise ImportError(f"hip.{name} was left out of this build, by --libs or for want of its headers")
        try:
            return __import__(f"hip.{name}", fromlist=["_"])
        except ModuleNotFoundError as error:
            if error.name != f"hip.{name}":
                raise
        raise AttributeError(f"module 'hip' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_DEFINED_IN, *_MODULES})
