"""cuDNN's experimental PyTorch operators, which are not offered."""

from hip_python_as_cuda.cudnn.errors import not_supported
from hip_python_as_cuda.cudnn.operations import NO_GROUPED_MATMUL

moe_grouped_matmul = not_supported("moe_grouped_matmul", NO_GROUPED_MATMUL)
scaled_dot_product_attention = not_supported(
    "scaled_dot_product_attention", "this operator is not offered; use pygraph.sdpa or PyTorch's function of this name"
)
