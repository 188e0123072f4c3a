"""Fills the layer's modules from their plans, each name when it is first asked for."""

from __future__ import annotations

from hip._runtime import core, namespace
from hip_python_as_cuda import _values

try:
    import hip_python_as_cuda._native as _native
except ModuleNotFoundError:
    raise ImportError("the CUDA layer was left out of this build: add `cuda` to --libs") from None

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from hip._runtime.namespace import Plan

_BASES = {core.Handle: _values.Handle, core.Struct: _values.Struct, core.Pointer: _values.Pointer}


def _either(own: Callable[..., Any], other: Callable[..., Any], plan: Plan) -> Callable[..., Any]:
    """A function that takes the arguments of both CUDA 12 and CUDA 13."""
    import functools

    names, kinds = zip(*plan["other_arguments"], strict=True)
    same_count = len(names) == len(plan["own_arguments"])

    @functools.wraps(own)
    def call(*values: Any, **named: Any) -> Any:
        is_other = len(values) + len(named) == len(names) and named.keys() <= set(names)
        if is_other and same_count and not named:
            is_other = isinstance(values[-1], core.Struct) == (kinds[-1] == "struct")
        return (other if is_other else own)(*values, **named)

    return call


def _architecture(properties: Any) -> str:
    """Such as "gfx942:xnack-". AMD's layer has this field, and numba-hip reads it; CUDA's struct has no room for it."""
    from hip import check, hip

    for device in range(check(hip.hipGetDeviceCount())):
        found = check(hip.hipGetDeviceProperties(device))
        if bytes(found.uuid) == bytes(properties.uuid):
            return found.gcnArchName.decode()
    raise AttributeError("cudaDeviceProp.gcnArchName: the struct's uuid is that of no device")


class Namespace(namespace.Namespace):
    def __init__(self, variables: dict[str, Any], name: str) -> None:
        """`name` is that of the plans."""
        super().__init__(variables, f"_plans/{name}.jsonl", _native.thunk, _native.address)
        self._hip = "hiprtc" if name == "nvrtc" else "hip"
        variables.update(HIP_PYTHON=True, sizeof=_values.sizeof)

    def attribute(self, name: str) -> Any:
        if name in (self._hip, "hip_python_mod"):
            return namespace.find("hip", self._hip)
        if name.startswith("HIP_PYTHON_") and name.endswith("_HALLUCINATE"):
            from hip_python_as_cuda import _enums

            return _enums.in_environment(name)
        return super().attribute(name)

    def _make_two_forms(self, name: str, plan: Plan) -> Any:
        return _either(self._make_function(name, plan["own"]), self._make_function(name, plan["other"]), plan)

    def _make_undescribed(self, name: str, plan: Plan) -> Any:
        import inspect

        params = [inspect.Parameter(each, inspect.Parameter.POSITIONAL_OR_KEYWORD) for each in plan["params"]]
        signature, result = inspect.Signature(params), (self.attribute(plan["status"]), *[None] * plan["results"])

        def call(*values: object, **named: object) -> tuple[Any, ...]:
            try:
                signature.bind(*values, **named)
            except TypeError as error:
                raise TypeError(f"{name}() {error}") from None
            return result

        call.__name__, call.__qualname__, call.__module__ = name, name, self._module
        call.__doc__ = plan["doc"]
        call.__signature__ = signature  # type: ignore[attr-defined]
        return call

    def _make_enum(self, name: str, plan: Plan) -> Any:
        from hip_python_as_cuda import _enums

        return _enums.make(name, self._module, plan)

    def _make_unsigned(self, name: str, plan: Plan) -> Any:
        return plan["value"]

    def _make_number(self, name: str, plan: Plan) -> type:
        return type(name, (_values.Number,), {"__module__": self._module, "_code": plan["code"]})

    def _make_struct(self, name: str, plan: Plan) -> type:
        kind = super()._make_struct(name, plan)
        pointers = [field for field in plan["fields"] if field["value"]["kind"] == "pointer"]
        # NVIDIA's package shows the address of a kernel's arguments in decimal.
        addresses = frozenset(field["name"] for field in pointers if field["function_offset"] is None)
        chars = {
            field["name"]: _values.chars_property(vars(kind)[field["name"]], field["offset"], field["value"]["length"])
            for field in plan["fields"]
            if field["value"]["kind"] == "chars"
        }
        if name == "cudaDeviceProp":
            core.complete_class(kind, {"gcnArchName": property(_architecture)})
        core.complete_class(kind, {"_address_fields": addresses, **chars})
        return kind

    def _class(self, name: str, base: type) -> type:
        return super()._class(name, _BASES[base])
