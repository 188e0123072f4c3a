"""An int for a scalar may be the number or its address, and a NumPy integer for a pointer may be the data."""

import ctypes
import mmap
import sys
import sysconfig
import warnings

import numpy as np
import pytest

from hip import check, hip, hipblas
from tests.support import stand_ins
from tests.support.kernels import on_host
from tests.support.processes import run

SOURCE = """
double seen;
int hipblasDscal(void *handle, int n, double *alpha) { seen = *alpha; return 0; }
int hipblasGetPointerMode(void *handle, int *mode) { *mode = 0; return 0; }
"""
_MAP_FIXED_NOREPLACE = 0x100000


@pytest.fixture(scope="module")
def library_file(tmp_path_factory):
    return stand_ins.library(tmp_path_factory.mktemp("scalars") / "libscalars.so", SOURCE)


@pytest.fixture(scope="module")
def seen(library_file):
    """Gives the value that the library reads when it is passed `alpha`."""
    library = ctypes.CDLL(str(library_file))
    scale = stand_ins.rebound(hipblas, "hipblasDscal", library.__getitem__)

    def call(alpha):
        check(scale(1, 0, alpha, None, 1))
        return ctypes.c_double.in_dll(library, "seen").value

    return call


def mapped_at(address, protection):
    call = ctypes.CDLL(None).mmap
    call.restype, call.argtypes = ctypes.c_size_t, [ctypes.c_size_t] * 2 + [ctypes.c_int] * 3 + [ctypes.c_long]
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | (_MAP_FIXED_NOREPLACE if address else 0)
    found = call(address, mmap.PAGESIZE, protection, flags, -1, 0)
    assert found == address or not address
    return found


@pytest.mark.filterwarnings("error")
def test_an_int_at_which_no_value_can_lie_is_the_number(seen):
    value = ctypes.c_double(3)
    code = ctypes.cast(ctypes.CDLL(None).printf, ctypes.c_void_p).value & ~7
    for number in (2, -5, 5_000_001, 2**56, 2**60, 10**30, ctypes.addressof(value) + 4, code):
        assert seen(number) == float(number)
    assert seen(np.int64(2**56)) == 2.0**56


@pytest.mark.filterwarnings("error")
def test_an_address_goes_on_working(seen):
    value, page = ctypes.c_double(3), np.frombuffer(mmap.mmap(-1, 1 << 17), "f8")
    page[:] = 4
    assert seen(ctypes.c_void_p(ctypes.addressof(value))) == 3
    assert seen(page.ctypes.data) == seen(np.uint64(page.ctypes.data)) == 4
    assert seen(page.ctypes.data + -page.ctypes.data % 65536) == 4


def test_where_both_readings_are_plausible_it_warns(seen):
    address = mapped_at(2_000_003_072, mmap.PROT_READ | mmap.PROT_WRITE)
    ctypes.c_double.from_address(address).value = 6
    with pytest.warns(RuntimeWarning, match=r"hipblasDscal\(\) argument 'alpha'.*float\(2000003072\).*c_void_p\(0x"):
        assert seen(address) == 6
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert (seen(float(address)), seen(ctypes.c_void_p(address))) == (address, 6)


def test_an_address_that_the_host_cannot_read_is_not_a_number_in_silence(seen):
    address = mapped_at(0, 0)
    with pytest.warns(RuntimeWarning, match="taken as the number"):
        assert seen(address) == address


@pytest.fixture(scope="module")
def low_python(tmp_path_factory):
    """Debian's python3 is no position-independent executable. This builds such an interpreter from the present one."""
    path = tmp_path_factory.mktemp("interpreter") / "python"
    config = sysconfig.get_config_var
    main = "int Py_BytesMain(int, char **); char filler[16 << 20] = {1}; const double constant = 2.5;"
    main += "int main(int count, char **words) { return Py_BytesMain(count, words); }"
    link = [f"-L{config('LIBDIR')}", f"-L{config('LIBPL')}", f"-Wl,-rpath,{config('LIBDIR')}"]
    link += [f"-lpython{config('LDVERSION')}", *config("LIBS").split(), *config("SYSLIBS").split(), "-rdynamic"]
    run(["cc", "-no-pie", "-xc", "-", "-o", path, *link], input=main)
    return path


