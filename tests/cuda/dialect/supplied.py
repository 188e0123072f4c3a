"""Which functions of the census the layer supplies."""

import re

from tests.cuda.dialect import census

_NOWHERE = (
    r".*[cC]luster.*|__isCtaShared|__barrier_sync.*|tiled_partition<64>|__u128Atomic.*|__pm\d|__prof_trigger"
    r"|__nv_(associate|memcpy).*|__is(Grid)?Constant|__cvta.*grid_constant.*"
)
_ABSENT = {"rocm": _NOWHERE, "cpu": _NOWHERE + "|__is(Global|Shared|Local)|__cvta.*(shared|local).*", "nvidia": ""}


def functions(backend):
    return [each for each in census.functions() if not re.fullmatch(_ABSENT[backend], each.name)]
