"""What real hiprtc needs from the bindings, in each kind of installation. Debian's libraries are runtime packages."""

from tests.support.hsa import launcher

README_AND_LINK = """
    from hip import check, hip, hiprtc

    def compiled(*options):
        program = check(hiprtc.hiprtcCreateProgram('extern "C" __global__ void k() {}', "k.hip", 0, None, None))
        check(hiprtc.hiprtcCompileProgram(program, len(options), options))
        return program

    code = bytes(check(hiprtc.hiprtcGetCode(compiled())))
    bitcode = bytes(check(hiprtc.hiprtcGetBitcode(compiled("-fgpu-rdc"))))
    linker = check(hiprtc.hiprtcLinkCreate(0, None, None))
    kind = hip.hipJitInputType.hipJitInputLLVMBitcode
    check(hiprtc.hiprtcLinkAddData(linker, kind, bitcode, len(bitcode), "k", 0, None, None))
    for image in code, check(hiprtc.hiprtcLinkComplete(linker))[0]:
        print(hip.hipModuleGetFunction(check(hip.hipModuleLoadData(image)), "k")[0].name)
    print(b"amdgcn-amd-amdhsa--gfx942" in code)
"""


def test_it_compiles_and_links_for_the_current_device_with_no_development_package(tmp_path):
    assert launcher.python(README_AND_LINK, ROCM_PATH="", TMPDIR=tmp_path) == ["hipSuccess", "hipSuccess", "True"]
    assert list(tmp_path.iterdir()) == []
