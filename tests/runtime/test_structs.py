"""Fields of every kind, what they keep alive, and copies."""

import copy
import ctypes
import gc
import pickle
import weakref

import numpy as np
import pytest

import hip as package
from codegen.description import catalogue
from hip import hip, rccl
from hip._util.types import Pointer, Struct

STRUCTS = {
    kind
    for module in map(package.__getattr__, catalogue.load())
    for name in dir(module)
    if isinstance(kind := getattr(module, name), type) and issubclass(kind, Struct)
}


@pytest.mark.parametrize("kind", sorted(STRUCTS, key=lambda kind: kind.__name__), ids=lambda kind: kind.__name__)
def test_every_field_can_be_read_and_assigned(kind):
    text = ctypes.c_char_p(b"text")  # its address is a fair value for any field
    source = kind.fromObj(bytes(text) * kind.c_sizeof())
    for name in kind.PROPERTIES():
        target = kind()
        setattr(target, name, getattr(source, name))
        copied, original = getattr(target, name), getattr(source, name)
        # As a float, an address may be a NaN, which does not equal itself.
        assert copied == original or ("nan" in repr(original) and repr(copied) == repr(original)), name
    assert repr(kind()).startswith(f"{kind.__name__}(")


def test_dim3():
    assert [*hip.dim3(4)] == [4, 1, 1] and hip.dim3(y=2)[1] == 2 and hip.dim3(1, 2, 3)[1:] == [2, 3]
    assert repr(hip.dim3(8 / 2)) == "dim3(x=4, y=1, z=1)"
    for arguments, named in [((1, 1, 1, 1), {}), ((), {"w": 1}), ((1,), {"x": 1})]:
        with pytest.raises(TypeError, match="dim3"):
            hip.dim3(*arguments, **named)
    with pytest.raises(AttributeError):
        hip.dim3().w = 1


def test_unions_share_their_bytes():
    params = hip.hipGraphNodeParams()
    params.memset.dst = 0x1234
    assert int(params.free.dptr) == 0x1234 and params.reserved1[0] == 0x1234


def test_bit_fields():
    arch = hip.hipDeviceArch_t()
    arch.hasDoubles = arch.hasDynamicParallelism = 1
    assert int.from_bytes(bytes(arch), "little") == 1 << 7 | 1 << 16
    with pytest.raises(OverflowError, match="hasDoubles"):
        arch.hasDoubles = 2
    arch.hasDoubles = 0
    assert (arch.hasDoubles, arch.hasDynamicParallelism) == (0, 1)


def test_arrays():
    properties = hip.hipDeviceProp_t(maxGridSize=(1, 2, 3), name="é")
    properties.maxGridSize[1] = 9
    assert properties.maxGridSize == [1, 9, 3] and properties.name == "é".encode()
    for wrong in ([1, 2], [5, 5, 2**40], 7):
        with pytest.raises((TypeError, ValueError, OverflowError), match="maxGridSize"):
            properties.maxGridSize = wrong
    with pytest.raises(ValueError, match="at most 255"):
        properties.name = "x" * 256
    assert properties.maxGridSize == [1, 9, 3] and properties.uuid.bytes == bytes(16)
    assert hip.hipTextureDesc(addressMode=[1, 2, 3]).addressMode[0] is hip.hipAddressModeClamp


def test_a_view_keeps_its_parent_and_writes_to_it():
    parent = hip.hipMemcpy3DParms()
    extent, alive = parent.extent, weakref.ref(parent)
    extent.depth = 5
    assert parent.extent.depth == 5
    del parent
    gc.collect()
    assert alive() is not None
    del extent
    assert alive() is None


def test_a_pointer_field_keeps_its_buffer_through_nesting_and_copies():
    array = np.zeros(8)
    alive, inner = weakref.ref(array), hip.hipPitchedPtr(ptr=array)
    outer = hip.hipMemcpy3DParms(srcPtr=inner)
    twin = copy.copy(outer)
    inner.ptr = outer.srcPtr.ptr = None
    del array
    assert int(twin.srcPtr.ptr) == alive().ctypes.data
    twin.srcPtr = hip.hipPitchedPtr()
    assert alive() is None


def test_a_cycle_through_a_field_is_collected():
    params = hip.hipPitchedPtr()
    params.ptr, alive = params, weakref.ref(params)
    del params
    gc.collect()
    assert alive() is None


