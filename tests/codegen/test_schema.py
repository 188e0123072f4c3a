"""The generator and the call path agree on every key of a plan."""

import json

import pytest

from codegen.errors import GenerationError
from codegen.plan import schema
from hip import hip, hipblaslt, hipfft, rccl


class Watched(dict):
    """A plan's record that notes which of its keys are read, and that has no `get` to hide a misspelling."""

    def __init__(self, items, written, read):
        super().__init__(items)
        self.read = read
        written.update(self)

    def __getitem__(self, key):
        self.read.add(key)
        return super().__getitem__(key)

    def get(self, key, default=None):
        raise AssertionError(f"{key!r} is read with get")


def test_every_key_of_a_function_is_read():
    written, read = set(), set()

    def watched(items):
        return Watched(items, written, read) if items.keys() & {"kind", "slot"} else items

    for module in (hip, hipblaslt, hipfft, rccl):
        for name in module.__all__:
            if (plan := module._namespace.plan(name))["kind"] == "function":
                module._namespace._make_function(name, json.loads(json.dumps(plan), object_hook=watched))
    assert {"checks", "written", "facts", "expected", "closed"} <= read
    assert written == read


def test_a_key_that_does_not_apply_is_rejected():
    with pytest.raises(TypeError, match="wirtten"):
        schema.Check(0, 4, wirtten=True)
    with pytest.raises(GenerationError, match="'closed' does not apply"):
        schema.dumps(schema.Constant(1, schema.Value("handle", closed=True)))
