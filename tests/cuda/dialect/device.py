"""Compiling and launching through CUDA Python's names, whether the layer or NVIDIA's package supplies them."""

import ctypes


class CompileError(Exception):
    """Its text is the log."""


def _ok(result):
    assert result[0] == 0, result
    return result[-1]


class Device:
    def __init__(self, driver, nvrtc, *options):
        self._driver, self._nvrtc, self._options = driver, nvrtc, options
        self.log = ""

    def _output(self, program, what):
        data = bytearray(_ok(getattr(self._nvrtc, f"nvrtcGet{what}Size")(program)))
        _ok(getattr(self._nvrtc, f"nvrtcGet{what}")(program, data))
        return bytes(data)

    def compile(self, source, *options, name="k.cu", headers=None):
        headers = {name.encode(): text for name, text in (headers or {}).items()}
        source = source.encode() if isinstance(source, str) else source
        texts, names = list(headers.values()), list(headers)
        program = _ok(self._nvrtc.nvrtcCreateProgram(source, name.encode(), len(names), texts, names))
        options = [each.encode() for each in (*self._options, *options)]
        try:
            (status,) = self._nvrtc.nvrtcCompileProgram(program, len(options), options)
            self.log = self._output(program, "ProgramLog").decode(errors="replace").rstrip("\0")
            if status:
                raise CompileError(self.log)
            return self._output(program, "CUBIN")
        finally:
            self._nvrtc.nvrtcDestroyProgram(program)

    def launch(self, image, kernels, blocks, threads, data, *sizes):
        """Runs each kernel on a copy of the array `data`, and copies that back."""
        driver = self._driver
        _ok(driver.cuInit(0))
        _ok(driver.cuCtxSetCurrent(_ok(driver.cuDevicePrimaryCtxRetain(0))))
        module, memory = _ok(driver.cuModuleLoadData(image)), _ok(driver.cuMemAlloc(data.nbytes))
        _ok(driver.cuMemcpyHtoD(memory, data, data.nbytes))
        arguments = ((memory, *sizes), (None, *[ctypes.c_size_t] * len(sizes)))
        for name in kernels:
            kernel = _ok(driver.cuModuleGetFunction(module, name.encode()))
            _ok(driver.cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, 0, arguments, 0))
        _ok(driver.cuCtxSynchronize())
        _ok(driver.cuMemcpyDtoH(data, memory, data.nbytes))
        _ok(driver.cuMemFree(memory))
        _ok(driver.cuModuleUnload(module))
        return data
