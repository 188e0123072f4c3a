"""The enums in which cuDNN has members that hipDNN lacks. Pickles hold their numbers, so add members at the end."""

from enum import Enum, auto


class data_type(Enum):
    FLOAT = auto()
    DOUBLE = auto()
    HALF = auto()
    INT8 = auto()
    INT32 = auto()
    INT8x4 = auto()
    UINT8 = auto()
    UINT8x4 = auto()
    INT8x32 = auto()
    BFLOAT16 = auto()
    INT64 = auto()
    BOOLEAN = auto()
    FP8_E4M3 = auto()
    FP8_E5M2 = auto()
    FAST_FLOAT_FOR_FP8 = auto()
    FP8_E8M0 = auto()
    FP4_E2M1 = auto()
    INT4 = auto()
    NOT_SET = auto()


class numerical_note(Enum):
    TENSOR_CORE = auto()
    DOWN_CONVERT_INPUTS = auto()
    REDUCED_PRECISION_REDUCTION = auto()
    FFT = auto()
    NONDETERMINISTIC = auto()
    WINOGRAD = auto()
    WINOGRAD_TILE_4x4 = auto()
    WINOGRAD_TILE_6x6 = auto()
    WINOGRAD_TILE_13x13 = auto()
    STRICT_NAN_PROP = auto()


class behavior_note(Enum):
    RUNTIME_COMPILATION = auto()
    REQUIRES_FILTER_INT8x32_REORDER = auto()
    REQUIRES_BIAS_INT8x32_REORDER = auto()
    SUPPORTS_CUDA_GRAPH_NATIVE_API = auto()
    CUBLASLT_DEPENDENCY = auto()


class tensor_reordering(Enum):
    NONE = auto()
    INT8x32 = auto()
    F16x16 = auto()
    F8_128x4 = auto()


class reshape_mode(Enum):
    VIEW_ONLY = auto()
    LOGICAL = auto()


class moe_grouped_matmul_mode(Enum):
    NONE = auto()
    GATHER = auto()
    SCATTER = auto()


knob_type = Enum(
    "knob_type",
    "NOT_SET SWIZZLE TILE_SIZE EDGE MULTIPLY SPLIT_K_BUF TILEK STAGES REDUCTION_MODE SPLIT_K_SLC IDX_MODE SPECFILT "
    "KERNEL_CFG WORKSPACE TILE_CGA_M TILE_CGA_N BLOCK_SIZE OCCUPANCY ARRAY_SIZE_PER_THREAD SPLIT_COLS TILE_ROWS "
    "TILE_COLS LOAD_SIZE CTA_COUNT STREAM_K SPLIT_P_SLC TILE_M TILE_N WARP_SPEC_CFG",
)
