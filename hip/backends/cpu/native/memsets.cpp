// The memset calls.
#include "transfer.h"

using namespace cpu;

namespace {

hipError_t fill(const hipMemsetParams& params, Mode mode, size_t depth = 1, size_t slice_rows = 0) {
  return api([&] {
    auto step = std::make_shared<Fill>(params, depth, slice_rows);
    Stream& stream = stream_of(mode.stream);
    // HIP's plain memset waits only where the host can see the memory.
    bool visible = step->to.memory && (step->to.memory->is_host() || step->to.memory->origin == Origin::managed);
    mode.waits && (visible || stream.pending().empty()) ? run_and_wait(step, stream) : stream.submit(step);
  });
}

hipError_t fill_1d(void* to, unsigned value, unsigned element, size_t count, Mode mode) {
  return fill({to, element, 1, 0, value, count}, mode);
}

hipError_t fill_2d(void* to, size_t pitch, unsigned value, unsigned element, size_t width, size_t height, Mode mode) {
  return fill({to, element, height, pitch, value, width}, mode);
}

hipError_t fill_3d(hipPitchedPtr to, int value, hipExtent extent, Mode mode) {
  return fill({to.ptr, 1, extent.height, to.pitch, unsigned(value), extent.width}, mode, extent.depth, to.ysize);
}

}  // namespace

hipError_t hipMemset(void* to, int value, size_t bytes) { return fill_1d(to, value, 1, bytes, kBlocking); }

hipError_t hipMemsetAsync(void* to, int value, size_t bytes, hipStream_t stream) {
  return fill_1d(to, value, 1, bytes, on(stream));
}

hipError_t hipMemsetD8(void* to, unsigned char value, size_t count) { return fill_1d(to, value, 1, count, kBlocking); }

hipError_t hipMemsetD8Async(void* to, unsigned char value, size_t count, hipStream_t stream) {
  return fill_1d(to, value, 1, count, on(stream));
}

hipError_t hipMemsetD16(void* to, unsigned short value, size_t count) {
  return fill_1d(to, value, 2, count, kBlocking);
}

hipError_t hipMemsetD16Async(void* to, unsigned short value, size_t count, hipStream_t stream) {
  return fill_1d(to, value, 2, count, on(stream));
}

hipError_t hipMemsetD32(void* to, int value, size_t count) { return fill_1d(to, value, 4, count, kBlocking); }

hipError_t hipMemsetD32Async(void* to, int value, size_t count, hipStream_t stream) {
  return fill_1d(to, value, 4, count, on(stream));
}

hipError_t hipMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return fill_2d(to, pitch, value, 1, width, height, kBlocking);
}

hipError_t hipMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, hipStream_t stream) {
  return fill_2d(to, pitch, value, 1, width, height, on(stream));
}

hipError_t hipMemsetD2D8(void* to, size_t pitch, unsigned char value, size_t width, size_t height) {
  return fill_2d(to, pitch, value, 1, width, height, kBlocking);
}

hipError_t hipMemsetD2D8Async(void* to, size_t pitch, unsigned char value, size_t width, size_t height,
                              hipStream_t stream) {
  return fill_2d(to, pitch, value, 1, width, height, on(stream));
}

hipError_t hipMemsetD2D16(void* to, size_t pitch, unsigned short value, size_t width, size_t height) {
  return fill_2d(to, pitch, value, 2, width, height, kBlocking);
}

hipError_t hipMemsetD2D16Async(void* to, size_t pitch, unsigned short value, size_t width, size_t height,
                               hipStream_t stream) {
  return fill_2d(to, pitch, value, 2, width, height, on(stream));
}

hipError_t hipMemsetD2D32(void* to, size_t pitch, unsigned value, size_t width, size_t height) {
  return fill_2d(to, pitch, value, 4, width, height, kBlocking);
}

hipError_t hipMemsetD2D32Async(void* to, size_t pitch, unsigned value, size_t width, size_t height,
                               hipStream_t stream) {
  return fill_2d(to, pitch, value, 4, width, height, on(stream));
}

hipError_t hipMemset3D(hipPitchedPtr to, int value, hipExtent extent) { return fill_3d(to, value, extent, kBlocking); }

hipError_t hipMemset3DAsync(hipPitchedPtr to, int value, hipExtent extent, hipStream_t stream) {
  return fill_3d(to, value, extent, on(stream));
}
