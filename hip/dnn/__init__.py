"""hipDNN's graph API, with the names of AMD's `hipdnn_frontend`."""

from hip._dnn_model.attention import SdpaAttributes, SdpaBackwardAttributes
from hip._dnn_model.elementary import MatmulAttributes, PointwiseAttributes, ReductionAttributes
from hip._dnn_model.enums import (
    AttentionImplementation,
    BehaviorNote,
    BuildPlanPolicy,
    ConvolutionMode,
    DataType,
    DiagonalAlignment,
    ErrorCode,
    HeuristicMode,
    NormFwdPhase,
    PaddingMode,
    PluginLoadingMode,
    PointwiseMode,
    ReductionMode,
    ResampleMode,
    ScalarType,
)
from hip._dnn_model.errors import Error, GraphError
from hip._dnn_model.norms import (
    BatchnormAttributes,
    BatchnormBackwardAttributes,
    BatchnormInferenceAttributes,
    BatchnormInferenceAttributesVarianceExt,
    LayernormAttributes,
    LayernormBackwardAttributes,
    RMSNormAttributes,
    RMSNormBackwardAttributes,
)
from hip._dnn_model.tensor import Tensor
from hip._dnn_model.windows import (
    ConvolutionDgradAttributes,
    ConvolutionFpropAttributes,
    ConvolutionWgradAttributes,
    ResampleBwdAttributes,
    ResampleFwdAttributes,
)
from hip.dnn.graph import Graph
from hip.dnn.handle import (
    EngineInfo,
    Handle,
    create_handle,
    destroy_handle,
    get_stream,
    hip_device_synchronize,
    hip_get_device_count,
    set_engine_plugin_paths,
    set_stream,
)
from hip.dnn.memory import DeviceBuffer

ConvFpropAttributes = ConvolutionFpropAttributes
ConvDgradAttributes = ConvolutionDgradAttributes
ConvWgradAttributes = ConvolutionWgradAttributes

__all__ = [
    "AttentionImplementation", "BatchnormAttributes", "BatchnormBackwardAttributes", "BatchnormInferenceAttributes",
    "BatchnormInferenceAttributesVarianceExt", "BehaviorNote", "BuildPlanPolicy", "ConvDgradAttributes",
    "ConvFpropAttributes", "ConvWgradAttributes", "ConvolutionDgradAttributes", "ConvolutionFpropAttributes",
    "ConvolutionMode", "ConvolutionWgradAttributes", "DataType", "DeviceBuffer", "DiagonalAlignment", "EngineInfo",
    "Error", "ErrorCode", "Graph", "GraphError", "Handle", "HeuristicMode", "LayernormAttributes",
    "LayernormBackwardAttributes", "MatmulAttributes", "NormFwdPhase", "PaddingMode", "PluginLoadingMode",
    "PointwiseAttributes", "PointwiseMode", "RMSNormAttributes", "RMSNormBackwardAttributes", "ReductionAttributes",
    "ReductionMode", "ResampleBwdAttributes", "ResampleFwdAttributes", "ResampleMode", "ScalarType", "SdpaAttributes",
    "SdpaBackwardAttributes", "Tensor", "create_handle", "destroy_handle", "get_stream", "hip_device_synchronize",
    "hip_get_device_count", "set_engine_plugin_paths", "set_stream",
]  # fmt: skip
