"""cuDNN's PyTorch operators. `import cudnn.ops` runs this file a second time, so they are registered in another."""

from hip_python_as_cuda.cudnn.torch_operators import causal_conv1d

__all__ = ["causal_conv1d"]
