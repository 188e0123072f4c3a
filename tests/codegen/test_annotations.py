"""Rules, and the plans that they make, on a description of our own."""

import pytest

from codegen.description import ctype, model
from codegen.description.catalogue import Library
from codegen.errors import GenerationError
from codegen.plan.library import plan_library
from codegen.plan.schema import Check


def function(name, /, **params):
    return model.Function(name, ctype.Named("int"), tuple(model.Param(n, ctype.parse(t)) for n, t in params.items()))


SCOPE = model.Description(
    "toy",
    "1",
    (
        model.Enum("Side", {"LEFT": 7, "RIGHT": 8}),
        function("toySfill", n="int", x="float *", side="Side"),
        function("toyDfill", count="size_t", x="double *", side="Side"),
        function("toyGet", value="int *", name="const char *", data="void *"),
    ),
)


@pytest.fixture
def plan(tmp_path):
    def make(text, strict=True):
        (tmp_path / "toy.toml").write_text(text)
        return plan_library(Library("toy", [], []), SCOPE, strict, tmp_path).functions

    return make


def test_a_pointer_that_no_rule_decides_stays_an_argument(plan):
    function = plan("")["toyGet"]
    assert [each.need for each in function.params] == ["required"] * 3
    assert function.undecided == ["value", "data"]


def test_one_rule_covers_a_family_and_a_later_one_builds_on_it(plan):
    functions = plan("""
        [[rule]]
        functions = "toy{S,D}fill"
        x = { count = "n or count" }
        [[rule]]
        functions = "toy*"
        except = "toyS*"
        x = { count = "inherited if side == LEFT else 1" }
    """)
    assert functions["toySfill"].checks == (Check(1, ["*", ["argument", 0, "i4"], 4], written=True),)
    choice = ["if", ["==", ["argument", 2, "u4"], 7], ["argument", 0, "u8"], 1]
    assert functions["toyDfill"].checks == (Check(1, ["*", choice, 8], written=True),)


def test_writable_means_typed_and_not_const(plan):
    params = plan('[[rule]]\nfunctions = "toyGet"\n"@writable" = "result"')["toyGet"].params
    assert [each.need for each in params] == ["result", "required", "required"]


MISFITS = [
    ('functions = "toyGet toyPut"\nvalue = "in"', "no function matches 'toyPut'"),
    ('functions = "toyGet"\n"value|valeu" = "in"', "is called 'valeu'"),
    ('functions = "toyGet"\nvalue = { role = "result", count = "length" }', "toyGet, value: there is no parameter"),
    ('functions = "toyGet"\nvalue = { count = "name" }', "name is no integer"),
    ('functions = "toyGet"\ndata = "result"', "a result needs a type"),
]


@pytest.mark.parametrize(("rule", "problem"), MISFITS)
def test_a_rule_that_does_not_fit_fails_unless_the_headers_are_other_ones(plan, rule, problem):
    with pytest.raises(GenerationError, match=problem):
        plan(f"[[rule]]\n{rule}")
    assert [each.need for each in plan(f"[[rule]]\n{rule}", strict=False)["toyGet"].params] == ["required"] * 3


@pytest.mark.parametrize(
    ("note", "problem"),
    [
        ('"outt"', "is no role"),
        ("{ cuont = '1' }", "cuont"),
        ("{ count = '1 +' }", "is no expression"),
        ("{ count = '2 ** 3' }", "is not allowed"),
        ("{ count = '__import__(1)' }", "there is no shape"),
    ],
)
def test_a_malformed_rule_always_fails(plan, note, problem):
    with pytest.raises(GenerationError, match=problem):
        plan(f'[[rule]]\nfunctions = "toyGet"\nvalue = {note}', strict=False)
