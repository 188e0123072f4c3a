"""Short forms of what tests of the runtime and of kernels keep doing."""

from functools import cache

import numpy as np

from hip import check, hip, hiprtc

DEFAULT = hip.hipMemcpyKind.hipMemcpyDefault
Status = hip.hipError_t


def program(source, headers=None, name="test.hip"):
    headers = headers or {}
    return check(hiprtc.hiprtcCreateProgram(source, name, len(headers), list(headers.values()), list(headers)))


def log(of):
    return str(check(hiprtc.hiprtcGetProgramLog(of)))


def compiled(of, *options):
    status = hiprtc.hiprtcCompileProgram(of, len(options), list(options))[0]
    assert not status, log(of)
    return of


@cache
def code(source, *options):
    made = compiled(program(source), *options)
    image = check(hiprtc.hiprtcGetCode(made))
    check(hiprtc.hiprtcDestroyProgram(made))
    return image


def module(source, *options):
    return check(hip.hipModuleLoadData(code(source, *options)))


def kernel(source, name="k", options=()):
    return check(hip.hipModuleGetFunction(module(source, *options), name))


def _three(shape):
    return (*np.atleast_1d(shape).tolist(), 1, 1)[:3]


def try_launch(function, threads, *arguments, blocks=1, stream=None, shared=0):
    return hip.hipModuleLaunchKernel(function, *_three(blocks), *_three(threads), shared, stream, None, arguments)


def launch(function, threads, *arguments, **options):
    check(try_launch(function, threads, *arguments, **options))


def on_device(values):
    values = np.ascontiguousarray(values)
    array = check(hip.hipMalloc(values.nbytes)).configure(shape=values.shape, typestr=values.dtype.str)
    check(hip.hipMemcpy(array, values, values.nbytes, DEFAULT))
    check(hip.hipDeviceSynchronize())
    return array


def on_host(array, shape=None, dtype=None):
    """Waits for the whole device. A bare address needs `shape` and `dtype`."""
    values = np.empty(shape or array.shape, dtype or array.typestr)
    check(hip.hipDeviceSynchronize())
    check(hip.hipMemcpy(values, array, values.nbytes, DEFAULT))
    return values


def results(function, threads, shape, dtype, *arguments, **options):
    """Launches with a zeroed array as the first argument, and returns it."""
    array = on_device(np.zeros(shape, dtype))
    launch(function, threads, array, *arguments, **options)
    values = on_host(array)
    check(hip.hipFree(array))
    return values


def same(actual, expected):
    np.testing.assert_array_equal(actual, expected)


def attribute(name, device=0):
    return check(hip.hipDeviceGetAttribute(hip.hipDeviceAttribute_t[f"hipDeviceAttribute{name}"], device))
