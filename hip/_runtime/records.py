"""The parts of a struct class that follow from its plan."""

from __future__ import annotations

from hip._runtime import core

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def _accessors(name: str) -> dict[str, Any]:
    def get(self: core.Struct, i: int) -> Any:
        """The field in element `i` of the array that starts at this struct."""
        return getattr(self._element(i), name)

    def put(self: core.Struct, i: int, value: object) -> None:
        """Sets the field in element `i` of the array that starts at this struct."""
        setattr(self._element(i), name, value)

    return {f"get_{name}": get, f"set_{name}": put}


def _callback_fields(function: core.Field, data: core.Field) -> dict[str, property]:
    """The properties for a function pointer and its user data. For a callable, they hold a trampoline and a token."""

    def read(record: core.Struct) -> tuple[Any, Any]:
        address, token = function.__get__(record, None), data.__get__(record, None)
        callback = core.Callback.find(int(token or 0))
        if callback is None:
            return address or None, token or None
        return callback.function, callback.data

    def write(record: core.Struct, new_function: Any, new_data: Any) -> None:
        if callable(new_function):
            try:
                callback = core.Callback(new_function, new_data)
            except (TypeError, ValueError, OverflowError) as error:
                raise core.locate(error, f"{type(record).__name__}.{function.name}")  # noqa: B904
            data.__set__(record, callback)
            function.__set__(record, core.HOST_FUNCTION)
        elif new_function is None and not isinstance(new_data, core.Pointer | int | None):
            data.__set__(record, core.Callback(None, new_data))  # the data is kept until a function is set
            function.__set__(record, None)
        else:
            function.__set__(type(record)(), new_function)  # a trial, so that a refusal leaves the struct unchanged
            data.__set__(record, new_data)
            function.__set__(record, new_function)

    return {
        function.name: property(lambda self: read(self)[0], lambda self, value: write(self, value, read(self)[1])),
        data.name: property(lambda self: read(self)[1], lambda self, value: write(self, read(self)[0], value)),
    }


def attributes(kind: type, plan: dict[str, Any]) -> dict[str, Any]:
    fields = {each["name"]: core.Field(kind, each) for each in plan["fields"]}
    found: dict[str, Any] = {}
    for name in fields:
        found |= _accessors(name)
    found |= fields
    for each in plan["fields"]:
        if each["user_data"]:
            found |= _callback_fields(fields[each["name"]], fields[each["user_data"]])
    layout = core.Layout(
        plan["size"], plan["align"], tuple(fields), plan["defaults"], plan["portable"], plan["complex"]
    )
    return {**found, "_layout": layout, "_status_field": plan["status_field"], "__doc__": plan["doc"]}


def constructor(name: str, module: str, kind: type, plan: dict[str, Any]) -> Callable[..., Any]:
    """A `make_*` helper, whose parameters fill the fields in order."""
    import inspect

    signature = inspect.Signature(
        [inspect.Parameter(p, inspect.Parameter.POSITIONAL_OR_KEYWORD) for p in plan["params"]]
    )

    def make(*values: object, **named: object) -> Any:
        try:
            return kind(*(signature.bind(*values, **named).args if named or len(values) != count else values))
        except TypeError as error:
            raise TypeError(f"{name}(): {error}") from None

    count = len(plan["params"])
    make.__name__, make.__qualname__, make.__module__, make.__doc__ = name, name, module, plan["doc"]
    make.__signature__ = signature  # type: ignore[attr-defined]
    return make
