"""What the graph API sends to AMD's library, held against the names and the rules of ROCm 10.0's hipDNN.

No package has that library, so a small one stands in for it and prints each call.
"""

import itertools
import json
from pathlib import Path

import pytest

from hip import hipdnn
from tests.support import stand_ins
from tests.support.processes import python

NAMES = {
    f"HIPDNN_{name}" for name in Path(__file__).with_name("rocm_10_names.txt").read_text().split("\n", 1)[1].split()
}
LIBRARY = r"""
#include <stdio.h>
#include <string.h>
static char objects[1 << 20];
static int made;
int hipdnnCreate(void **handle) { *handle = objects + ++made; return 0; }
int hipdnnBackendCreateDescriptor(int kind, void **descriptor) {
    printf("create %d\n", kind);
    return hipdnnCreate(descriptor);
}
int hipdnnBackendSetAttribute(void *descriptor, int name, int type, long count, const char *elements) {
    printf("set %d %d %ld %d\n", name, type, count, *elements);
    return 0;
}
int hipdnnBackendGetAttribute(void *descriptor, int name, int type, long wanted, long *count, void *elements) {
    printf("get %d %d\n", name, type);
    *count = 1;
    return 0;
}
int hipdnnBackendExecute() { fflush(stdout); return 0; }
""" + stand_ins.succeeds("hipdnnDestroy", "hipdnnBackendDestroyDescriptor", "hipdnnBackendFinalize", "hipdnnGetStream")
PROGRAM = """
import json, warnings
import hip.chipdnn
warnings.simplefilter("ignore")
hip.chipdnn.DLL = {library!r}
from tests.dnn.test_rocm_10 import send_everything
print(json.dumps(send_everything()))
"""


def filled(class_, **settings):
    """An operation in which every field has a value other than its default."""
    from hip import dnn

    samples = {"INT64": 1, "INT32": 1, "FLOAT": 0.5, "BOOLEAN": True, "CHAR": "name"}
    operation = class_()
    for name, field in class_.fields.items():
        if field.role != "parameter":
            value = dnn.Tensor.create([1], dnn.DataType.FLOAT).set_uid(1)
        elif field.kind.enum:
            value = list(field.kind.enum)[1]
        else:
            value = samples[field.kind.c_type]
        operation.values[name] = [value] if field.kind.many else value
    operation.values |= settings
    return operation


def send_everything():
    """Runs over the stand-in, and returns the refusals."""
    from hip import dnn
    from hip._dnn_model import model
    from hip.dnn import lowering
    from hip_python_as_cuda import cudnn

    def tensor():
        return dnn.Tensor.create([1], dnn.DataType.FLOAT).set_uid(1)

    handle, refusals = dnn.Handle(), []
    operations = [filled(each) for each in model.OPERATIONS]
    operations.append(filled(dnn.ResampleFwdAttributes, padding_mode=dnn.PaddingMode.NOT_SET))
    for class_ in (dnn.SdpaAttributes, dnn.SdpaBackwardAttributes):
        operations.append(filled(class_, scale=None, attn_scale_value=None))
    for kind in (dnn.ResampleMode, dnn.PaddingMode, dnn.ReductionMode, dnn.ConvolutionMode):
        for class_ in (dnn.ResampleFwdAttributes, dnn.ReductionAttributes, dnn.ConvFpropAttributes):
            fields = [name for name, field in class_.fields.items() if field.kind.enum is kind]
            operations += [filled(class_, **{name: member}) for name in fields for member in list(kind)[1:]]
    tensors = [tensor().set_data_type(each) for each in list(dnn.DataType)[1:]]
    tensors += [tensor().set_name("x").set_is_virtual(True).set_alignment(4), tensor().set_value(1.5)]
    tensors += [tensor().set_ragged_offset(tensor().set_uid(77)), tensor().set_ragged_offset_multiplier(2)]
    operations += [filled(dnn.MatmulAttributes, a=each) for each in tensors]
    for operation in operations:
        graph = filled(model.Model)
        graph.operations = [operation]
        try:
            lowering.lower(graph, handle)
        except dnn.GraphError as error:
            refusals.append([error.code.name, str(error).rpartition(" ")[2]])

    with cudnn.graph(None) as (graph, _):
        x, scale = graph.tensor([2, 3, 4], [12, 4, 1], uid=1), graph.tensor([1, 3, 1], [3, 1, 1], uid=2)
        epsilon = graph.tensor_scalar(0.5, cudnn.scalar_type.RUNTIME_PARAM)
        y = graph.instancenorm(cudnn.norm_forward_phase.INFERENCE, x, scale, scale, epsilon)[0]
        graph.transpose(y, [2, 1, 0]).set_output(True).set_uid(3)
    graph.build([cudnn.heur_mode.A])
    graph.get_behavior_notes()
    graph.execute({1: 4096, 2: 8192, 3: 12288}, 16384)
    dnn.destroy_handle(graph.graph._lowered.handle)
    refusals.append([graph.graph.create_execution_plans().get_code().name])
    return refusals


