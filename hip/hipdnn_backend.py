"""`hip.hipdnn`, under the name that AMD's bindings give it."""

import sys

from hip import hipdnn

sys.modules[__name__] = hipdnn
