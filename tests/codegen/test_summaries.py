"""The reader of the summaries, mostly on a small library of our own."""

import pytest

from codegen.description import catalogue, generations
from codegen.errors import GenerationError
from codegen.plan.summaries import Summary, load, of_library, signatures

FUNCTIONS = {"toySfill": ["n", "x"], "toyDfill": ["n", "x"], "toySfillBatched": ["n", "x", "count"], "toyGet": ["x"]}
FILL = '[[family]]\nfunctions = "toy?fill*"\nsummary = "Fill a vector."\n'


@pytest.fixture
def read(tmp_path):
    def read(text, strict=True):
        (tmp_path / "toy.toml").write_text(text)
        return load("toy", FUNCTIONS, strict, tmp_path)

    return read


def test_a_family_overrides_the_library_and_a_variant_adds_to_both(read):
    found = read('''
        link = "https://example.org/toy"
        parameters = { "n|x" = "Shared." }
        [[family]]
        functions = "toy{S,D}fill*"
        except = "toyD*"
        summary = "Fill a vector."
        details = """One
            paragraph."""
        parameters = { x = "The vector." }
        [[variant]]
        functions = "*Batched toyGet"
        details = "It has a batch."
        parameters = { "x|c*" = "One for each." }
    ''')
    batched = {"n": "Shared.", "x": "The vector. One for each.", "count": "One for each."}
    assert found.link == "https://example.org/toy"
    assert found.functions == {
        "toySfill": Summary("Fill a vector.", "One paragraph.", {"n": "Shared.", "x": "The vector."}),
        "toySfillBatched": Summary("Fill a vector.", "One paragraph. It has a batch.", batched),
    }


def test_in_a_folder_only_the_library_s_file_has_lines_for_the_others(tmp_path):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy" / "fill.toml").write_text('parameters = { x = "Filled." }\n' + FILL)
    (tmp_path / "toy" / "library.toml").write_text('parameters = { x = "Shared.", n = "The length." }')
    (tmp_path / "toy" / "other.toml").write_text('parameters = { "x|n|count" = "Of another topic." }')
    assert load("toy", FUNCTIONS, folder=tmp_path).of("toySfillBatched").parameters == {
        "n": "The length.",
        "x": "Filled.",
    }


def test_a_new_library_needs_no_summaries(tmp_path):
    assert load("toy", FUNCTIONS, folder=tmp_path).of("toyGet") == Summary()


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('[[variant]]\nfunctions = "toyPut"', "no function matches 'toyPut'"),
        ('except = "toyZ*"', "no function matches 'toyZ"),
        ('parameters = { "x|y" = "Text." }', "is called 'y'"),
        ('[parameters]\nlength = "Text."', "is called 'length'"),
        ('[types]\ntoy_t = "Text."', "no type matches 'toy_t'"),
        ('[[family]]\nfunctions = "toyD*"\nsummary = "Again."', "toyDfill is in two families"),
    ],
)
def test_an_entry_that_does_not_fit_fails_unless_the_headers_are_other_ones(read, text, problem):
    with pytest.raises(GenerationError, match=problem):
        read(FILL + text)
    assert read(FILL + text, strict=False).of("toyDfill").summary == "Fill a vector."


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('lnik = ""', "toy.toml has no key 'lnik'"),
        (FILL + 'detail = ""', "family 1 has no key 'detail'"),
        (FILL + "details = 1", "'details' must be a str"),
        (FILL + "parameters = { x = 1 }", "line for 'x' must be a str"),
        ('[[family]]\nfunctions = "toyGet"', "family 1 lacks 'summary'"),
        ('[[variant]]\nfunctions = "toyGet"\nsummary = "Text."', "variant 1 has no key 'summary'"),
        ('family = ["toyGet"]', "family 1 must be a table"),
    ],
)
def test_a_malformed_file_always_fails(read, text, problem):
    with pytest.raises(GenerationError, match=problem):
        read(text, strict=False)


@pytest.mark.parametrize("library", catalogue.load())
def test_a_build_from_any_generation_s_headers_has_every_summary(library):
    summarized = of_library(generations.shipped()[library]).functions
    for rocm, store in generations.known().items():
        if library in store:
            assert [name for name in signatures(store[library]) if name not in summarized] == [], rocm
