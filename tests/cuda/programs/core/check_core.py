"""Programs for NVIDIA's cuda.core. They know nothing of the layer, so NVIDIA's own bindings must pass them too."""

import ctypes

import numpy as np
import pytest
from cuda import core
from cuda.core import graph

SOURCE = """
template <class T> __global__ void scale(T *values, T factor, size_t count) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) values[i] *= factor;
}"""
SCALE, COUNT = "scale<float>", 40
CONFIG = core.LaunchConfig(grid=2, block=32)


@pytest.fixture(scope="module")
def device():
    device = core.Device(0)
    device.set_current()
    return device


@pytest.fixture(scope="module")
def code(device):
    options = core.ProgramOptions(std="c++17", arch=f"sm_{device.arch}")
    return core.Program(SOURCE, code_type="c++", options=options).compile("cubin", name_expressions=[SCALE])


@pytest.fixture
def stream(device):
    device.set_current()
    made = device.create_stream()
    yield made
    made.sync()


class Values:
    """Pinned memory that holds 0, 1, 2 and so on."""

    def __init__(self):
        self.buffer = core.LegacyPinnedMemoryResource().allocate(4 * COUNT)
        self.array = np.from_dlpack(self.buffer).view("f4")
        self.array[:] = range(COUNT)

    def scaling(self, factor):
        return self.buffer, np.float32(factor), np.uint64(COUNT)

    def are_scaled_by(self, factor):
        return self.array.tolist() == [factor * each for each in range(COUNT)]


def test_devices_describe_themselves(device):
    assert len(core.Device.get_all_devices()) == core.system.get_num_devices() > 0
    assert device.name and len(device.uuid) == 36 and device.pci_bus_id.count(":") == 2
    names = [name for name in dir(device.properties) if not name.startswith(("_", "gpu_pci_"))]
    found = {name: getattr(device.properties, name) for name in names}
    assert len(found) > 100 and found["warp_size"] == 32


def test_streams_and_events(device, stream):
    other = device.create_stream(options=core.StreamOptions(nonblocking=False, priority=-1))
    start = stream.record(options=core.EventOptions(timing_enabled=True))
    other.wait(start)
    end = other.record(options=core.EventOptions(timing_enabled=True))
    core.LEGACY_DEFAULT_STREAM.wait(other)
    end.sync()
    assert end.is_done and end - start >= 0
    assert (stream.is_nonblocking, other.is_nonblocking, other.priority) == (True, False, -1)
    assert core.LEGACY_DEFAULT_STREAM.device == stream.device == device
    assert (core.LEGACY_DEFAULT_STREAM.is_nonblocking, core.LEGACY_DEFAULT_STREAM.priority) == (False, 0)


def test_buffers_are_copied_and_filled(device, stream):
    values, buffer = Values(), device.allocate(4 * COUNT, stream=stream)
    buffer.fill(np.float32(1.5).tobytes(), stream=stream)
    buffer.copy_to(values.buffer, stream=stream)
    stream.sync()
    assert values.array.tolist() == [1.5] * COUNT
    foreign = core.Buffer.from_handle(buffer.handle, buffer.size, owner=buffer)
    assert (foreign.is_device_accessible, foreign.is_host_accessible, foreign.device_id) == (True, False, 0)


def test_a_batch_of_copies(stream):
    sources, targets = [Values(), Values()], [Values(), Values()]
    for index, each in enumerate(sources):
        each.array *= index + 2
    core.utils.copy_batch(stream, [each.buffer for each in sources], [each.buffer for each in targets])
    stream.sync()
    assert targets[0].are_scaled_by(2) and targets[1].are_scaled_by(3)


def test_a_pool_of_its_own(device, stream):
    pool = core.DeviceMemoryResource(device, core.DeviceMemoryResourceOptions(max_size=2**26))
    with pool.allocate(2**20, stream=stream):
        assert pool.attributes.used_mem_current >= 2**20
    stream.sync()
    pool.close()


def test_a_kernel_describes_itself(code):
    kernel = code.get_kernel(SCALE)
    assert [(each.offset, each.size) for each in kernel.arguments_info] == [(0, 8), (8, 4), (16, 8)]
    assert kernel.attributes.max_threads_per_block >= 32 and kernel.attributes.required_cluster_width == 0
    assert kernel.occupancy.max_active_blocks_per_multiprocessor(32, 0) > 0
    assert 0 < kernel.occupancy.max_potential_block_size(0, 64).max_block_size <= 64
    assert int(code.get_module()) != 0