@pytest.mark.unsanitized
def test_under_an_interpreter_whose_code_and_heap_lie_low(library_file, low_python):
    program = f"""if True:
        import ctypes, sys, warnings
        sys.path[:] = {sys.path!r}
        import numpy as np
        from hip import chipblas, hipblas
        chipblas.DLL = {str(library_file)!r}
        seen = ctypes.c_double.in_dll(ctypes.CDLL(chipblas.DLL), "seen")
        heap = np.full(1, 3.0)
        for alpha in (5_000_000, 10_000_000, 10**10, heap.ctypes.data):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                hipblas.hipblasDscal(1, 0, alpha, None, 1)
            print(seen.value, any("float(" in str(each.message) for each in caught))
    """
    printed = run([low_python, "-c", program], PYTHONHOME=sys.base_prefix).stdout.splitlines()
    assert printed == ["5000000.0 False", "10000000.0 False", "10000000000.0 False", "3.0 True"]


@pytest.mark.unsanitized
def test_the_interpreters_code_is_never_read_and_its_constants_are_never_written(low_python, tmp_path):
    source = "int hipExtStreamCreateWithCUMask() { return 0; } int hipExtStreamGetCUMask() { return 0; }"
    program = f"""if True:
        import ctypes, sys
        sys.path[:] = {sys.path!r}
        from hip import chip, hip
        chip.DLL = {str(stand_ins.library(tmp_path / "libmasks.so", source))!r}

        def outcome(function, *arguments):
            try:
                return function(*arguments)[0].name
            except ValueError as error:
                return "refused" if function.__name__ in str(error) and "cuMask" in str(error) else error

        for symbol in ("main", "constant", "filler"):
            mask = ctypes.addressof(ctypes.c_char.in_dll(ctypes.CDLL(None), symbol))
            print(outcome(hip.hipExtStreamCreateWithCUMask, 2, mask), outcome(hip.hipExtStreamGetCUMask, None, 2, mask))
    """
    printed = run([low_python, "-c", program], PYTHONHOME=sys.base_prefix).stdout.splitlines()
    assert printed == ["refused refused", "hipSuccess refused", "hipSuccess hipSuccess"]


@pytest.mark.parametrize("value", [np.int32(7), np.int32(0), np.uint8(200), np.int64(-1), np.uint64(0), np.int64(77)])
def test_a_numpy_integer_that_is_no_address_is_the_data(upload, value):
    target = upload(np.full(1, 9, value.dtype))
    check(hip.hipMemcpy(target, value, value.nbytes, hip.hipMemcpyHostToDevice))
    assert on_host(target)[0] == value


def test_a_numpy_integer_that_is_an_address_stays_one(upload):
    source, target = np.arange(4, dtype="i4"), upload(np.zeros(4, "i4"))
    check(hip.hipMemcpy(np.uint64(int(target)), np.int64(source.ctypes.data), 16, hip.hipMemcpyHostToDevice))
    assert on_host(target).tolist() == [0, 1, 2, 3]


def test_a_numpy_integer_is_neither_a_longer_source_nor_a_target(upload):
    memory = upload(np.zeros(4, "i4"))
    with pytest.raises(ValueError, match="argument 'src'"):
        hip.hipMemcpy(memory, np.int32(7), 8, hip.hipMemcpyHostToDevice)
    with pytest.raises(ValueError, match="argument 'dst'"):
        hip.hipMemcpy(np.int32(7), memory, 4, hip.hipMemcpyDeviceToHost)
