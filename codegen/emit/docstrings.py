"""What `help()`, the stubs and the reference show, in numpydoc's style."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from codegen.description import model
from codegen.emit.c_text import declare, parameters
from codegen.emit.size_text import SizeText, listed
from codegen.emit.type_text import TypeText
from codegen.names import python_name
from codegen.plan import names
from codegen.plan.functions import FunctionPlan, ParamPlan
from codegen.plan.library import LibraryPlan
from codegen.plan.records import RecordPlan
from codegen.plan.summaries import Summaries

_WIDTH = 76  # `help()` indents by four more.
_INDENT = "    "
_GLUE = "\N{NO-BREAK SPACE}"
_NAMED_USES = 3

Item = tuple[str, str, str]  # The name, type and description of a parameter, a result or a field.


@cache
def _wrapped(text: str, indent: str = "") -> str:
    """Code is kept on one line."""
    glued = re.sub(r"`[^`]*`", lambda code: code[0].replace(" ", _GLUE), text)
    lines = textwrap.wrap(glued, _WIDTH - len(indent), break_long_words=False, break_on_hyphens=False)
    return "\n".join(indent + line for line in lines).replace(_GLUE, " ")


def _sentences(*texts: str) -> str:
    return " ".join(filter(None, texts))


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _section(title: str, body: str) -> str:
    return f"{title}\n{'-' * len(title)}\n{body}" if body else ""


def _items(title: str, items: Iterable[Item]) -> str:
    lines = [line for name, type_, text in items for line in (f"{name} : {type_}", _wrapped(text, _INDENT))]
    return _section(title, "\n".join(filter(None, lines)))


def _folded(declaration: str) -> str:
    """A long declaration is broken only between parameters."""
    lines: list[str] = []
    for piece in re.split(r"(?<=,) ", declaration):
        if lines and len(lines[-1]) + len(piece) < _WIDTH:
            lines[-1] += f" {piece}"
        else:
            lines.append(_INDENT * (2 if lines else 1) + piece)
    return "\n".join(lines)


def literal(text: str, indent: str = "") -> str:
    """`text` as a docstring in Python source."""
    escaped = text.replace("\\", "\\\\").replace('"', r"\"")
    end = "\n" if "\n" in text else ""
    return textwrap.indent(f'"""{escaped}{end}"""', indent)


def text_signature(plan: FunctionPlan) -> str:
    """A signature cannot have a required argument after an optional one, so those are shown as optional too."""
    parts = ["$module", "/"]
    for param in plan.params:
        if param.need == "defaulted":
            parts.append(f"{param.name}={param.default}")
        elif param.need != "result":
            is_optional = param.need == "optional" or "=" in parts[-1]
            parts.append(f"{param.name}=..." if is_optional else param.name)
    return f"{plan.function.name}({', '.join(parts)})"


class Docstrings:
    """The docstrings of one library. `comments` are those of local headers, by function."""

    def __init__(self, plan: LibraryPlan, summaries: Summaries, comments: Mapping[str, str] | None = None) -> None:
        self.plan, self.summaries, self.comments = plan, summaries, comments or {}
        self.types = TypeText(plan.values)
        self._made: dict[str, str] = {}

    def module(self) -> str:
        about = self.summaries.about or f"The functions and types of {self.plan.library.name}."
        calls = "A call returns a tuple: its status, if the function has one, and then its results."
        origin = f"The names are those of the C headers of version {self.plan.scope.version}."
        usage = _sentences(origin if self.plan.scope.version else "", calls)
        return _paragraphs(_wrapped(about), _wrapped(usage), self._references())

    def _references(self) -> str:
        return _section("References", self.summaries.link)

    def _notes(self, function: model.Function | model.Constructor) -> str:
        spell = self.plan.values.class_name
        declaration = declare(function.result, f"{function.name}({parameters(function.params, spell)})", spell)
        return _section("Notes", f"The declaration in C is::\n\n{_folded(declaration)}")

    def _argument(self, plan: FunctionPlan, param: ParamPlan, line: str) -> Item:
        type_ = self.types.argument(param, plan.function.params[param.slot].type, bool(plan.notes.adapter))
        sizes = SizeText(plan, self.plan.scope).of(param.slot)
        if param.need == "optional":
            choice = "Pass it to have it filled, or leave it out to have it returned."
            return param.name, f"{type_}, optional", _sentences(line, choice, sizes)
        if param.need == "defaulted":
            type_ += f", default {param.default}"
        return param.name, type_, _sentences(line, sizes)

    def _results(self, plan: FunctionPlan, lines: Sequence[str], returns: str) -> Iterator[Item]:
        if plan.status:
            always = "" if plan.returns == plan.status else "It is always success."
            yield "status", self.types.given(plan.status), (returns if plan.returns == plan.status else "") or always
        if plan.returns and plan.returns != plan.status:
            is_status = self.plan.values.note(plan.returns.name).status_field
            yield "status" if is_status else "value", self.types.given(plan.returns), returns
        for param, line in zip(plan.params, lines, strict=True):
            if param.is_output:
                condition = "It is returned only if it was left out." if param.need == "optional" else ""
                yield param.name, self.types.result(param), _sentences(line, condition)

    def _returns(self, results: list[Item]) -> str:
        if not results:
            return ""
        (name, type_, text), *others = results
        position = "The first item of the returned tuple." if others else "It is returned in a tuple of one item."
        return _items("Returns", [(name, type_, _sentences(position, text)), *others])

    def _purpose(self, name: str, remark: str = "") -> str:
        said = self.summaries.of(name)
        return _paragraphs(said.summary or f"Call the C function `{name}`.", _wrapped(_sentences(said.details, remark)))

    def purpose(self, name: str) -> str:
        """The docstring of a function that has no plan."""
        return _paragraphs(self._purpose(name), self._references())

    def of_form(self, plan: FunctionPlan, more_results: Sequence[Item] = ()) -> str:
        """`plan` may be a variation of one of the library's, with the same C parameters."""
        function = plan.function
        said = self.summaries.of(function.name)
        lines = [said.parameters.get(param.name, "") for param in function.params]
        arguments = [self._argument(plan, each, lines[each.slot]) for each in plan.params if each.need != "result"]
        return _paragraphs(
            self._purpose(function.name, "This function is deprecated." if function.deprecated else ""),
            _items("Parameters", arguments),
            self._returns([*self._results(plan, lines, said.returns), *more_results]),
            self._notes(function),
            self._references(),
        )

    def function(self, name: str) -> str:
        if name not in self._made:
            self._made[name] = self.of_form(self.plan.functions[name])
        return self._made[name]

    def builtin(self, plan: FunctionPlan) -> str:
        """CPython reads a built-in function's signature from the start of its docstring."""
        name = plan.function.name
        text = self.function(name) if plan is self.plan.functions.get(name) else self.of_form(plan)
        comment = _section("From the header", self.comments.get(name, "").replace("\0", ""))
        return _paragraphs(f"{text_signature(plan)}\n--", text, comment)

    def constructor(self, function: model.Constructor) -> str:
        said, values = self.summaries.of(function.name), self.plan.values
        kind = self.types.given(values.of(function.result))
        arguments = [
            (python_name(each.name), self.types.given(values.of(each.type)), said.parameters.get(each.name, ""))
            for each in function.params
        ]
        return _paragraphs(
            self._purpose(function.name),
            _items("Parameters", arguments),
            _items("Returns", [("value", kind, "It is returned by itself, with no status.")]),
            self._notes(function),
            self._references(),
        )

    @cached_property
    def _users(self) -> dict[str, dict[str, None]]:
        """For each class, the functions that return it, then those that take it, then the structs that hold it."""
        functions = self.plan.functions.items()
        uses = [(each.value, name) for name, f in functions for each in f.params if each.is_output]
        uses += [(each.value, name) for name, f in functions for each in f.params]
        for name, record in self.plan.records.items():
            if not record.record.unnamed:
                uses += [(field.value, self._class_name(name)) for field in record.fields]
        found: dict[str, dict[str, None]] = {}
        for value, user in uses:
            if kind := names.class_of(value) or (value.item and names.class_of(value.item)):
                found.setdefault(kind.name, {})[f"`{user}`"] = None
        return found

    def _class_name(self, c_name: str) -> str:
        return self.types.usual(self.plan.module, self.plan.values.class_name(c_name)).name

    def _class(self, c_name: str, noun: str, more: str = "") -> str:
        """The purpose that the summaries give the type. Failing that, its users tell what it is for."""
        name = self._class_name(c_name)
        users = list(self._users.get(self.plan.values.class_name(c_name), ()))
        if len(users) > _NAMED_USES:
            users[_NAMED_USES - 1 :] = [f"{len(users) - _NAMED_USES + 1} others"]
        derived = f"{noun} for {listed(users)}." if users else f"{noun} of {self.plan.library.name}."
        first, *others = re.split(r"(?<=\.) ", self.summaries.types.get(name, derived))
        return _paragraphs(first, _wrapped(_sentences(*others, more)))

    def handle(self, c_name: str) -> str:
        name = self._class_name(c_name)
        return self._class(c_name, "A handle", f"Programs know the type as `{name}`." if name != c_name else "")

    def callback(self, c_name: str) -> str:
        return self._class(c_name, "A pointer to a callback")

    def enum(self, c_name: str) -> str:
        is_status = self.plan.status is not None and self.plan.status.name == c_name
        if is_status and self._class_name(c_name) not in self.summaries.types:
            return f"The status of a call to {self.plan.library.name}, which tells whether and why it failed."
        return self._class(c_name, "The named values")

    def record(self, plan: RecordPlan) -> str:
        record = plan.record
        name = "" if record.unnamed else f" `{self._class_name(record.name)}`"
        layout = (
            f"It is the C {record.keyword}{name}, of {record.size} bytes. Give its fields by keyword or assign them."
        )
        fields = [(field.name, self.types.given(field.value), "") for field in plan.fields]
        return _paragraphs(self._class(record.name, f"A {record.keyword}", layout), _items("Attributes", fields))
