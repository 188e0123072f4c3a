"""What all the operations' attribute classes share, and how they declare their tensors."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

from hip._dnn_model.enums import DataType
from hip._dnn_model.fields import DATA_TYPE, TEXT, Declared, Record, declare, list_of, optional
from hip._dnn_model.tensor import TENSOR, Tensor


def reads(c_name: str = "", key: str = "") -> Declared[Tensor]:
    return declare(TENSOR, None, c_name, key, "input", required=True)


def writes(c_name: str = "", key: str = "") -> Declared[Tensor]:
    return declare(TENSOR, None, c_name, key, "output", required=True)


def may_read(c_name: str = "", key: str = "") -> Declared[Tensor | None]:
    return declare(optional(TENSOR), None, c_name, key, "input")


def may_write(c_name: str = "", key: str = "") -> Declared[Tensor | None]:
    return declare(optional(TENSOR), None, c_name, key, "output")


def reads_many() -> Declared[list[Tensor]]:
    return declare(list_of(TENSOR), [], role="input")


class Operation(Record):
    """A node of a graph: its tensors and parameters. Setters return the object."""

    label: ClassVar[str]  # the method of `Graph` that adds it
    c_descriptor: ClassVar[str]  # after HIPDNN_BACKEND_OPERATION_
    c_type: ClassVar[str]  # after HIPDNN_OPERATION_TYPE_
    json_type: ClassVar[str] = ""  # where it is not the class's name
    # Where JSON keeps each role; "" is the node itself.
    json_sections: ClassVar[dict[str, str]] = {"input": "inputs", "output": "outputs", "parameter": ""}
    json_omits_unset: ClassVar[bool] = False

    name, set_name, get_name = declare(TEXT, "", "OPERATION_NAME_EXT")
    compute_data_type, set_compute_data_type, get_compute_data_type = declare(
        DATA_TYPE, DataType.NOT_SET, "{compute}", required=True
    )

    def tensors(self, role: str = "") -> Iterator[tuple[str, Tensor]]:
        """The tensors that are set, each with its field's name: the "input"s, the "output"s, or all."""
        for name, field in self.fields.items():
            if field.role != "parameter" and role in ("", field.role) and (value := self.values.get(name)):
                yield from ((name, each) for each in (value if field.kind.many else [value]))

    @property
    def inputs(self) -> list[Tensor]:
        return [tensor for _, tensor in self.tensors("input")]

    @property
    def outputs(self) -> list[Tensor]:
        return [tensor for _, tensor in self.tensors("output")]

    def infer(self) -> None:
        """Checks the shapes, and gives the outputs the dims and strides that they lack."""
        raise NotImplementedError

    def __str__(self) -> str:
        return f"{self.label} {self.name!r}" if self.name else self.label
