"""Runs under the real ROCm's libraries: prints, as JSON, a code object for each processor named."""

import json
import sys

from hip import check, hiprtc

SOURCE = """
struct Pair { char tag; double value; };
extern "C" __global__ void mixed(char a, float4 b, short c, double *d, Pair e, float f) {
    *d = a + b.w + c + e.value + f + gridDim.x;
}
extern "C" __global__ void none() {}
"""


def code(processor):
    program = check(hiprtc.hiprtcCreateProgram(SOURCE, "signatures.hip", 0, None, None))
    check(hiprtc.hiprtcCompileProgram(program, 1, [f"--offload-arch={processor}"]))
    return check(hiprtc.hiprtcGetCode(program)).hex()


if __name__ == "__main__":
    print(json.dumps([code(each) for each in sys.argv[1:]]))
