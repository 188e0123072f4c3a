"""`nvtx` over a roctx that prints what it is told, under either of its file names."""

import sys

import pytest

from tests.support.processes import python, run
from tests.support.stand_ins import library

LAYER = (sys.executable, "-m", "hip_python_as_cuda")
ROCTRACER, SDK = "libroctx64.so.4", "librocprofiler-sdk-roctx.so.1"
ROCTX = """
#include <stdio.h>
static long ranges;
void roctxMarkA(const char *text) { printf("%s mark %s\\n", NAME, text); }
int roctxRangePushA(const char *text) { return printf("push %s\\n", text); }
int roctxRangePop(void) { return puts("pop"); }
long roctxRangeStartA(const char *text) { printf("start %ld %s\\n", ++ranges, text); return ranges; }
void roctxRangeStop(long range) { printf("stop %ld\\n", range); }
"""


def rocm_with(root, *files):
    for file in files:
        library(root / "lib" / file, f'#define NAME "{file}"\n{ROCTX}')
    return {"ROCM_PATH": root, "HIP_PYTHON_BACKEND": "rocm", "PYTHONWARNINGS": "error"}


def test_ranges_reach_roctx_and_each_domain_nests_alone(tmp_path):
    program = """
        import nvtx

        @nvtx.annotate(color="red")
        def step():
            raise KeyError

        try:
            step()
        except KeyError:
            pass
        nvtx.push_range("load", domain="io")
        with nvtx.annotate("é\\0"):
            nvtx.pop_range("io")
            nvtx.pop_range("io")
        nvtx.end_range(nvtx.start_range("epoch", payload=3))
        domain = nvtx.get_domain("io")
        domain.mark(domain.get_event_attributes(message=domain.get_registered_string("done")))
    """
    assert python(program, command=LAYER, **rocm_with(tmp_path, ROCTRACER)) == [
        "push step", "pop", "start 1 io: load", "push é\\0", "stop 1", "pop", "start 2 epoch", "stop 2",
        f"{ROCTRACER} mark io: done",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("installed", "preloaded", "used"),
    [([SDK], None, SDK), ([ROCTRACER, SDK], None, ROCTRACER), ([ROCTRACER, SDK], SDK, SDK)],
)
def test_roctx_is_the_library_that_a_profiler_has_loaded_or_else_either(tmp_path, installed, preloaded, used):
    environment = rocm_with(tmp_path, *installed)
    if preloaded:
        environment["LD_PRELOAD"] = tmp_path / "lib" / preloaded
    assert python("from hip import roctx; roctx.roctxMarkA('x')", **environment) == [f"{used} mark x"]


def test_annotations_can_be_turned_off(tmp_path):
    program = "import nvtx; nvtx.mark('x'); print(nvtx.enabled())"
    assert python(program, command=LAYER, NVTX_DISABLE=1, **rocm_with(tmp_path, ROCTRACER)) == ["False"]


def test_with_no_roctx_a_program_runs_on_after_one_warning():
    program = "import hip.croctx, nvtx; hip.croctx.DLL = 'absent.so'; nvtx.mark('x'); nvtx.mark('y'); print('ran')"
    done = run([*LAYER, "-c", program])
    assert (done.stdout, done.stderr.count("nvtx: annotations are not recorded")) == ("ran\n", 1)
