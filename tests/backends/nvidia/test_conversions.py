"""Each enum and record conversion, against the C compiler's view of both sides.

The members' values, and the places of the fields that the test writes and reads, come from CUDA's real headers. No
package has ROCm 10's, so HIP's come from the C of its description, which tests/codegen holds against AMD's sources.
"""

import ctypes
import itertools

import pytest

from codegen.cuda.mapping.conversions import Conversions
from codegen.cuda.mapping.relations import Arrays, Enums, Pointers, Records
from codegen.emit import c_header
from tests.support.nvidia.translations import CUDA, CUDA_LIBRARIES, HIP, LIBRARIES, STATUSES, translation
from tests.support.processes import run
from tools import nvidia_wheels

CONVERTED, NO_COUNTERPART, NOT_A_VALUE = range(3)


def with_parts(relation):
    if isinstance(relation, Enums | Records):
        yield relation
    for part in relation.fields if isinstance(relation, Records) else ():
        yield from with_parts(part.relation)
    if isinstance(relation, Arrays | Pointers):
        yield from with_parts(relation.of if isinstance(relation, Arrays) else relation.to)


def in_calls(made):
    """Also what passes unconverted, because it is thought to be the same on both sides."""
    for call in made.calls.values():
        sides = next(each for each in made.sides if each.cuda.library == call.cuda_library)
        ours = {param.name: param.type for param in call.hip.params}
        yield from (
            sides.relate(ours[call.sources[p.name]], p.type) for p in call.cuda.params if p.name in call.sources
        )


RELATIONS = {
    (part.hip.name, part.cuda.name): part
    for library in LIBRARIES
    for relation in [*translation(library).relations(STATUSES), *in_calls(translation(library))]
    for part in with_parts(relation)
}
ENUMS = [each for each in RELATIONS.values() if isinstance(each, Enums)]
RECORDS = [each for each in RELATIONS.values() if isinstance(each, Records) and not each.hip.unnamed]


def leaves(relation, hip="", cuda="", case=""):
    """(HIP's path, CUDA's path, relation, case) down to numbers and enums. Only an outermost union is followed."""
    if isinstance(relation, Records):
        nested_case = next((each.case for each in relation.fields if each.case), "") if hip else ""
        for field in relation.fields:
            if not (nested_case and field.case):
                paths = (f"{outer}.{inner}".lstrip(".") for outer, inner in ((hip, field.hip), (cuda, field.cuda)))
                yield from leaves(field.relation, *paths, case or field.case)
    elif isinstance(relation, Arrays) and isinstance(relation.of, Enums | Records):
        for i in range(relation.length):
            yield from leaves(relation.of, f"{hip}[{i}]", f"{cuda}[{i}]", case)
    else:
        yield hip, cuda, relation, case


def questions(side):
    for relation in ENUMS:
        yield from getattr(relation, side).members
    for relation in RECORDS:
        name = getattr(relation, side).name
        yield f"sizeof({name})"
        for leaf in leaves(relation):
            path = leaf[side == "cuda"]
            yield from (f"offsetof({name}, {path})", f"sizeof((({name} *)0)->{path})")


def answers(side, headers, flags, folder):
    asked = sorted(set(questions(side)))
    source = "".join(f"#include <{header}>\n" for header in ["stddef.h", "stdio.h", *headers])
    source += f"const long long values[] = {{{', '.join(f'(long long)({each})' for each in asked)}}};\n"
    source += 'int main() { for (long long value : values) printf("%lld\\n", value); }'
    run(["c++", "-w", "-std=c++17", *flags, "-o", folder / side, "-xc++", "-"], input=source)
    return dict(zip(asked, map(int, run([folder / side]).stdout.split()), strict=True))


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    for name in LIBRARIES:
        (folder / f"{name}.h").write_text(c_header.abi_header(HIP[name]))
    cudas = [header for each in CUDA_LIBRARIES.values() for header in each.headers + each.optional_headers]
    return {
        "hip": answers("hip", [f"{name}.h" for name in LIBRARIES], [f"-I{folder}"], folder),
        "cuda": answers("cuda", cudas, [f"-I{nvidia_wheels.toolkit()}/include"], folder),
    }


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    conversions = Conversions("hip_", "nv_")
    for relation, to_cuda in itertools.product(RELATIONS.values(), (True, False)):
        conversions.get(relation, to_cuda)
    lines = [line for name in LIBRARIES for line in c_header.types(HIP[name], "hip_")]
    lines += [line for name in CUDA_LIBRARIES for line in c_header.types(CUDA[name], "nv_")]
    file = tmp_path_factory.mktemp("conversions") / "conversions.so"
    source = "\n".join([*lines, conversions.text().replace("static inline ", "")])
    run(["cc", "-shared", "-fPIC", "-o", file, "-xc", "-"], input=source)
    library = ctypes.CDLL(file)

    def call(relation, to_cuda, source, size):
        target = ctypes.create_string_buffer(b"\xee" * (size + 16), size + 16)
        result = library[conversions.get(relation, to_cuda).name](bytes(source), target)
        assert target.raw[size:] == b"\xee" * 16
        return result, target.raw[:size]

    return call


