// The copy calls.
#include "device.h"
#include "transfer.h"

using namespace cpu;

namespace {

void perform(const std::shared_ptr<Copy>& copy, Mode mode) {
  mode.waits ? run_and_wait(copy, stream_of(mode.stream)) : copy_async(copy, stream_of(mode.stream));
}

hipError_t copy_1d(void* to, const void* from, size_t bytes, hipMemcpyKind kind, Mode mode) {
  return api([&] { perform(make_copy(to, from, bytes, kind), mode); });
}

// One side of a 2D copy, resolved under the lock.
struct Side {
  Side(const void* address, size_t pitch) : place(rows(address, pitch)) {}
  Side(hipArray_const_t array, size_t x, size_t y) : array(array) { place = {{}, {x, y, 0}, true}; }
  Place resolve() const { return place.is_array ? in_array(array, place.position) : place; }

  Place place{};
  hipArray_const_t array = nullptr;
};

hipError_t copy_2d(const Side& to, const Side& from, size_t width, size_t height, hipMemcpyKind kind, Mode mode) {
  return api(
      [&] { perform(std::make_shared<Copy>(to.resolve(), from.resolve(), hipExtent{width, height, 1}, kind), mode); });
}

// These run on from row to row.
void* array_address(hipArray_const_t array, size_t x, size_t y) {
  hipPitchedPtr pitched = in_array(array, {}).pitched;
  require(x < pitched.pitch && y < pitched.ysize);
  return static_cast<char*>(pitched.ptr) + y * pitched.pitch + x;
}

template <class Params>
hipError_t copy_3d(const Params* params, Mode mode) {
  return api([&] { perform(make_copy(at(params)), mode); });
}

hipError_t copy_driver_2d(const hip_Memcpy2D* p, Mode mode) {
  if (!p) return copy_3d<HIP_MEMCPY3D>(nullptr, mode);
  HIP_MEMCPY3D params{
      p->srcXInBytes,  p->srcY,   0, 0, p->srcMemoryType, p->srcHost, p->srcDevice, p->srcArray, p->srcPitch, 0,
      p->dstXInBytes,  p->dstY,   0, 0, p->dstMemoryType, p->dstHost, p->dstDevice, p->dstArray, p->dstPitch, 0,
      p->WidthInBytes, p->Height, 1};
  return copy_3d(&params, mode);
}

hipError_t copy_peer(void* to, int to_device, const void* from, int from_device, size_t bytes, Mode mode) {
  return api([&] {
    valid_device(to_device);
    valid_device(from_device);
    auto copy = make_copy(to, from, bytes, hipMemcpyDeviceToDevice);
    not_captured_on_rocm(stream_of(mode.stream));
    if (mode.waits) {
      wait(queued_work(to_device));
      wait(queued_work(from_device));
    }
    perform(copy, mode);
  });
}

hipError_t copy_peer_3d(const hipMemcpy3DPeerParms* params, Mode mode) {
  return api([&] {
    const auto& p = at(params);
    valid_device(p.srcDevice);
    valid_device(p.dstDevice);
    perform(make_copy(hipMemcpy3DParms{p.srcArray, p.srcPos, p.srcPtr, p.dstArray, p.dstPos, p.dstPtr, p.extent,
                                       hipMemcpyDeviceToDevice}),
            mode);
  });
}

hipError_t copy_to_symbol(const void* symbol, const void* from, size_t bytes, size_t offset, hipMemcpyKind kind,
                          Mode mode) {
  return api([&] { perform(make_copy(symbol_address(symbol, offset, bytes), from, bytes, kind), mode); });
}

hipError_t copy_from_symbol(void* to, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind, Mode mode) {
  return api([&] { perform(make_copy(to, symbol_address(symbol, offset, bytes), bytes, kind), mode); });
}

Place place_of(const hipMemcpy3DOperand& operand, hipExtent extent, size_t element) {
  if (operand.type == hipMemcpyOperandTypeArray) {
    const hipOffset3D& offset = operand.op.array.offset;
    return in_array(operand.op.array.array, {product(offset.x, element), offset.y, offset.z});
  }
  require(operand.type == hipMemcpyOperandTypePointer);
  const auto& p = operand.op.ptr;
  size_t pitch = product(p.rowLength ? p.rowLength : extent.width, element);
  return {{p.ptr, pitch, pitch, p.layerHeight ? p.layerHeight : extent.height}};
}

std::shared_ptr<Copy> make_batch_copy(const hipMemcpy3DBatchOp& operation) {
  size_t element = 1;
  for (const auto* operand : {&operation.src, &operation.dst}) {
    if (operand->type == hipMemcpyOperandTypeArray) element = element_bytes(operand->op.array.array);
  }
  hipExtent extent = operation.extent, bytes{product(extent.width, element), extent.height, extent.depth};
  return std::make_shared<Copy>(place_of(operation.dst, extent, element), place_of(operation.src, extent, element),
                                bytes, hipMemcpyDefault);
}

// Nothing is copied unless every item is valid.
template <class Make>
void copy_batch(size_t count, size_t* failed, hipStream_t stream, Make make) {
  require(count);
  not_captured_on_rocm(stream_of(stream));
  std::vector<std::shared_ptr<Copy>> copies;
  for (size_t i = 0; i < count; ++i) {
    set_if_asked(failed, i);
    copies.push_back(make(i));
  }
  set_if_asked(failed, SIZE_MAX);
  for (const auto& copy : copies) perform(copy, on(stream));
}

}  // namespace

hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  return copy_1d(to, from, bytes, kind, kBlocking);
}

hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  return copy_1d(to, from, bytes, kind, on(stream));
}

hipError_t hipMemcpyWithStream(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  return copy_1d(to, from, bytes, kind, {stream, true});
}

hipError_t hipMemcpyHtoD(void* to, const void* from, size_t bytes) {
  return copy_1d(to, from, bytes, hipMemcpyHostToDevice, kBlocking);
}

hipError_t hipMemcpyHtoDAsync(void* to, const void* from, size_t bytes, hipStream_t stream) {
  return copy_1d(to, from, bytes, hipMemcpyHostToDevice, on(stream));
}

hipError_t hipMemcpyDtoH(void* to, void* from, size_t bytes) {
  return copy_1d(to, from, bytes, hipMemcpyDeviceToHost, kBlocking);
}

hipError_t hipMemcpyDtoHAsync(void* to, void* from, size_t bytes, hipStream_t stream) {
  return copy_1d(to, from, bytes, hipMemcpyDeviceToHost, on(stream));
}

hipError_t hipMemcpyDtoD(void* to, void* from, size_t bytes) {
  return copy_1d(to, from, bytes, hipMemcpyDeviceToDevice, kBlocking);
}

hipError_t hipMemcpyDtoDAsync(void* to, void* from, size_t bytes, hipStream_t stream) {
  return copy_1d(to, from, bytes, hipMemcpyDeviceToDevice, on(stream));
}

hipError_t hipMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t bytes) {
  return copy_peer(to, to_device, from, from_device, bytes, kBlocking);
}

hipError_t hipMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t bytes,
                              hipStream_t stream) {
  return copy_peer(to, to_device, from, from_device, bytes, on(stream));
}

hipError_t hipMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return copy_to_symbol(symbol, from, bytes, offset, kind, kBlocking);
}

hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset, hipMemcpyKind kind,
                                  hipStream_t stream) {
  return copy_to_symbol(symbol, from, bytes, offset, kind, on(stream));
}

hipError_t hipMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return copy_from_symbol(to, symbol, bytes, offset, kind, kBlocking);
}

hipError_t hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind,
                                    hipStream_t stream) {
  return copy_from_symbol(to, symbol, bytes, offset, kind, on(stream));
}

hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                       hipMemcpyKind kind) {
  return copy_2d({to, to_pitch}, {from, from_pitch}, width, height, kind, kBlocking);
}

hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                            hipMemcpyKind kind, hipStream_t stream) {
  return copy_2d({to, to_pitch}, {from, from_pitch}, width, height, kind, on(stream));
}

hipError_t hipMemcpy2DToArray(hipArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                              size_t height, hipMemcpyKind kind) {
  return copy_2d({to, x, y}, {from, pitch}, width, height, kind, kBlocking);
}

hipError_t hipMemcpy2DToArrayAsync(hipArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                   size_t height, hipMemcpyKind kind, hipStream_t stream) {
  return copy_2d({to, x, y}, {from, pitch}, width, height, kind, on(stream));
}

hipError_t hipMemcpy2DFromArray(void* to, size_t pitch, hipArray_const_t from, size_t x, size_t y, size_t width,
                                size_t height, hipMemcpyKind kind) {
  return copy_2d({to, pitch}, {from, x, y}, width, height, kind, kBlocking);
}

hipError_t hipMemcpy2DFromArrayAsync(void* to, size_t pitch, hipArray_const_t from, size_t x, size_t y, size_t width,
                                     size_t height, hipMemcpyKind kind, hipStream_t stream) {
  return copy_2d({to, pitch}, {from, x, y}, width, height, kind, on(stream));
}

