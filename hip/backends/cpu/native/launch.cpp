#include "launch.h"

#include "device.h"
#include "event.h"

using namespace cpu;

namespace {

size_t volume(dim3 shape) { return product(product(shape.x, shape.y), shape.z); }

void check_shape(const hipKernelNodeParams& p, const Function& function, hipError_t status) {
  const dim3 &grid = p.gridDim, &block = p.blockDim;
  require(block.x <= kMaxBlockThreads && block.y <= kMaxBlockThreads && block.z <= kMaxBlockThreads, status);
  require(grid.x <= kMaxGridX && grid.y <= kMaxGridYZ && grid.z <= kMaxGridYZ, status);
  require(volume(grid) && volume(block) && volume(block) <= kMaxBlockThreads, status);
  require(uint64_t{grid.x} * block.x <= UINT32_MAX, status);
  if (volume(block) > function.code().max_threads) {
    explain({"the block has more threads than the __launch_bounds__ of " + function.kernel->name + " allow"});
    fail(hipErrorLaunchFailure);
  }
  require(function.kernel->shared_bytes <= kSharedBytes, hipErrorLaunchOutOfResources);
  require(p.sharedMemBytes <= function.dynamic_shared_room());
}

void copy_packed(char* to, size_t bytes, void** extra) {
  const void* buffer = nullptr;
  const size_t* size = nullptr;
  for (; *extra && *extra != HIP_LAUNCH_PARAM_END; extra += 2) {
    require(extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER || extra[0] == HIP_LAUNCH_PARAM_BUFFER_SIZE);
    if (extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER) buffer = extra[1];
    if (extra[0] == HIP_LAUNCH_PARAM_BUFFER_SIZE) size = static_cast<const size_t*>(extra[1]);
  }
  require(buffer && size && *size >= bytes);
  memcpy(to, buffer, bytes);
}

struct CheckedLaunch : Operation {
  explicit CheckedLaunch(std::shared_ptr<Launch> launch) : Operation(hipGraphNodeTypeKernel), launch(launch) {}
  hipError_t run(const Stream& stream) override { return launch->run(stream, &memory); }

  std::shared_ptr<Launch> launch;
  std::vector<Extent> memory = live_memory();
};

struct Request {
  const void* function;
  dim3 grid, block;
  size_t shared_bytes;
  hipStream_t stream;
  void** arguments;
  void** extra = nullptr;
  bool cooperative = false;
  hipEvent_t start = nullptr, stop = nullptr;
};

// The calls that are shaped like CUDA's runtime have statuses of their own.
enum class Style { driver, runtime };

void submit(const Request& r, Style style) {
  require(r.shared_bytes <= kSharedBytes);
  if (style == Style::runtime) lookup<Function>(r.function, hipErrorInvalidDeviceFunction);
  hipKernelNodeParams params{r.block, r.extra,     const_cast<void*>(r.function),
                             r.grid,  r.arguments, unsigned(r.shared_bytes)};
  Stream& stream = stream_of(r.stream);
  const bool is_plain = style == Style::driver && !stream.capture;
  auto step =
      std::make_shared<Launch>(params, r.cooperative, is_plain ? hipErrorInvalidValue : hipErrorInvalidConfiguration);
  if (style == Style::runtime && r.cooperative)
    needs_host_symbol(hipErrorInvalidSymbol, "use hipModuleLaunchCooperativeKernel");
  require_on_rocm(stream.device == current_device, hipErrorInvalidHandle, "the stream is not the current device's");
  step->compare_with_rocm();
  if (r.stop) lookup<Event>(r.stop);
  if (r.start) record_event(r.start, stream);
  stream.submit(step);
  if (r.stop) record_event(r.stop, stream);
}

hipError_t launch(const Request& request, Style style) {
  return api([&] { submit(request, style); });
}

bool asks_for_cooperation(const hipLaunchAttribute* attributes, unsigned count) {
  require(attributes || !count);
  bool cooperative = false;
  for (unsigned i = 0; i < count; ++i) {
    if (attributes[i].id == hipLaunchAttributeCooperative) cooperative = attributes[i].value.cooperative;
  }
  require_on_rocm(cooperative || !count, hipErrorInvalidConfiguration,
                  "the only launch attribute that it takes is cooperative = 1");
  return cooperative;
}

}  // namespace

Launch::Launch(const hipKernelNodeParams& given, bool cooperative, hipError_t bad_shape)
    : Operation(hipGraphNodeTypeKernel),
      params(given),
      function(share(lookup<Function>(given.func))),
      cooperative(cooperative) {
  check_shape(given, *function, bad_shape);
  size_t resident = settings.cores * blocks_per_unit(*function, volume(given.blockDim), given.sharedMemBytes);
  require(!cooperative || volume(given.gridDim) <= resident, hipErrorCooperativeLaunchTooLarge);

  const __hip::Parameter* parameters = function->code().parameters;
  const unsigned count = function->code().parameter_count;
  const size_t bytes = count ? parameters[count - 1].offset + parameters[count - 1].size : 0;
  storage.resize(bytes + kArgumentAlignment);
  arguments = reinterpret_cast<char*>(round_up(reinterpret_cast<size_t>(storage.data()), kArgumentAlignment));
  require(!count || !given.kernelParams != !given.extra);
  require_on_rocm(!given.kernelParams || !given.extra, hipErrorInvalidValue, "both kernelParams and extra are given");
  if (count && given.extra) copy_packed(arguments, bytes, given.extra);
  for (unsigned i = 0; i < count; ++i) {
    addresses.push_back(arguments + parameters[i].offset);
    if (given.kernelParams) memcpy(addresses[i], &at(static_cast<char*>(given.kernelParams[i])), parameters[i].size);
  }
  for (unsigned i = 0; i < count; ++i) {
    if (Memory memory = memory_at(pointer_argument(i))) argument_memory[i] = {memory->begin, memory->size};
  }
  params.kernelParams = addresses.data();
  params.extra = nullptr;
}

