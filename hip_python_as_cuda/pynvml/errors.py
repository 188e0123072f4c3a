"""NVML's exceptions: `NVMLError(code)` is of the subclass for that code, such as `NVMLError_NotSupported`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from hip_python_as_cuda.pynvml import constants

_CODES = {
    value: name.removeprefix("NVML_ERROR_") for name, value in vars(constants).items() if name.startswith("NVML_ERROR_")
}
_classes: dict[int, type[NVMLError]] = {}


class NVMLError(Exception):
    value: int = constants.NVML_ERROR_UNKNOWN
    _errcode_to_string: ClassVar = {code: name.replace("_", " ").title() for code, name in _CODES.items()}

    def __new__(cls, value: int | None = None) -> NVMLError:
        """Gives an instance of the subclass for `value`."""
        return super().__new__(_classes.get(value, cls) if cls is NVMLError and value is not None else cls)

    def __init__(self, value: int | None = None) -> None:
        if value is not None:
            self.value = value
        super().__init__(self.value)

    def __str__(self) -> str:
        return self._errcode_to_string.get(self.value, f"NVML error {self.value}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NVMLError) and self.value == other.value

    def __hash__(self) -> int:
        return hash(self.value)


def nvmlExceptionClass(nvmlErrorCode: int) -> type[NVMLError]:
    if nvmlErrorCode not in _classes:
        raise ValueError(f"nvmlExceptionClass() argument 'nvmlErrorCode': {nvmlErrorCode!r} is no error of NVML")
    return _classes[nvmlErrorCode]


def _define_subclasses() -> None:
    for code, name in _CODES.items():
        class_name = "NVMLError_" + name.title().replace("_", "")
        globals()[class_name] = _classes[code] = type(class_name, (NVMLError,), {"value": code, "__module__": __name__})


_define_subclasses()
__all__ = ["NVMLError", "nvmlExceptionClass"]
if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...

else:
    __all__ += [each.__name__ for each in _classes.values()]