def test_a_compile_error_has_the_log(device):
    with pytest.raises(Exception, match="no_such_name"):
        core.Program("__global__ void k() { no_such_name; }", code_type="c++").compile("cubin")


@pytest.mark.device_results
@pytest.mark.parametrize("cooperative", [False, True])
def test_a_launch(code, stream, cooperative):
    values, config = Values(), core.LaunchConfig(grid=1, block=64, is_cooperative=cooperative)
    core.launch(stream, config, code.get_kernel(SCALE), *values.scaling(3))
    stream.sync()
    assert values.are_scaled_by(3)


@pytest.mark.device_results
def test_one_kernel_on_each_device(code):
    kernel = code.get_kernel(SCALE)
    for each in reversed(core.Device.get_all_devices()):
        each.set_current()
        values, stream = Values(), each.create_stream()
        core.launch(stream, CONFIG, kernel, *values.scaling(2))
        stream.sync()
        assert values.are_scaled_by(2)


@pytest.mark.device_results
def test_a_captured_graph_is_updated(device, code, stream):
    values, builders = Values(), [device.create_graph_builder() for _ in range(2)]
    for factor, builder in zip((2, 5), builders, strict=True):
        core.launch(builder.begin_building(), CONFIG, code.get_kernel(SCALE), *values.scaling(factor))
        builder.end_building()
    executable = builders[0].complete()
    executable.launch(stream)
    stream.sync()
    executable.update(builders[1])
    executable.launch(stream)
    stream.sync()
    assert values.are_scaled_by(10)


@pytest.mark.device_results
def test_a_graph_that_is_built_node_by_node(code, stream):
    first, second, definition, seen = Values(), Values(), graph.GraphDefinition(), []
    scaled = definition.launch(CONFIG, code.get_kernel(SCALE), *first.scaling(4))
    scaled.memcpy(second.buffer, first.buffer, 4 * COUNT).callback(lambda: seen.append(second.are_scaled_by(4)))
    definition.instantiate().launch(stream)
    stream.sync()
    assert (seen, len(definition.nodes()), len(definition.edges())) == ([True], 3, 2)


def test_a_graph_allocates_memory(device, stream):
    values, builder = Values(), device.create_graph_builder().begin_building()
    scratch = core.GraphMemoryResource(device).allocate(4 * COUNT, stream=builder)
    scratch.fill(0, stream=builder)
    values.buffer.copy_from(scratch, stream=builder)
    scratch.close()
    builder.end_building().complete().launch(stream)
    stream.sync()
    assert values.are_scaled_by(0)


def test_virtual_memory_grows(device, stream):
    options = core.VirtualMemoryResourceOptions(handle_type=None)
    resource, values = core.VirtualMemoryResource(device, config=options), Values()
    buffer = resource.allocate(2**21)
    start = core.Buffer.from_handle(buffer.handle, 4 * COUNT, owner=buffer)
    start.fill(0, stream=stream)
    start.copy_to(values.buffer, stream=stream)
    stream.sync()
    assert values.are_scaled_by(0) and buffer.size == 2**21


@pytest.mark.device_results
def test_code_is_linked(device, stream):
    options = core.ProgramOptions(arch=f"sm_{device.arch}", relocatable_device_code=True)
    sources = ["__device__ float halve(float x) { return x / 2; }"]
    sources += ['__device__ float halve(float); extern "C" __global__ void k(float *x) { x[2] = halve(x[6]); }']
    parts = [core.Program(source, code_type="c++", options=options).compile("cubin") for source in sources]
    linked, values = core.Linker(*parts, options=core.LinkerOptions(arch=f"sm_{device.arch}")).link("cubin"), Values()
    core.launch(stream, core.LaunchConfig(grid=1, block=1), linked.get_kernel("k"), values.buffer)
    stream.sync()
    assert ctypes.c_float.from_address(int(values.buffer.handle) + 8).value == 3


def test_a_pool_of_pinned_memory(stream):
    pool, values = core.PinnedMemoryResource(core.PinnedMemoryResourceOptions()), Values()
    with pool.allocate(4 * COUNT, stream=stream) as buffer:
        buffer.copy_from(values.buffer, stream=stream)
        stream.sync()
        assert np.from_dlpack(buffer).view("f4").tolist() == list(range(COUNT))
    stream.sync()
    pool.close()