def test_a_list_in_a_field_becomes_an_array():
    config = hip.hipLaunchConfig_t(attrs=[hip.hipLaunchAttribute(id=2), hip.hipLaunchAttribute(id=8)], numAttrs=3)
    assert [config.attrs.get_id(i) for i in range(2)] == [2, 8]
    with pytest.raises(IndexError):
        config.attrs.get_id(2)
    with pytest.raises(ValueError, match=r"'config': attrs: the call needs"):
        hip.hipLaunchKernelExC(config, None, None)


def test_views_of_other_memory():
    memory = np.arange(6, dtype="u4")
    view = hip.dim3.fromObj(memory)
    view.set_y(1, 40)
    assert memory[4] == 40 and view.get_x(1) == 3
    with pytest.raises(IndexError):
        view.get_x(2)
    with pytest.raises(ValueError, match="takes 12 bytes"):
        hip.dim3.fromObj(memory[:2])
    with pytest.raises(ValueError, match="NULL"):
        hip.dim3.fromObj(None).x  # noqa: B018
    frozen = bytes(12)
    hip.dim3.fromObj(frozen).x = 1
    assert frozen == bytes(12)
    assert "0x8" in repr(hip.dim3.fromObj(8)), "a bare address is not read to be shown"


@pytest.mark.parametrize(
    ("kind", "size"), [(hip.hipIpcMemHandle_t, 64), (hip.hipIpcEventHandle_t, 64), (rccl.ncclUniqueId, 128)]
)
def test_identifiers_keep_all_their_bytes(kind, size):
    data = bytes(place % 3 and place for place in range(size))
    made = kind(data)
    assert made[0] == bytes(made) == ctypes.string_at(int(made), size) == data
    assert {made} == {kind.fromObj(data), copy.deepcopy(made), pickle.loads(pickle.dumps(made))}
    with pytest.raises(ValueError, match=f"holds {size} bytes"):
        kind(data[:-1])


def test_pickles_of_format_1_open():
    stored = (
        b"chip._runtime.stored\nrestore_struct\n(I%dchip.hip\nhipIpcMemHandle_st\nC@" + bytes(range(128, 192)) + b"tR."
    )
    assert pickle.loads(stored.replace(b"%d", b"1\n")).reserved == bytes(range(128, 192))
    with pytest.raises(pickle.UnpicklingError, match="format 2"):
        pickle.loads(stored.replace(b"%d", b"2\n"))


def test_a_struct_with_an_address_does_not_pickle():
    with pytest.raises(TypeError, match="another process"):
        pickle.dumps(hip.hipPitchedPtr())


@pytest.mark.parametrize("wrong", [None, Pointer(None), 5, hip.dim3(), bytes(63)])
def test_a_struct_by_value_must_be_there(wrong):
    with pytest.raises((TypeError, ValueError), match=r"hipIpcOpenMemHandle\(\) argument 'handle'"):
        hip.hipIpcOpenMemHandle(wrong, 1)


def test_a_null_pointer_field_is_a_null_pointer():
    address = hip.hipPointerAttribute_t().hostPointer
    assert int(address) == 0 and address.is_ptr_null and not address


def test_an_array_of_unsigned_chars_is_bytes():
    assert hip.hipMemPoolPtrExportData(bytes(range(64))).reserved == bytes(range(64))


def test_a_nested_struct_given_as_a_tuple_is_checked():
    parameters = hip.hipMemcpy3DParms(srcPtr=(bytes(16), 16, 16, 1), dstPtr=(bytearray(8), 16, 16, 1))
    parameters.extent = (16, 1, 1)
    with pytest.raises(ValueError, match=r"dstPtr\.ptr: the call needs 16 bytes"):
        hip.hipMemcpy3D(parameters)


def test_a_string_read_from_a_field_keeps_its_text():
    text = np.frombuffer(b"socket\0", "u1").copy()
    alive, name = weakref.ref(text), rccl.ncclConfig_t(netName=text).netName
    del text
    assert alive() is not None and name == "socket"


def test_what_is_assigned_through_a_pointer_to_a_struct_stays_alive():
    config, memory = hip.hipLaunchConfig_t(attrs=hip.hipLaunchAttribute()), np.zeros(4)
    config.attrs.val.accessPolicyWindow.base_ptr, alive = memory, weakref.ref(memory)
    del memory
    gc.collect()
    assert alive() is not None


def test_a_struct_by_value_may_be_given_by_its_address():
    grid = hip.dim3(2, 3, 4)
    assert list(hip.hipKernelNodeParams(gridDim=int(grid)).gridDim) == [2, 3, 4]
