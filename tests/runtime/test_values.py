"""Numbers, strings, pointers and handles."""

import copy
import ctypes
import fractions
import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hip import check, hip, hipblas, hiprand, hiprtc
from hip._util.types import CStr, ImmortalCStr, ListOfBytes, ListOfInt, ListOfPointer, ListOfUnsignedLong, Pointer

VECTORS = {
    hip.char1: "i1", hip.uchar1: "u1", hip.short1: "i2", hip.ushort1: "u2",
    hip.int1: "i4", hip.uint1: "u4", hip.long1: "i8", hip.ulong1: "u8",
}  # fmt: skip
EDGES = [sign * 2**bits + step for sign in (1, -1) for bits in (7, 8, 15, 16, 30, 31, 32, 63, 64) for step in (-1, 0)]


@pytest.mark.parametrize(("kind", "dtype"), VECTORS.items())
@given(number=st.integers(-(2**70), 2**70) | st.sampled_from(EDGES))
def test_an_integer_is_stored_as_numpy_stores_it_or_refused(kind, dtype, number):
    if np.iinfo(dtype).min <= number <= np.iinfo(dtype).max:
        assert bytes(kind(number)) == np.array(number, dtype).tobytes() and kind(number).x == number
    else:
        with pytest.raises(OverflowError, match=rf"{kind.__name__}\.x"):
            kind(number)


@given(st.floats())
def test_a_float_stands_for_an_integer_only_if_it_is_one(number):
    if number.is_integer() and abs(number) < 2**63:
        assert hip.long1(number).x == number
    elif number != -(2**63):
        with pytest.raises((ValueError, OverflowError)):
            hip.long1(number)


@given(st.floats(allow_nan=False))
def test_a_float_is_rounded_as_numpy_rounds_it_or_refused(number):
    assert hip.double1(number).x == number
    with np.errstate(over="ignore"):
        narrow = np.float32(number)
    if math.isinf(narrow) and not math.isinf(number):
        with pytest.raises(OverflowError):
            hip.float1(number)
    else:
        assert hip.float1(number).x == narrow


@pytest.mark.parametrize("four", [np.int8(4), np.float32(4), np.array(4), ctypes.c_int(4), fractions.Fraction(8, 2)])
def test_other_kinds_of_number(four):
    assert hip.dim3(four).x == hip.float1(four).x == 4


@pytest.mark.parametrize("wrong", ["4", b"4", None, 4j, [4], Pointer(4), np.array([4, 4])])
def test_what_is_no_number(wrong):
    with pytest.raises(TypeError, match=r"hipSetDevice\(\) argument 'deviceId'"):
        hip.hipSetDevice(wrong)


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")), st.integers(0, 3))
def test_text_is_utf8_and_trailing_nuls_are_padding(text, padding):
    for value in (text + "\0" * padding, text.encode() + bytes(padding), bytearray(text.encode() + bytes(padding))):
        strings = ListOfBytes([value])
        assert ctypes.cast(int(strings), ctypes.POINTER(ctypes.c_char_p))[0] == text.encode()
    made = CStr(text)
    assert made == text and made == text.encode() and hash(made) == hash(text)
    assert (str(made), bytes(made), len(made), bool(made)) == (text, text.encode(), len(text.encode()), bool(text))


def test_a_buffer_with_no_nul_is_not_read_past_its_end():
    strings = ListOfBytes([memoryview(b"namemore")[:4], np.frombuffer(b"abcd", "u1")[:2], Path("a/b")])
    assert ctypes.cast(int(strings), ctypes.POINTER(ctypes.c_char_p))[:3] == [b"name", b"ab", b"a/b"]
    assert CStr(memoryview(b"namemore")[:4]) == "name"


@pytest.mark.parametrize("wrong", ["a\0b", b"\0b", bytearray(b"a\0b\0"), None, 1.5, "\ud800", ["a"]])
def test_strings_that_are_refused(wrong):
    with pytest.raises((TypeError, ValueError), match=r"hiprtcCreateProgram\(\) argument 'src'"):
        hiprtc.hiprtcCreateProgram(wrong, "name", 0, None, None)


def test_a_list_of_strings_has_no_gaps_and_is_no_string():
    with pytest.raises(TypeError, match=r"'headers': element 0"):
        hiprtc.hiprtcCreateProgram("", "name", 1, [None], ["a.h"])
    for wrong in ("-O3 and more", b"-O3 and more"):
        with pytest.raises(TypeError, match="'headers'"):
            hiprtc.hiprtcCreateProgram("", "name", 1, wrong, ["a.h"])


