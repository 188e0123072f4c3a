"""The committed descriptions against AMD's bindings for the same ROCm, whose headers no package has."""

import keyword
from functools import cache
from itertools import zip_longest

import pytest

from codegen.description import catalogue, ctype, generations, model
from tests.codegen import amd_declarations
from tools import pypi

LIBRARIES = [name for name in catalogue.load() if name != "hipdnn"]  # AMD ships that one unbuilt.
# AMD SMI is described from the header of 27.1, and ROCm 10.0 has 27.0.
GROWN_RECORDS = {"amdsmi_asic_info_t", "amdsmi_enumeration_info_t"}
MOVED_VALUES = {"AMDSMI_GPU_BLOCK_LAST", "AMDSMI_LIB_VERSION_MINOR", "AMDSMI_LIB_VERSION_STRING"}


@cache
def values(library):
    return amd_declarations.values(pypi.amd_bindings(), library)


@cache
def declarations(library):
    below = [each.library for each in generations.shipped()[library].closure[:-1]]
    return amd_declarations.declarations(pypi.amd_bindings(), library, below)


@cache
def amds_names(library):
    """AMD's names for records, where they are not ours: a macro's, or one made from a nested record's tag."""
    scope, (_, visible) = generations.shipped()[library], declarations(library)
    names = {each.target: each.name for below in scope.closure for each in below.all(model.Alias)}
    names = {ours: theirs for ours, theirs in names.items() if theirs in visible.records}
    names["__half"] = "u2"  # AMD declares it by its bits.
    for ours, record in scope.types.items():
        if isinstance(record, model.Record) and record.unnamed and ours not in visible.records:
            names[ours] = next((theirs for theirs in visible.records if theirs.endswith(f"_{ours}")), ours)
    return names


def shape(scope, type_):
    """As `Declarations.shape` gives it."""
    type_, layers = scope.canonical(type_), []
    while not isinstance(type_, ctype.Named):
        if isinstance(type_, ctype.Array):
            layers.append(str(type_.length))
            type_ = type_.of
        else:
            layers.append("*")
            type_ = type_.to
    if isinstance(scope.types.get(type_.name), model.Callback):
        return layers, "callback"
    return layers, ctype.NUMBERS.get(type_.name) or amds_names(scope.library).get(type_.name, type_.name)


def decayed(found):
    """An array parameter is a pointer."""
    layers, leaf = found
    return (["*", *layers[1:]] if layers else []), leaf


def c_name(name):
    return name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name


@pytest.mark.parametrize("library", LIBRARIES)
def test_every_signature_is_amds(library):
    scope, (own, visible) = generations.shipped()[library], declarations(library)
    ours = {name: each for each in scope.functions.values() for name in (each.name, each.symbol)}
    wrong = [name for name in own.functions if name not in ours]
    for name in own.functions.keys() & ours.keys():
        result, params = own.functions[name]
        expected = [visible.shape(result), *(decayed(visible.shape(spelling)) for _, spelling in params)]
        found = [shape(scope, each) for each in (ours[name].result, *(param.type for param in ours[name].params))]
        if found != expected:
            wrong.append((name, [pair for pair in zip_longest(found, expected) if pair[0] != pair[1]]))
    assert own.functions
    assert not wrong


@pytest.mark.parametrize("library", LIBRARIES)
def test_every_field_and_size_is_amds(library):
    scope, (own, visible), (_, _, sizes) = generations.shipped()[library], declarations(library), values(library)
    ours = {amds_names(library).get(name, name): scope.declaration(ctype.Named(name)) for name in scope.types}
    wrong = [name for name in own.records if name not in ours]
    for name in own.records.keys() & ours.keys():
        record = ours[name]
        expected = [(c_name(field), visible.shape(spelling)) for field, spelling in own.records[name]]
        # AMD leaves anonymous members out, and with them the fields of the vector types.
        found = [(field.name, shape(scope, field.type)) for field in record.fields if field.name]
        if name in GROWN_RECORDS:
            known = [each for each in expected if each[0] != "reserved"]
            assert found[: len(known)] == known and record.size >= sizes[name]
            continue
        if expected and found != expected:
            wrong.append((name, [pair for pair in zip_longest(found, expected) if pair[0] != pair[1]]))
        # AMD measures its own copy of a nested record, which then lacks those members and its bit widths.
        is_measurable = not record.unnamed or all(field.name and not field.bits for field in record.fields)
        if name in sizes and is_measurable and sizes[name] != record.size:
            wrong.append((name, record.size, sizes[name]))
    assert not wrong


@pytest.mark.parametrize("library", LIBRARIES)
def test_every_value_is_amds(library):
    scope, (members, constants, _) = generations.shipped()[library], values(library)
    ours = {name: enum.members[name] for name, enum in scope.members.items()}
    ours |= {each.name: each.value for below in scope.closure for each in below.all(model.Constant)}
    ours |= {each.name: ours[each.target] for each in scope.all(model.Alias) if each.target in ours}
    wrong = []
    for name, value in (members | constants).items():
        # AMD declares most macros as `int`, which makes the largest unsigned ones negative.
        unsigned = value % 2**32 if isinstance(value, int) else value
        if ours.get(name) not in (value, unsigned) and name not in MOVED_VALUES:
            wrong.append((name, ours.get(name), value))
    assert members | constants
    assert not wrong
