"""`hip.hipdnn`, under the name that AMD's bindings give it."""

import sys

from hip import hipdnn

# A thread that waits for this import is given the module that is replaced here.
__getattr__ = hipdnn.__getattribute__
sys.modules[__name__] = hipdnn