def test_cstr():
    text = CStr("héllo")
    assert (text[1:3], text[0], text.decode(), text.encode("latin-1")) == ("él", "h", "héllo", b"h\xe9llo")
    assert list(text) == list("héllo")
    assert "ll" in text and f"{text:>6}" == " héllo" and pickle.loads(pickle.dumps(text)) == text
    room = CStr(None)
    room.malloc(8)
    view = memoryview(room)
    view[:2] = b"ok"
    assert room == "ok" and len(room) == 8
    room.free()
    assert not room and bytes(view[:2]) == b"ok"
    with pytest.raises(RuntimeError):
        text.free()
    assert int(ImmortalCStr("kept")) == int(ImmortalCStr(b"kept"))


def test_pointer():
    data = bytearray(b"abcdef")
    pointer = Pointer(data)
    assert ctypes.string_at(int(pointer[2]), 2) == b"cd" and pointer.as_c_void_p().value == int(pointer)
    assert ctypes.c_void_p.from_address(int(pointer.createRef())).value == int(pointer)
    assert pointer and not pointer.is_ptr_null and not Pointer(None) and Pointer.fromObj(pointer) is pointer
    assert copy.deepcopy(pointer) == Pointer(int(pointer))
    with pytest.raises(BufferError):
        data.clear()
    for outside in (-1, 7):
        with pytest.raises(IndexError):
            pointer[outside]
    with pytest.raises(TypeError, match="pickle"):
        pickle.dumps(pointer)


def test_lists():
    numbers, large, pointers = ListOfInt([1, -2]), ListOfUnsignedLong((2**64 - 1,)), ListOfPointer([None, 8])
    assert ctypes.string_at(int(numbers), 8) == np.array([1, -2], "i4").tobytes()
    assert ctypes.string_at(int(large), 8) == b"\xff" * 8
    assert ctypes.string_at(int(pointers), 16) == np.array([0, 8], "u8").tobytes()


def test_handles_compare_by_kind_and_value():
    assert {hip.hipStream_t(8): 1}[hip.hipStream_t.fromObj(ctypes.c_void_p(8))] == 1
    assert hip.hipStream_t(8) == Pointer(8) and hip.hipStream_t(8) != hip.hipEvent_t(8)
    assert hip.hipStream_t(8) != hip.hipStream_t(16)


@pytest.mark.parametrize("wrong", [hip.hipEvent_t(8), hipblas.hipblasHandle_t(8), hip.dim3(), bytearray(8), "0", 0.0])
def test_a_handle_of_the_wrong_kind(wrong):
    with pytest.raises(TypeError, match=r"hipStreamQuery\(\) argument 'stream'.*ihipStream_t"):
        hip.hipStreamQuery(wrong)


def test_the_stream_protocol(stream):
    class Wrapped:
        def __init__(self, answer):
            self.__cuda_stream__ = lambda: answer

    assert stream.__cuda_stream__() == (0, int(stream))
    assert hip.hipStream_t(Wrapped((0, int(stream)))) == stream
    check(hip.hipStreamSynchronize(Wrapped((0, int(stream)))))
    with pytest.raises(TypeError, match="__cuda_stream__"):
        hip.hipStreamSynchronize(Wrapped((1, 0)))
    with pytest.raises(TypeError, match="'event'"):
        hip.hipEventQuery(Wrapped((0, int(stream))))


@pytest.mark.parametrize("null", [None, 0, Pointer(None)])
def test_null_is_refused_where_the_library_would_crash(null):
    with pytest.raises(ValueError, match=r"'prog'.*NULL"):
        hiprtc.hiprtcCompileProgram(null, 0, None)


@pytest.mark.parametrize("form", [lambda program: program, lambda program: program.createRef()])
def test_a_destroyed_handle_is_refused(form):
    program = check(hiprtc.hiprtcCreateProgram("int a;", "name", 0, None, None))
    check(hiprtc.hiprtcDestroyProgram(form(program)))
    with pytest.raises(ValueError, match="has been destroyed"):
        hiprtc.hiprtcDestroyProgram(form(program))
    with pytest.raises(ValueError, match="has been destroyed"):
        hiprtc.hiprtcGetCodeSize(program)


def test_a_number_on_which_the_library_would_abort_is_refused():
    with pytest.raises(ValueError, match="'set': 0 is no member"):
        hiprand.hiprandGetDirectionVectors32(0)