def as_bytes(value, size=4):
    return (value % 256**size).to_bytes(size, "little")


def pair_name(relation):
    return f"{relation.hip.name}-{relation.cuda.name}"


@pytest.mark.parametrize("to_cuda", [True, False])
def test_every_enum_member_becomes_its_namesake_or_is_refused(real, convert, to_cuda):
    source, target = ("hip", "cuda") if to_cuda else ("cuda", "hip")
    for relation in ENUMS:
        wanted = {}
        for pair in relation.members:
            ours, theirs = pair if to_cuda else pair[::-1]
            wanted.setdefault(real[source][ours], as_bytes(real[target][theirs]))
        for member in getattr(relation, source).members:
            value = real[source][member]
            result, converted = convert(relation, to_cuda, as_bytes(value), 4)
            if value in wanted:
                assert (result, converted) == (CONVERTED, wanted[value]), member
            else:
                assert result == NO_COUNTERPART, member
        if relation.identical:
            assert all(as_bytes(value) == converted for value, converted in wanted.items()), pair_name(relation)
        else:
            assert convert(relation, to_cuda, as_bytes(987654), 4)[0] == NOT_A_VALUE, pair_name(relation)


def samples(relation, case, real):
    """For each field that counts in `case`: its paths, and its bytes on each side."""
    for number, (hip, cuda, leaf, its_case) in enumerate(leaves(relation), 1):
        if its_case not in ("", case):
            continue
        paths = {"hip": hip, "cuda": cuda}
        sizes = {side: real[side][f"sizeof((({getattr(relation, side).name} *)0)->{paths[side]})"] for side in paths}
        if isinstance(leaf, Enums):
            both_ways = [(a, b) for a, b in leaf.members if leaf.to_hip[leaf.cuda.members[b]] == leaf.hip.members[a]]
            pair = next(p for p in both_ways if p[0] == case) if case and hip == relation.selector else both_ways[-1]
            values = {side: as_bytes(real[side][member]) for side, member in zip(paths, pair, strict=True)}
        elif isinstance(leaf, Pointers) and not leaf.identical:
            values = dict.fromkeys(paths, bytes(8))
        else:
            pattern = bytes((number + 7 * i) % 127 + 1 for i in range(min(sizes.values())))
            values = {side: pattern.ljust(sizes[side], b"\0") for side in paths}
        yield paths, values


@pytest.mark.parametrize("to_cuda", [True, False])
def test_every_field_of_every_record_arrives_in_its_place(real, convert, to_cuda):
    source, target = ("hip", "cuda") if to_cuda else ("cuda", "hip")
    for relation in RECORDS:
        names = {side: getattr(relation, side).name for side in real}
        for case in sorted({field.case for field in relation.fields if field.case}) or [""]:
            images = {side: bytearray(real[side][f"sizeof({names[side]})"]) for side in real}
            for (paths, values), side in itertools.product(samples(relation, case, real), real):
                start = real[side][f"offsetof({names[side]}, {paths[side]})"]
                images[side][start : start + len(values[side])] = values[side]
            made = convert(relation, to_cuda, images[source], len(images[target]))
            assert made == (CONVERTED, images[target]), (pair_name(relation), case)
            assert not relation.identical or images["hip"] == images["cuda"], pair_name(relation)


def test_the_pairs_are_the_expected_ones():
    assert len(ENUMS) > 90 and len(RECORDS) > 50
    assert ("HIPBLAS_OP_T", "CUBLAS_OP_T") in RELATIONS["hipblasOperation_t", "cublasOperation_t"].members
    assert ("hipMemoryTypeArray", "CU_MEMORYTYPE_ARRAY") in RELATIONS["hipMemoryType", "CUmemorytype_enum"].members
    kernel = RELATIONS["hipKernelNodeParams", "CUDA_KERNEL_NODE_PARAMS_v2_st"]
    assert {("gridDim.y", "gridDimY"), ("blockDim.z", "blockDimZ")} < {(f.hip, f.cuda) for f in kernel.fields}


def test_only_results_have_fields_that_cuda_lacks():
    """An input's would be lost on the way. Those of ncclConfig_t are refused before it is converted."""
    lacking = {each.hip.name: each.hip_only for each in RECORDS if each.hip_only}
    assert lacking.pop("ncclConfig_v22800") == ("graphUsageMode", "numRmaCtx", "maxP2pPeers")
    assert set(lacking) == {"hipDeviceProp_tR0600", "hipPointerAttribute_t"}
