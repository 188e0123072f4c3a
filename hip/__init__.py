"""Python and Cython bindings for ROCm. A library is loaded when it is asked for: `from hip import hip, hiprtc`."""

__version__ = "0.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hip._runtime.checking import Error as Error
    from hip._runtime.checking import check as check
    from hip._runtime.core import DeviceArray as DeviceArray
    from hip._runtime.core import Pointer as Pointer
    from hip._version import *  # noqa: F403

_ELSEWHERE = {"check": "checking", "Error": "checking", "DeviceArray": "core", "Pointer": "core"}


def _built() -> dict[str, object]:
    """The generated constants, which also say which libraries were built."""
    try:
        return vars(__import__("hip._version", fromlist=["_"]))
    except ModuleNotFoundError:
        raise ImportError("hip-bindings is not built yet: run ./build.sh in its checkout, or pip install it") from None


def __dir__() -> list[str]:
    return sorted({*globals(), *_ELSEWHERE, *_built()["__all__"], *_built()["MODULES"]})  # type: ignore[misc]


if not TYPE_CHECKING:

    def __getattr__(name):
        if name.startswith("__") and name.endswith("__"):
            raise AttributeError(f"module 'hip' has no attribute {name!r}")
        built = _built()
        if name in _ELSEWHERE:
            globals()[name] = getattr(__import__(f"hip._runtime.{_ELSEWHERE[name]}", fromlist=["_"]), name)
            return globals()[name]
        if name in built["__all__"]:
            return built[name]
        if name in built["LEFT_OUT"]:
            raise ImportError(
                f"hip.{name} was left out of this build: ./build.sh with no --libs builds all that it can"
            )
        try:
            return __import__(f"hip.{name}", fromlist=["_"])
        except ModuleNotFoundError as error:
            if error.name != f"hip.{name}":
                raise
        raise AttributeError(f"module 'hip' has no attribute {name!r}")
