"""Operations that cuDNN has and hipDNN lacks. Each is rewritten as hipDNN's own before a graph is built."""

from hip._dnn_model.composed import arithmetic, norms, views
from hip._dnn_model.operation import Operation

OPERATIONS: list[type[Operation]] = [
    arithmetic.Cosine,
    arithmetic.Power,
    arithmetic.Remainder,
    norms.AdaptiveLayernorm,
    norms.AdaptiveLayernormBackward,
    norms.ChannelSums,
    norms.Instancenorm,
    norms.InstancenormBackward,
    views.Concatenate,
    views.Reshape,
    views.Slice,
    views.Transpose,
]