@pytest.fixture(scope="module")
def sent(tmp_path_factory):
    """The calls, with names for their numbers, and the refusals."""
    library = stand_ins.library(tmp_path_factory.mktemp("hipdnn") / "libhipdnn_backend.so", LIBRARY)
    *lines, refusals = python(PROGRAM.format(library=str(library)), PYTHONPATH=str(Path(__file__).parents[2]))
    calls = []
    for verb, *numbers in map(str.split, lines):
        enums = [hipdnn.hipdnnBackendAttributeName_t, hipdnn.hipdnnBackendAttributeType_t, int, int]
        enums = [hipdnn.hipdnnBackendDescriptorType_t] if verb == "create" else enums
        calls.append([verb, *(enum(int(number)) for enum, number in zip(enums, numbers, strict=False))])
    return calls, json.loads(refusals)


def settings(calls, attribute):
    """The type, count and first byte of each value that it was set to."""
    wanted = getattr(hipdnn, f"HIPDNN_ATTR_{attribute}")
    return {(call[2].name, *call[3:]) for call in calls if call[:2] == ["set", wanted]}


def test_every_descriptor_attribute_and_type_is_one_that_rocm_10_has(sent):
    used = {part.name for call in sent[0] for part in call[1:3]}
    assert len(used) > 220 and used - NAMES == set()


@pytest.mark.parametrize(
    ("type_name", "enum"),
    [
        ("DATA_TYPE", "hipdnnDataType_t"),
        ("CONVOLUTION_MODE", "hipdnnConvolutionMode_t"),
        ("PADDING_MODE", "hipdnnPaddingMode_t"),
        ("RESAMPLE_MODE", "hipdnnResampleMode_t"),
        ("REDUCTION_OPERATOR_TYPE", "hipdnnReduceTensorOp_t"),
    ],
)
def test_every_member_is_one_that_rocm_10_has(sent, type_name, enum):
    numbers = {call[4] for call in sent[0] if call[0] == "set" and call[2].name == f"HIPDNN_TYPE_{type_name}"}
    assert len(numbers) > 1 and {getattr(hipdnn, enum)(each).name for each in numbers} <= NAMES


def test_the_rest_is_reported_as_not_supported(sent):
    lacking = {"BACKEND_OPERATION_RESAMPLE_BWD_DESCRIPTOR", "ATTR_TENSOR_RAGGED_OFFSET_MULTIPLIER"}
    lacking |= {"RESAMPLE_BILINEAR", "RESAMPLE_NEAREST", "PADDING_EDGE_VAL_PAD"}
    assert sorted(sent[1][:-1]) == sorted(["GRAPH_NOT_SUPPORTED", f"HIPDNN_{name}"] for name in lacking)


def test_the_library_is_not_asked_to_plan_with_a_destroyed_handle(sent):
    assert sent[1][-1] == ["HANDLE_ERROR"]


def test_the_heuristic_mode_is_always_fallback(sent):
    assert settings(sent[0], "ENGINEHEUR_MODE") == {("HIPDNN_TYPE_HEUR_MODE", 1, hipdnn.HIPDNN_HEUR_MODE_FALLBACK)}


def test_a_ragged_offset_is_sent_as_its_uid(sent):
    assert settings(sent[0], "TENSOR_RAGGED_OFFSET_DESC") == {("HIPDNN_TYPE_INT64", 1, 77)}


def descriptors(calls):
    """The kind of each descriptor, with the attributes that were set before the next one was created."""
    starts = [number for number, call in enumerate(calls) if call[0] == "create"]
    for start, end in itertools.pairwise([*starts, len(calls)]):
        yield calls[start][1].name, {call[1].name for call in calls[start + 1 : end]}


def test_pooling_always_has_a_padding_mode(sent):
    complete = [names for kind, names in descriptors(sent[0]) if "HIPDNN_ATTR_OPERATION_RESAMPLE_FWD_YDESC" in names]
    assert len(complete) > 2 and all("HIPDNN_ATTR_RESAMPLE_PADDING_MODE" in names for names in complete)


def test_a_runtime_scalar_has_no_stored_value_that_an_engine_would_prefer(sent):
    runtime = [names for _, names in descriptors(sent[0]) if "HIPDNN_ATTR_TENSOR_IS_RUNTIME_PASS_BY_VALUE_EXT" in names]
    assert runtime and not any("HIPDNN_ATTR_TENSOR_VALUE_EXT" in names for names in runtime)


def test_attention_always_states_its_scale(sent):
    passes = [names for _, names in descriptors(sent[0]) if any("SDPA" in name for name in names)]
    assert len(passes) == 4 and all(any("ATTN_SCALE_VALUE" in name for name in names) for names in passes)
