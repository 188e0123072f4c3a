#include "host_work.h"

#include <unistd.h>

#include "device.h"

using namespace cpu;

namespace {

constexpr unsigned kMaxWordOperations = 256;

struct LibraryWork : Operation {
  LibraryWork(hipError_t (*work)(void*), void (*release)(void*), void* payload)
      : Operation(hipGraphNodeTypeKernel), work(work), release(release), payload(payload) {}
  ~LibraryWork() override { defer(release, payload); }
  hipError_t run(const Stream&) override { return work(payload); }

  hipError_t (*work)(void*);
  void (*release)(void*);
  void* payload;
};

struct Callback : Operation {
  Callback(hipStream_t handle, hipStreamCallback_t function, void* data)
      : Operation(hipGraphNodeTypeHost), handle(handle), function(function), data(data) {}

  hipError_t run(const Stream& stream) override {
    hipError_t status = hipSuccess;
    api([&] { status = device_at(stream.device).failure; });
    function(handle, status, data);
    return hipSuccess;
  }

  hipStream_t handle;
  hipStreamCallback_t function;
  void* data;
};

bool is_wait(hipStreamBatchMemOpType type) {
  return type == hipStreamMemOpWaitValue32 || type == hipStreamMemOpWaitValue64;
}

size_t width_of(hipStreamBatchMemOpType type) {
  if (type == hipStreamMemOpWaitValue32 || type == hipStreamMemOpWriteValue32) return 4;
  require(type == hipStreamMemOpWaitValue64 || type == hipStreamMemOpWriteValue64);
  return 8;
}

template <class Word>
void await(const void* address, Word value, Word mask, unsigned test) {
  for (;; pause_briefly()) {
    Word word = __atomic_load_n(static_cast<const Word*>(address), __ATOMIC_ACQUIRE) & mask;
    if (test == hipStreamWaitValueGte && word >= value) return;
    if (test == hipStreamWaitValueEq && word == value) return;
    if (test == hipStreamWaitValueAnd && (word & value)) return;
    if (test == hipStreamWaitValueNor && (~(word | value) & mask)) return;
  }
}

hipError_t submit_word(hipStream_t stream, hipStreamBatchMemOpType type, void* address, uint64_t value, unsigned flags,
                       uint64_t mask) {
  return api([&] {
    hipStreamBatchMemOpParams operation{};
    operation.waitValue.operation = type;
    operation.waitValue.address = address;
    operation.waitValue.flags = flags;
    operation.waitValue.value64 = value;
    auto step = std::make_shared<WordOperations>(hipBatchMemOpNodeParams{nullptr, 1, &operation, 0});
    step->mask = mask;
    not_captured_on_rocm(stream_of(stream));
    stream_of(stream).submit(step);
  });
}

}  // namespace

void cpu::pause_briefly() { usleep(50); }

HostCall::HostCall(const hipHostNodeParams& params) : Operation(hipGraphNodeTypeHost), params(params) {
  require(params.fn);
}

hipError_t HostCall::run(const Stream&) {
  params.fn(params.userData);
  return hipSuccess;
}

// Waits and writes have one layout, so `waitValue` serves for both.
WordOperations::WordOperations(const hipBatchMemOpNodeParams& given)
    : Operation(hipGraphNodeTypeBatchMemOp), params(given) {
  require(given.paramArray && given.count && given.count <= kMaxWordOperations && given.flags == 0);
  operations.assign(given.paramArray, given.paramArray + given.count);
  params.paramArray = operations.data();
  for (const auto& each : operations) {
    size_t width = width_of(each.operation);
    require(reinterpret_cast<size_t>(each.waitValue.address) % width == 0);
    require(!is_wait(each.operation) || each.waitValue.flags <= hipStreamWaitValueNor);
    memories.push_back(find_memory(each.waitValue.address));
    auto wanted = is_wait(each.operation) ? hipMemAccessFlagsProtRead : hipMemAccessFlagsProtReadWrite;
    require(memories.back() && width <= memories.back()->usable_bytes(each.waitValue.address, wanted, width));
  }
}

hipError_t WordOperations::run(const Stream&) {
  for (const auto& each : operations) {
    const auto& word = each.waitValue;
    switch (each.operation) {
      case hipStreamMemOpWaitValue32: await<uint32_t>(word.address, word.value, mask, word.flags); break;
      case hipStreamMemOpWaitValue64: await<uint64_t>(word.address, word.value64, mask, word.flags); break;
      case hipStreamMemOpWriteValue32:
        __atomic_store_n(static_cast<uint32_t*>(word.address), word.value, __ATOMIC_RELEASE);
        break;
      default: __atomic_store_n(static_cast<uint64_t*>(word.address), word.value64, __ATOMIC_RELEASE);
    }
  }
  return hipSuccess;
}

hipError_t hipCpuEnqueue(hipStream_t stream, hipError_t (*work)(void*), void (*release)(void*), void* payload) {
  return api([&] {
    auto step = std::make_shared<LibraryWork>(work, release, payload);
    require(work);
    stream_of(stream).submit(step);
  });
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  return api([&] { stream_of(stream).submit(std::make_shared<HostCall>(hipHostNodeParams{function, data})); });
}

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* data, unsigned flags) {
  return api([&] {
    require(callback && flags == 0);
    Stream& found = stream_of(stream);
    refuse_if_capturing(found);
    found.push(std::make_shared<Callback>(stream, callback, data));
  });
}

hipError_t hipStreamWaitValue32(hipStream_t stream, void* address, uint32_t value, unsigned flags, uint32_t mask) {
  return submit_word(stream, hipStreamMemOpWaitValue32, address, value, flags, mask);
}

hipError_t hipStreamWaitValue64(hipStream_t stream, void* address, uint64_t value, unsigned flags, uint64_t mask) {
  return submit_word(stream, hipStreamMemOpWaitValue64, address, value, flags, mask);
}

hipError_t hipStreamWriteValue32(hipStream_t stream, void* address, uint32_t value, unsigned flags) {
  return submit_word(stream, hipStreamMemOpWriteValue32, address, value, flags, 0);
}

hipError_t hipStreamWriteValue64(hipStream_t stream, void* address, uint64_t value, unsigned flags) {
  return submit_word(stream, hipStreamMemOpWriteValue64, address, value, flags, 0);
}

hipError_t hipStreamBatchMemOp(hipStream_t stream, unsigned count, hipStreamBatchMemOpParams* operations,
                               unsigned flags) {
  return api([&] {
    not_captured_on_rocm(stream_of(stream));
    stream_of(stream).submit(
        std::make_shared<WordOperations>(hipBatchMemOpNodeParams{nullptr, count, operations, flags}));
  });
}
