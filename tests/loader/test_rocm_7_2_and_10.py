"""One build over the two generations whose libraries have the same file names."""

import pytest

from tests.support.processes import python
from tests.support.stand_ins import library, runtime, stores

HIP_7_2, HIP_7_15 = 70253211, 71526333
# As RCCL does, it copies as much of the struct as both sides know, over its defaults.
RCCL = """
#include <string.h>
struct config { size_t size; unsigned magic, version; int blocking, more[%d]; };
int ncclCommSplit(void *comm, int color, int key, size_t *made, struct config *given) {
    struct config known = {0};
    memcpy(&known, given, given->size < sizeof known ? given->size : sizeof known);
    *made = known.blocking;
    return known.magic == 0xcafebeef ? 0 : 4;
}
int ncclGroupEnd(void) { return 8; }
"""


def run(root, program):
    strict = "import warnings; warnings.simplefilter('error'); from hip import hip, rccl\n"
    return python(strict + program, ROCM_PATH=root, HIP_PYTHON_BACKEND="rocm")


@pytest.mark.parametrize(("version", "more"), [(HIP_7_2, 13), (HIP_7_15, 19)])
def test_nccl_config_serves_a_library_of_either_size(tmp_path, version, more):
    hip = runtime(tmp_path, source=stores("hipRuntimeGetVersion", version))
    library(tmp_path / "lib/librccl.so.1", RCCL % more, links=[hip])
    program = "config = rccl.ncclConfig_t.fromObj(bytes(rccl.NCCL_CONFIG_INITIALIZER)); config.blocking = 5\n"
    program += "status, made = rccl.ncclCommSplit(1, 0, 0, config); print(status.name, int(made), config.size)"
    assert run(tmp_path, program) == ["ncclSuccess 5 96"]


def test_rocm_10s_statuses_have_their_names(tmp_path):
    source = stores("hipRuntimeGetVersion", HIP_7_15) + "int hipDeviceSynchronize(void) { return 1054; }"
    library(tmp_path / "lib/librccl.so.1", RCCL % 19, links=[runtime(tmp_path, source=source)])
    program = "print(hip.hipDeviceSynchronize()[0].name, rccl.ncclGroupEnd()[0].name)"
    assert run(tmp_path, program) == ["hipErrorInvalidClusterSize ncclTimeout"]


def test_on_7_2_a_newer_function_says_that_the_library_lacks_it(tmp_path):
    runtime(tmp_path, source=stores("hipRuntimeGetVersion", HIP_7_2))
    (message,) = run(tmp_path, "try: hip.hipKernelGetParamInfo(1, 0)\nexcept RuntimeError as error: print(error)")
    assert message.startswith("hipKernelGetParamInfo: ")
    assert "7.2.53211) has no symbol hipKernelGetParamInfo" in message


def test_end_markers_keep_the_values_that_programs_count_up_to(tmp_path):
    program = "print(int(hip.HIP_FUNC_ATTRIBUTE_MAX), int(hip.hipErrorTbd), int(rccl.ncclNumResults))"
    assert run(tmp_path, program) == ["10 1054 8"]