void Launch::compare_with_rocm() const {
  require_on_rocm(function->loaded_on == current_device, hipErrorInvalidDevice,
                  "the kernel was loaded for another device than the current one");
  for (size_t i = 0; i < addresses.size(); ++i) {
    const void* pointer = pointer_argument(i);
    if (pointer && !find_memory(pointer) && is_mapped(pointer, 1)) {
      rocm_would("fault if " + function->kernel->name + " used its argument " + std::to_string(i) +
                 ", which points to pageable host memory");
    }
  }
}

const void* Launch::pointer_argument(size_t index) const {
  if (function->code().parameters[index].kind != __hip::Kind::pointer) return nullptr;
  return *static_cast<void**>(addresses[index]);
}

// A checked kernel may use the memory that is live at its place in the stream, which only the moment of queueing shows.
void Launch::issue(Stream& stream) {
  auto launch = std::static_pointer_cast<Launch>(shared_from_this());
  stream.push(function->image->is_checked ? std::make_shared<CheckedLaunch>(launch) : shared_from_this());
}

hipError_t Launch::run(const Stream& stream, const std::vector<Extent>* live_memory) const {
  const dim3 &blocks = params.gridDim, &threads = params.blockDim;
  Bounds bounds{function->image.get(), live_memory, {storage.data(), storage.size()}, params.sharedMemBytes};
  Grid grid{&function->code(), arguments, {blocks.x, blocks.y, blocks.z}, {threads.x, threads.y, threads.z},
            cooperative,       &bounds};
  const Fault fault = run_grid(grid, stream.cores());
  if (fault.status != hipSuccess) {
    api([&] { record_failure(stream.device, fault.status, describe_fault(fault, *this)); });
  }
  return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                 hipStream_t stream, void** arguments, void** extra) {
  return launch(
      {function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream, arguments, extra},
      Style::driver);
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                            unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                            hipStream_t stream, void** arguments) {
  return launch(
      {function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream, arguments, nullptr, true},
      Style::driver);
}

// Its sizes count threads, not blocks.
hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t all_x, uint32_t all_y, uint32_t all_z,
                                    uint32_t block_x, uint32_t block_y, uint32_t block_z, size_t shared_bytes,
                                    hipStream_t stream, void** arguments, void** extra, hipEvent_t start,
                                    hipEvent_t stop, uint32_t) {
  return api([&] {
    require(block_x && block_y && block_z);
    dim3 block{std::min(block_x, all_x), std::min(block_y, all_y), std::min(block_z, all_z)};
    require(volume(block));
    require(all_x % block.x == 0 && all_y % block.y == 0 && all_z % block.z == 0, hipErrorNotSupported);
    dim3 grid{all_x / block.x, all_y / block.y, all_z / block.z};
    submit({function, grid, block, shared_bytes, stream, arguments, extra, false, start, stop}, Style::driver);
  });
}

hipError_t hipHccModuleLaunchKernel(hipFunction_t function, uint32_t all_x, uint32_t all_y, uint32_t all_z,
                                    uint32_t block_x, uint32_t block_y, uint32_t block_z, size_t shared_bytes,
                                    hipStream_t stream, void** arguments, void** extra, hipEvent_t start,
                                    hipEvent_t stop) {
  return hipExtModuleLaunchKernel(function, all_x, all_y, all_z, block_x, block_y, block_z, shared_bytes, stream,
                                  arguments, extra, start, stop, 0);
}

hipError_t hipLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                           hipStream_t stream) {
  return launch({function, grid, block, shared_bytes, stream, arguments}, Style::runtime);
}

hipError_t hipLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                      unsigned shared_bytes, hipStream_t stream) {
  return launch({function, grid, block, shared_bytes, stream, arguments, nullptr, true}, Style::runtime);
}

hipError_t hipExtLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                              hipStream_t stream, hipEvent_t start, hipEvent_t stop, int) {
  return launch({function, grid, block, shared_bytes, stream, arguments, nullptr, false, start, stop}, Style::runtime);
}

hipError_t hipLaunchKernelExC(const hipLaunchConfig_t* config, const void* function, void** arguments) {
  return api([&] {
    const auto& c = at(config);
    submit({function, c.gridDim, c.blockDim, c.dynamicSmemBytes, c.stream, arguments, nullptr,
            asks_for_cooperation(c.attrs, c.numAttrs)},
           Style::runtime);
  });
}

hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG* config, hipFunction_t function, void** arguments,
                                void** extra) {
  return api([&] {
    const auto& c = at(config);
    require_on_rocm(arguments || !extra, hipErrorInvalidValue,
                    "it ignores `extra` here; pass the arguments as `params`");
    dim3 grid{c.gridDimX, c.gridDimY, c.gridDimZ}, block{c.blockDimX, c.blockDimY, c.blockDimZ};
    submit({function, grid, block, c.sharedMemBytes, c.hStream, arguments, extra,
            asks_for_cooperation(c.attrs, c.numAttrs)},
           Style::driver);
  });
}
