"""The C functions that make the calls: one for each signature that differs to the C compiler."""

from __future__ import annotations

from codegen.description import ctype, model
from codegen.description.ctype import CType, Named
from codegen.emit.c_text import PREFIX

_C_NUMBERS = {"b1": "bool", "f4": "float", "f8": "double"}


def _code(type_: CType, scope: model.Description) -> str:
    """A number's code, "p" for any pointer, "void", or a record's name."""
    resolved, found = scope.resolve(type_), scope.declaration(type_)
    if not isinstance(resolved, Named) or isinstance(found, model.Callback):
        return "p"
    return ctype.NUMBERS.get(found.number if isinstance(found, model.Enum) else resolved.name, resolved.name)


def signature(function: model.Function, scope: model.Description) -> str:
    return " ".join(_code(each, scope) for each in (function.result, *(param.type for param in function.params)))


def _c_type(code: str, prefix: str) -> str:
    if code in ctype.NUMBERS.values():
        return _C_NUMBERS.get(code) or f"{'uint' if code[0] == 'u' else 'int'}{8 * int(code[1])}_t"
    return {"p": "void *", "void": "void"}.get(code, prefix + code)


def _thunk(name: str, codes: list[str], prefix: str) -> str:
    result, *params = (_c_type(code, prefix) for code in codes)
    arguments = [
        f"*({spelled} *)a[{i}].p" if spelled.startswith(prefix) else f"a[{i}].{code}"
        for i, (code, spelled) in enumerate(zip(codes[1:], params, strict=True))
    ]
    call = f"(({result} (*)({', '.join(params) or 'void'}))function)({', '.join(arguments)});"
    body = call if result == "void" else f"{result} value = {call} memcpy(result, &value, sizeof value);"
    return f"static void {name}(void *function, hipb_slot *a, void *result) {{ {body} }}"


def table(signatures: list[str], prefix: str = PREFIX) -> list[str]:
    """C lines that end in `hipb_find_thunk`, which takes one of `signatures`. Records' names have `prefix`."""
    unique = list(dict.fromkeys(signatures))
    return [
        *(_thunk(f"hipb_thunk_{number}", each.split(), prefix) for number, each in enumerate(unique)),
        "static hipb_thunk hipb_find_thunk(const char *signature) {",
        *(f'    if (!strcmp(signature, "{each}")) return hipb_thunk_{number};' for number, each in enumerate(unique)),
        "    return NULL;",
        "}",
    ]
