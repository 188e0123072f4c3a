"""Lets the runtime tell which lanes of a warp are together.

A warp operation with no mask involves the lanes that a GPU would run in step: those in the same arm of each branch and
the same turn of each loop. So each such statement that can lead to one is put in a `__hip::Scope`.
"""

from __future__ import annotations

from bisect import bisect_left

from hip.backends.cpu.compiler.tokens import Tokens

SCOPE = "__hip::Scope __hip_scope;"
_CONTROL = ("if", "for", "while", "switch", "do")
_OPERATIONS = {
    *("__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__ballot", "__ballot64", "__any", "__all"),
    *("__match_any", "__match_all", "__activemask", "__syncwarp", "coalesced_threads"),
    *("__lanemask_lt", "__lanemask_gt", "__builtin_amdgcn_readfirstlane", "__builtin_amdgcn_wave_barrier"),
}
_QUALIFIERS = {"const", "noexcept", "mutable", "override", "volatile"}


class Divergence:
    def __init__(self, tokens: Tokens, stores: list[int]) -> None:
        """`stores` are the statements that `lockstep` made warp operations."""
        self._tokens = tokens
        self._shares_memory = bool(stores)
        self._ends: dict[int, int] = {}
        self._uses = sorted(stores + tokens.find(*_OPERATIONS))
        names, functions = set(_OPERATIONS), self._functions() if self._uses else []
        while more := {name for name, *body in functions if name not in names and self.reaches_warp_operation(*body)}:
            names |= more
            self._uses = sorted(stores + tokens.find(*names))

    def _functions(self) -> list[tuple[str, int, int]]:
        """The name and the braces of each function, and of each lambda that initialises a variable."""
        tokens, found = self._tokens, []
        for body in tokens.find("{"):
            index = body - 1
            while tokens[index] in _QUALIFIERS:
                index -= 1
            if tokens[index] == ")":
                index = tokens.partner[index] - 1
            elif tokens[index] != "]":
                continue
            if tokens[index] == "]":
                index = tokens.partner[index] - 2
            if tokens[index].isidentifier() and tokens[index] not in (*_CONTROL, "constexpr"):
                found.append((tokens[index], body, tokens.partner[body]))
        return found

    def reaches_warp_operation(self, first: int, last: int) -> bool:
        return bisect_left(self._uses, first) < bisect_left(self._uses, last + 1)

    def _body(self, keyword: int) -> int:
        if self._tokens[keyword] == "do":
            return keyword + 1
        return self._tokens.after(keyword + 1 + (self._tokens[keyword + 1] == "constexpr"))

    def _end(self, index: int) -> int:
        """The last token of the statement that starts here."""
        tokens = self._tokens
        while tokens[index] == tokens[index + 1] == "[":
            index = tokens.after(index)
        if tokens[index] == "{":
            return tokens.partner[index]
        return self._ends.get(index) or tokens.until(index, ";")[-1]

    def _control_end(self, keyword: int) -> int:
        end = self._end(self._body(keyword))
        if self._tokens[keyword] == "do":
            return self._tokens.until(end + 1, ";")[-1]
        return self._end(end + 2) if (self._tokens[keyword], self._tokens[end + 1]) == ("if", "else") else end

    def _wrap(self, first: int, start: str, end: str = "") -> None:
        last = self._end(first)
        if self._tokens[last]:
            self._tokens.prepend(first, "{" + start)
            self._tokens.append(last, end + "}")

    def mark_statements(self) -> None:
        tokens = self._tokens
        keywords = tokens.find(*_CONTROL) if self._uses else []
        for keyword in reversed(keywords):  # inner ones first, so that no depth of nesting needs recursion
            self._ends[keyword] = self._control_end(keyword)
        tails = {self._end(keyword + 1) + 1 for keyword in keywords if tokens[keyword] == "do"}
        for keyword in keywords:
            if keyword in tails or not self.reaches_warp_operation(keyword, self._ends[keyword]):
                continue
            if self._shares_memory:  # lanes that skip the statement must not read what it has yet to write
                self._wrap(keyword, "", "__syncwarp();")
            self._wrap(keyword, SCOPE)
            body = self._body(keyword)
            if tokens[keyword] in ("for", "while", "do"):
                self._wrap(body, SCOPE)
            elif tokens[keyword] == "if" and tokens[otherwise := self._end(body) + 1] == "else":
                self._wrap(otherwise + 1, "__hip::enter_else();")
