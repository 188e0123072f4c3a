"""hipDNN's operations as cuDNN's, attention apart. Each raises `Declined` for what cuDNN would compute differently."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hip._dnn_model.elementary import MatmulAttributes, PointwiseAttributes
from hip._dnn_model.enums import DataType, PaddingMode, ResampleMode
from hip._dnn_model.norms import Norm, NormBackward, NormForward
from hip._dnn_model.operation import Operation
from hip._dnn_model.shapes import overlaps_itself
from hip._dnn_model.tensor import Tensor, packed_strides, span
from hip._dnn_model.windows import Convolution, ResampleFwdAttributes
from hip.backends.nvidia.hipdnn.cudnn import Declined, Typed, make
from hip.backends.nvidia.hipdnn.fusion import FLOAT, Fusion

REAL_TYPES = (DataType.FLOAT, DataType.HALF, DataType.BFLOAT16)
_LARGEST_FLOAT = 3.4028234663852886e38
_PROPAGATE_NAN = Typed("NAN_PROPOGATION", "PROPAGATE_NAN")
# cuDNN gives these their meaning only on BOOLEAN and integer tensors.
_DISCRETE_MODES = ("CMP_", "LOGICAL_", "BINARY_SELECT", "GEN_INDEX")
_NORM_PORTS = {
    "x": "XDESC", "y": "YDESC", "dy": "DYDESC", "dx": "DXDESC", "inv_rms": "INV_VARIANCE_DESC",
    "momentum": "EXP_AVG_FACTOR_DESC", "prev_running_mean": "INPUT_RUNNING_MEAN_DESC",
    "prev_running_variance": "INPUT_RUNNING_VAR_DESC", "next_running_mean": "OUTPUT_RUNNING_MEAN_DESC",
    "next_running_variance": "OUTPUT_RUNNING_VAR_DESC",
}  # fmt: skip


def need(condition: object, reason: str) -> None:
    if not condition:
        raise Declined(reason)


def has_strides(tensor: Tensor, strides: list[int]) -> bool:
    return all(own == other for dim, own, other in zip(tensor.dims, tensor.strides, strides, strict=True) if dim > 1)


def is_row_major(tensor: Tensor) -> bool:
    return has_strides(tensor, packed_strides(tensor.dims))


def _has_channels_last(tensor: Tensor) -> bool:
    batch, *spatial, channel = packed_strides([tensor.dims[0], *tensor.dims[2:], tensor.dims[1]])
    return has_strides(tensor, [batch, channel, *spatial])


def can_fuse(operation: Convolution) -> bool:
    """cuDNN 9.19's fusion engines, which also serve mixed types and layouts, accept others and get some wrong."""
    image, filter_, _ = operation.operands
    ungrouped = image.dims[1] == filter_.dims[1] and min(filter_.dims[:2]) > 1
    return ungrouped and all(map(_has_channels_last, operation.operands))


def _pointwise(fusion: Fusion, operation: PointwiseAttributes) -> None:
    mode, constants = operation.mode.name, operation.constants()
    need(not mode.startswith(_DISCRETE_MODES), f"{mode} is left to generated kernels")
    need(operation.out_0.dims in [each.dims for each in operation.inputs], "no input has the output's dims")
    family = mode.partition("_")[0]
    parameters: dict[str, Any] = {
        name.upper(): min(value, _LARGEST_FLOAT)
        for name, value in constants.items()
        if name.upper().startswith(family + "_")
    }
    if family == "RELU":
        parameters["NAN_PROPAGATION"] = _PROPAGATE_NAN
    fusion.pointwise(mode, fusion.port(operation.out_0), *map(fusion.port, operation.inputs), **parameters)


def _matmul(fusion: Fusion, operation: MatmulAttributes) -> None:
    # Not every engine that does so has the numerical note.
    need(DataType.FLOAT not in (operation.a.data_type, operation.b.data_type), "cuDNN would round FLOAT to TF32")
    fusion.matmul(fusion.port(operation.c), fusion.port(operation.a), fusion.port(operation.b))


def _convolution(fusion: Fusion, operation: Convolution) -> None:
    one_type = len({tensor.data_type for tensor in operation.operands}) == 1
    one_layout = any(all(map(layout, operation.operands)) for layout in (is_row_major, _has_channels_last))
    need((one_type and one_layout) or can_fuse(operation), "its tensors differ in type or layout")
    settings = make(
        "CONVOLUTION",
        "CONVOLUTION",
        COMP_TYPE=FLOAT,
        CONV_MODE=Typed("CONVOLUTION_MODE", operation.conv_mode.name),
        SPATIAL_DIMS=len(operation.stride),
        PRE_PADDINGS=operation.pre_padding,
        POST_PADDINGS=operation.post_padding,
        DILATIONS=operation.dilation,
        FILTER_STRIDES=operation.stride,
    )
    # The two libraries name these descriptors and their tensors alike.
    fusion.add(
        operation.c_descriptor.removesuffix("_DESCRIPTOR"),
        operation.c_pattern.removeprefix("OPERATION_").removesuffix("_{name}"),
        CONV_DESC=settings,
        ALPHA=Typed("FLOAT", 1.0),
        BETA=Typed("FLOAT", 0.0),
        **{role.upper(): tensor for role, tensor in operation.tensors()},
    )


