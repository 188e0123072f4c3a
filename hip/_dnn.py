"""The former name of `hip._dnn_model`, which pickles written by earlier releases refer to."""

import importlib
import sys

_MODULES = ("attention", "elementary", "enums", "errors", "model", "norms", "tensor", "windows")
sys.modules.update({f"{__name__}.{name}": importlib.import_module(f"hip._dnn_model.{name}") for name in _MODULES})