hipError_t hipMemcpy2DArrayToArray(hipArray_t to, size_t to_x, size_t to_y, hipArray_const_t from, size_t from_x,
                                   size_t from_y, size_t width, size_t height, hipMemcpyKind kind) {
  return copy_2d({to, to_x, to_y}, {from, from_x, from_y}, width, height, kind, kBlocking);
}

hipError_t hipMemcpyHtoA(hipArray_t to, size_t offset, const void* from, size_t bytes) {
  return copy_2d({to, offset, 0}, {from, bytes}, bytes, 1, hipMemcpyHostToDevice, kBlocking);
}

hipError_t hipMemcpyHtoAAsync(hipArray_t to, size_t offset, const void* from, size_t bytes, hipStream_t stream) {
  return copy_2d({to, offset, 0}, {from, bytes}, bytes, 1, hipMemcpyHostToDevice, on(stream));
}

hipError_t hipMemcpyAtoH(void* to, hipArray_t from, size_t offset, size_t bytes) {
  return copy_2d({to, bytes}, {from, offset, 0}, bytes, 1, hipMemcpyDeviceToHost, kBlocking);
}

hipError_t hipMemcpyAtoHAsync(void* to, hipArray_t from, size_t offset, size_t bytes, hipStream_t stream) {
  return copy_2d({to, bytes}, {from, offset, 0}, bytes, 1, hipMemcpyDeviceToHost, on(stream));
}

hipError_t hipMemcpyDtoA(hipArray_t to, size_t offset, void* from, size_t bytes) {
  return copy_2d({to, offset, 0}, {from, bytes}, bytes, 1, hipMemcpyDeviceToDevice, kBlocking);
}

hipError_t hipMemcpyAtoD(void* to, hipArray_t from, size_t offset, size_t bytes) {
  return copy_2d({to, bytes}, {from, offset, 0}, bytes, 1, hipMemcpyDeviceToDevice, kBlocking);
}

hipError_t hipMemcpyAtoA(hipArray_t to, size_t to_offset, hipArray_t from, size_t from_offset, size_t bytes) {
  return copy_2d({to, to_offset, 0}, {from, from_offset, 0}, bytes, 1, hipMemcpyDeviceToDevice, kBlocking);
}

hipError_t hipMemcpyToArray(hipArray_t to, size_t x, size_t y, const void* from, size_t bytes, hipMemcpyKind kind) {
  return api([&] { perform(make_copy(array_address(to, x, y), from, bytes, kind), kBlocking); });
}

hipError_t hipMemcpyFromArray(void* to, hipArray_const_t from, size_t x, size_t y, size_t bytes, hipMemcpyKind kind) {
  return api([&] { perform(make_copy(to, array_address(from, x, y), bytes, kind), kBlocking); });
}

hipError_t hipMemcpyParam2D(const hip_Memcpy2D* params) { return copy_driver_2d(params, kBlocking); }

hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D* params, hipStream_t stream) {
  return copy_driver_2d(params, on(stream));
}

hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D* params) { return copy_driver_2d(params, kBlocking); }

hipError_t hipMemcpy3D(const hipMemcpy3DParms* params) { return copy_3d(params, kBlocking); }

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms* params, hipStream_t stream) { return copy_3d(params, on(stream)); }

hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D* params) { return copy_3d(params, kBlocking); }

hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D* params, hipStream_t stream) { return copy_3d(params, on(stream)); }

hipError_t hipMemcpy3DPeer(hipMemcpy3DPeerParms* params) { return copy_peer_3d(params, kBlocking); }

hipError_t hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms* params, hipStream_t stream) {
  return copy_peer_3d(params, on(stream));
}

hipError_t hipMemcpyBatchAsync(void** to, void** from, size_t* bytes, size_t count, hipMemcpyAttributes* attributes,
                               size_t*, size_t, size_t* failed, hipStream_t stream) {
  return api([&] {
    require(to && from && bytes);
    require_on_rocm(!attributes, hipErrorNotSupported, "it takes no attributes");
    copy_batch(count, failed, stream, [&](size_t i) { return make_copy(to[i], from[i], bytes[i], hipMemcpyDefault); });
  });
}

hipError_t hipMemcpy3DBatchAsync(size_t count, hipMemcpy3DBatchOp* operations, size_t* failed, unsigned long long flags,
                                 hipStream_t stream) {
  return api([&] {
    require(operations && flags == 0);
    copy_batch(count, failed, stream, [&](size_t i) { return make_batch_copy(operations[i]); });
  });
}

hipError_t hipGetSymbolAddress(void** address, const void* symbol) {
  return api([&] { at(address) = symbol_address(symbol, 0, 0); });
}

hipError_t hipGetSymbolSize(size_t* size, const void* symbol) {
  return api([&] { at(size) = find_memory(symbol_address(symbol, 0, 0))->size; });
}