def _resample(fusion: Fusion, operation: ResampleFwdAttributes) -> None:
    largest = operation.resample_mode is ResampleMode.MAXPOOL
    padded = any(operation.pre_padding + operation.post_padding)
    need(not operation.index, "cuDNN's index has another meaning")
    need(not (largest and padded) or operation.padding_mode is PaddingMode.NEG_INF_PAD, "a maximum over zero padding")
    need(all(max(pads) < size for size, _, _, *pads in operation.geometry.axes()), "a window holds only padding")
    # cuDNN 9.19 accepts these two, and gives wrong results.
    need(operation.pre_padding == operation.post_padding, "the padding is uneven")
    need(DataType.BFLOAT16 not in (operation.x.data_type, operation.y.data_type), "the data type is BFLOAT16")
    settings = make(
        "RESAMPLE",
        "RESAMPLE",
        MODE=Typed("RESAMPLE_MODE", f"RESAMPLE_{operation.resample_mode.name}"),
        COMP_TYPE=FLOAT,
        NAN_PROPAGATION=_PROPAGATE_NAN,
        PADDING_MODE=Typed("PADDING_MODE", "NEG_INF_PAD" if largest else "ZERO_PAD"),
        SPATIAL_DIMS=len(operation.window),
        WINDOW_DIMS=operation.window,
        PRE_PADDINGS=operation.pre_padding,
        POST_PADDINGS=operation.post_padding,
        STRIDES=operation.stride,
    )
    fusion.add("RESAMPLE_FWD", "RESAMPLE_FWD", DESC=settings, XDESC=operation.x, YDESC=operation.y, ALPHA=1.0, BETA=0.0)


def _norm_ports(operation: Norm) -> dict[str, Any]:
    tensors = dict(operation.tensors())
    need("variance" not in tensors, "cuDNN takes the inverse deviation")
    need(operation.tensor("inv_variance") or isinstance(operation, NormForward), "cuDNN needs saved statistics")
    for role, tensor in tensors.items():
        alike = tensor.strides == operation.x.strides and role in ("x", "y", "dy", "dx")
        need(is_row_major(tensor) or (alike and operation.family == "batch"), f"the layout of {role}")
        need(tensor.get_is_pass_by_value() == (role in ("epsilon", "momentum")), f"how {role} is passed")
    ports = {_NORM_PORTS.get(role, f"{role.upper()}_DESC"): tensor for role, tensor in tensors.items()}
    return {"MODE": Typed("NORM_MODE", f"{operation.family.upper()}_NORM"), **ports}


def _norm_forward(fusion: Fusion, operation: NormForward) -> None:
    need(len(operation.x.dims) == fusion.rank or operation.family != "batch", "cuDNN needs more axes")
    training = operation.label == "batchnorm" or len(operation.outputs) > 1
    phase = Typed("NORM_FWD_PHASE", "NORM_FWD_TRAINING" if training else "NORM_FWD_INFERENCE")
    fusion.add("NORM_FORWARD", "NORM_FWD", **_norm_ports(operation), PHASE=phase)


def _norm_backward(fusion: Fusion, operation: NormBackward) -> None:
    need(len(operation.x.dims) == fusion.rank or operation.family != "batch", "cuDNN needs more axes")
    # cuDNN 9.19 accepts another type for dx, and writes x's.
    need(operation.x.data_type is operation.dy.data_type is operation.dx.data_type, "x, dy and dx differ in type")
    fusion.add("NORM_BACKWARD", "NORM_BWD", **_norm_ports(operation) | {"EPSILON_DESC": None})


# Reductions are absent, as cuDNN 9.19 ignores their strides or their axes in too many cases.
_LOWERINGS: dict[type[Operation], Callable[[Fusion, Any], None]] = {
    PointwiseAttributes: _pointwise,
    MatmulAttributes: _matmul,
    Convolution: _convolution,
    ResampleFwdAttributes: _resample,
    NormForward: _norm_forward,
    NormBackward: _norm_backward,
}


def add(fusion: Fusion, operation: Operation) -> None:
    need(operation.compute_data_type in REAL_TYPES, f"the compute type is {operation.compute_data_type.name}")
    for role, tensor in operation.tensors():
        if not tensor.get_is_pass_by_value():
            need(tensor.data_type in REAL_TYPES, f"{role} is {tensor.data_type.name}")
            dense = span(tensor.dims, tensor.strides) == tensor.get_volume() and not overlaps_itself(tensor)
            need(dense, f"{role} is not packed")
        else:
            need(isinstance(operation, PointwiseAttributes | Norm), f"{role} is passed by value")
    for class_, lower in _LOWERINGS.items():
        if isinstance(operation, class_):
            return lower(fusion, operation)
    raise Declined("it is left to generated kernels")
