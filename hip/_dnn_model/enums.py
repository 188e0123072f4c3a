"""The graph API's enums. Their numbers are not the C ABI's, to which they are matched by name."""

from enum import Enum


class DataType(Enum):
    """The type of a tensor's elements, or of an operation's arithmetic."""

    NOT_SET = 0
    FLOAT = 1
    HALF = 2
    BFLOAT16 = 3
    DOUBLE = 4
    UINT8 = 5
    INT32 = 6
    INT8 = 7
    FP8_E4M3 = 8
    FP8_E5M2 = 9
    FP8_E8M0 = 10
    FP4_E2M1 = 11
    INT4 = 12
    FP6_E2M3 = 13
    FP6_E3M2 = 14
    INT64 = 15
    BOOLEAN = 16
    FP8_E4M3_FNUZ = 17
    FP8_E5M2_FNUZ = 18


class ConvolutionMode(Enum):
    """Whether a convolution flips its filter. Neural networks use cross-correlation, which does not."""

    NOT_SET = 0
    CROSS_CORRELATION = 1
    CONVOLUTION = 2


class PointwiseMode(Enum):
    """The function that a pointwise operation applies to each element."""

    NOT_SET = 0
    ABS = 1
    ADD = 2
    ADD_SQUARE = 3
    BINARY_SELECT = 4
    CEIL = 5
    CMP_EQ = 6
    CMP_GE = 7
    CMP_GT = 8
    CMP_LE = 9
    CMP_LT = 10
    CMP_NEQ = 11
    DIV = 12
    ELU_BWD = 13
    ELU_FWD = 14
    ERF = 15
    EXP = 16
    FLOOR = 17
    GELU_APPROX_TANH_BWD = 18
    GELU_APPROX_TANH_FWD = 19
    GELU_BWD = 20
    GELU_FWD = 21
    GEN_INDEX = 22
    IDENTITY = 23
    LOG = 24
    LOGICAL_AND = 25
    LOGICAL_NOT = 26
    LOGICAL_OR = 27
    MAX = 28
    MIN = 29
    MUL = 30
    NEG = 31
    RECIPROCAL = 32
    RELU_BWD = 33
    RELU_FWD = 34
    RSQRT = 35
    SIGMOID_BWD = 36
    SIGMOID_FWD = 37
    SIN = 38
    SOFTPLUS_BWD = 39
    SOFTPLUS_FWD = 40
    SQRT = 41
    SUB = 42
    SWISH_BWD = 43
    SWISH_FWD = 44
    TAN = 45
    TANH_BWD = 46
    TANH_FWD = 47


class ReductionMode(Enum):
    """How a reduction combines the elements along its axes."""

    NOT_SET = 0
    ADD = 1
    MUL = 2
    MIN = 3
    MAX = 4
    AMAX = 5
    AVG = 6
    NORM1 = 7
    NORM2 = 8
    MUL_NO_ZEROS = 9


class ResampleMode(Enum):
    """How pooling combines the elements of a window."""

    NOT_SET = 0
    MAXPOOL = 1
    AVGPOOL_EXCLUDE_PADDING = 2
    AVGPOOL_INCLUDE_PADDING = 3
    BILINEAR = 4
    NEAREST = 5


class PaddingMode(Enum):
    """The value that pooling assumes beyond the edges of its input."""

    NOT_SET = 0
    NEG_INF_PAD = 1
    ZERO_PAD = 2
    EDGE_VAL_PAD = 3


class DiagonalAlignment(Enum):
    """The corner of the attention matrix at which a causal mask's diagonal is anchored."""

    TOP_LEFT = 0
    BOTTOM_RIGHT = 1


class AttentionImplementation(Enum):
    """Whether attention should run as one fused operation or as several."""

    AUTO = 0
    COMPOSITE = 1
    UNIFIED = 2


class NormFwdPhase(Enum):
    """Whether a normalisation is for inference, or for training, which also gives its statistics."""

    NOT_SET = 0
    INFERENCE = 1
    TRAINING = 2


class HeuristicMode(Enum):
    """The method by which the engines for a graph are ranked."""

    FALLBACK = 0
    A = 1
    B = 2
    OPENSOURCE = 3


class BehaviorNote(Enum):
    """A property that an engine declares, such as that it compiles kernels at run time."""

    RUNTIME_COMPILATION = 0
    REQUIRES_LAYOUT_TRANSFORM = 1
    SUPPORTS_GRAPH_CAPTURE = 2
    EXTERNAL_LIBRARY_DEPENDENCY = 3
    SUPPORTS_EXECUTION_PLAN_SERIALIZATION = 4


class BuildPlanPolicy(Enum):
    """Whether to build only the first execution plan that works, or all of them."""

    HEURISTICS_CHOICE = 0
    ALL = 1


class ScalarType(Enum):
    """Whether a scalar's value is given at each execution, or is fixed when the plan is built."""

    RUNTIME_PARAM = 0
    COMPILE_TIME_CONST = 1


class PluginLoadingMode(Enum):
    """Whether the paths of plugins add to the default ones or replace them."""

    ADDITIVE = 0
    ABSOLUTE = 1


class ErrorCode(Enum):
    """The kind of outcome that an `Error` reports."""

    OK = 0
    INVALID_VALUE = 1
    HIPDNN_BACKEND_ERROR = 2
    ATTRIBUTE_NOT_SET = 3
    GRAPH_NOT_SUPPORTED = 4
    SHAPE_DEDUCTION_FAILED = 5
    INVALID_TENSOR_NAME = 6
    INVALID_VARIANT_PACK = 7
    GRAPH_EXECUTION_PLAN_CREATION_FAILED = 8
    GRAPH_EXECUTION_FAILED = 9
    HEURISTIC_QUERY_FAILED = 10
    UNSUPPORTED_GRAPH_FORMAT = 11
    CUDA_API_FAILED = 12
    CUDNN_BACKEND_API_FAILED = 13
    INVALID_CUDA_DEVICE = 14
    HANDLE_ERROR = 15
    NVRTC_COMPILATION_FAILED = 16
