#include "transfer.h"

#include <algorithm>

namespace cpu {
namespace {

bool is_empty(hipExtent extent) { return !extent.width || !extent.height || !extent.depth; }

void copy_box(const Box& to, const Box& from, hipExtent extent) {
  if (is_empty(extent)) return;
  for (size_t z = 0; z < extent.depth; ++z) {
    for (size_t y = 0; y < extent.height; ++y) memmove(to.row(y, z), from.row(y, z), extent.width);
  }
}

Place place_of(hipArray_const_t array, hipPitchedPtr pitched, hipPos position) {
  require(!array != !pitched.ptr);
  if (!array) return {pitched, position};
  position.x = product(position.x, element_bytes(array));
  return in_array(array, position);
}

Place place_of(hipMemoryType type, const void* host, void* device, hipArray_t array, size_t pitch, size_t height,
               hipPos position) {
  if (type == hipMemoryTypeArray) return in_array(array, position);
  require(type == hipMemoryTypeHost || type == hipMemoryTypeDevice || type == hipMemoryTypeUnified);
  return {{type == hipMemoryTypeHost ? const_cast<void*>(host) : device, pitch, pitch, height}, position};
}

bool names_device(hipMemoryType type) { return type == hipMemoryTypeDevice || type == hipMemoryTypeArray; }

void stage_source(Copy& copy) {
  Box packed;
  packed.pitch = copy.extent.width;
  packed.slice = packed.pitch * copy.extent.height;
  copy.staged.reset(packed.first = new char[packed.slice * copy.extent.depth]);
  {
    Unlocked meanwhile;
    copy_box(packed, copy.from, copy.extent);
  }
  copy.from = packed;
}

}  // namespace

Place linear(const void* address, size_t bytes) { return rows(address, bytes); }
Place rows(const void* address, size_t pitch) { return {{const_cast<void*>(address), pitch, pitch, 0}}; }

Box::Box(const Place& place, hipExtent extent, bool on_device) : pitch(place.pitched.pitch) {
  if (is_empty(extent)) return;
  const hipPos& position = place.position;
  require(place.pitched.ptr);
  require(sum(position.x, extent.width) <= pitch, place.is_array ? hipErrorInvalidValue : hipErrorInvalidPitchValue);
  if (place.is_array || extent.depth > 1 || position.z) {
    require(sum(position.y, extent.height) <= place.pitched.ysize);
    slice = product(pitch, place.pitched.ysize);
  }
  auto offset = [&](size_t x, size_t y, size_t z) { return sum(x, sum(product(y, pitch), product(z, slice))); };
  size_t start = offset(position.x, position.y, position.z);
  span = offset(extent.width, extent.height - 1, extent.depth - 1);
  first = reinterpret_cast<char*>(sum(reinterpret_cast<size_t>(place.pitched.ptr), start));
  memory = find_memory(place.pitched.ptr);
  require(memory ? sum(start, span) <= memory->bytes_from(place.pitched.ptr) : !on_device);
}

void Box::require_access(hipMemAccessFlags wanted) const {
  require(!memory || (memory->live && span <= memory->usable_bytes(first, wanted, span)));
}

Copy::Copy(const Place& to_place, const Place& from_place, hipExtent bytes, hipMemcpyKind kind)
    : Operation(hipGraphNodeTypeMemcpy),
      params{nullptr, from_place.position, from_place.pitched, nullptr, to_place.position, to_place.pitched, bytes,
             kind},
      to_place(to_place),
      from_place(from_place),
      extent(bytes) {
  require(kind <= hipMemcpyDefault || kind == hipMemcpyDeviceToDeviceNoCU, hipErrorInvalidMemcpyDirection);
  bool both = kind == hipMemcpyDeviceToDevice || kind == hipMemcpyDeviceToDeviceNoCU;
  to = Box(to_place, extent, both || kind == hipMemcpyHostToDevice);
  from = Box(from_place, extent, both || kind == hipMemcpyDeviceToHost);
  if (kind != hipMemcpyDefault) return;
  // With no direction given, freed device memory would pass for the host's.
  for (const Box* box : {&to, &from}) require(box->memory || !box->span || is_mapped(box->first, box->span));
}

void Copy::check() const {
  to.require_access(hipMemAccessFlagsProtReadWrite);
  from.require_access(hipMemAccessFlagsProtRead);
}

hipError_t Copy::run(const Stream&) {
  copy_box(to, from, extent);
  return hipSuccess;
}

std::shared_ptr<Copy> make_copy(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  return std::make_shared<Copy>(linear(to, bytes), linear(from, bytes), hipExtent{bytes, 1, 1}, kind);
}

// Where an array takes part, widths count its elements.
std::shared_ptr<Copy> make_copy(const hipMemcpy3DParms& p) {
  hipExtent bytes = p.extent;
  if (p.srcArray && p.dstArray) require(element_bytes(p.srcArray) == element_bytes(p.dstArray));
  if (p.srcArray || p.dstArray) bytes.width = product(bytes.width, element_bytes(p.srcArray ? p.srcArray : p.dstArray));
  auto copy = std::make_shared<Copy>(place_of(p.dstArray, p.dstPtr, p.dstPos), place_of(p.srcArray, p.srcPtr, p.srcPos),
                                     bytes, p.kind);
  copy->params = p;
  return copy;
}

std::shared_ptr<Copy> make_copy(const HIP_MEMCPY3D& p) {
  auto pitch = [&](size_t given, size_t x) { return given ? given : sum(x, p.WidthInBytes); };
  auto height = [&](size_t given, size_t y) { return given ? given : sum(y, p.Height); };
  Place to = place_of(p.dstMemoryType, p.dstHost, p.dstDevice, p.dstArray, pitch(p.dstPitch, p.dstXInBytes),
                      height(p.dstHeight, p.dstY), {p.dstXInBytes, p.dstY, p.dstZ});
  Place from = place_of(p.srcMemoryType, p.srcHost, p.srcDevice, p.srcArray, pitch(p.srcPitch, p.srcXInBytes),
                        height(p.srcHeight, p.srcY), {p.srcXInBytes, p.srcY, p.srcZ});
  hipMemcpyKind kind = names_device(p.dstMemoryType) ? hipMemcpyHostToDevice : hipMemcpyHostToHost;
  if (names_device(p.srcMemoryType))
    kind = names_device(p.dstMemoryType) ? hipMemcpyDeviceToDevice : hipMemcpyDeviceToHost;
  if (p.srcMemoryType == hipMemoryTypeUnified || p.dstMemoryType == hipMemoryTypeUnified) kind = hipMemcpyDefault;
  return std::make_shared<Copy>(to, from, hipExtent{p.WidthInBytes, p.Height, p.Depth}, kind);
}

HIP_MEMCPY3D driver_params(const Copy& copy) {
  auto type = [](const Box& box) {
    return box.memory && !box.memory->is_host() ? hipMemoryTypeDevice : hipMemoryTypeHost;
  };
  const Place &from = copy.from_place, &to = copy.to_place;
  return {from.position.x,    from.position.y,
          from.position.z,    0,
          type(copy.from),    from.pitched.ptr,
          from.pitched.ptr,   nullptr,
          from.pitched.pitch, from.pitched.ysize,
          to.position.x,      to.position.y,
          to.position.z,      0,
          type(copy.to),      to.pitched.ptr,
          to.pitched.ptr,     nullptr,
          to.pitched.pitch,   to.pitched.ysize,
          copy.extent.width,  copy.extent.height,
          copy.extent.depth};
}

void* symbol_address(const void* symbol, size_t offset, size_t bytes) {
  needs_host_symbol(hipErrorInvalidSymbol, "use the address and the size from hipModuleGetGlobal");
  Memory memory = find_memory(symbol);
  require(memory && memory->origin == Origin::variable && memory->begin == symbol, hipErrorInvalidSymbol);
  require(sum(offset, bytes) <= memory->size);
  return memory->begin + offset;
}

Fill::Fill(const hipMemsetParams& params, size_t depth, size_t slice_rows)
    : Operation(hipGraphNodeTypeMemset),
      params(params),
      extent{product(params.width, params.elementSize), params.height, depth} {
  require(params.elementSize == 1 || params.elementSize == 2 || params.elementSize == 4);
  size_t pitch = params.height == 1 && depth == 1 ? extent.width : params.pitch;
  require(is_empty(extent) || extent.width <= pitch);
  require((reinterpret_cast<size_t>(params.dst) | pitch) % params.elementSize == 0);
  to = Box({{params.dst, pitch, pitch, slice_rows}}, extent, true);
}

void Fill::check() const { to.require_access(hipMemAccessFlagsProtReadWrite); }

hipError_t Fill::run(const Stream&) {
  if (is_empty(extent)) return hipSuccess;
  for (size_t z = 0; z < extent.depth; ++z) {
    for (size_t y = 0; y < extent.height; ++y) {
      char* row = to.row(y, z);
      if (params.elementSize == 1) memset(row, params.value, params.width);
      if (params.elementSize == 2) std::fill_n(reinterpret_cast<uint16_t*>(row), params.width, params.value);
      if (params.elementSize == 4) std::fill_n(reinterpret_cast<uint32_t*>(row), params.width, params.value);
    }
  }
  return hipSuccess;
}

void run_and_wait(const Step& step, Stream& stream) {
  refuse_if_capturing(stream);
  auto held = share(stream);
  if (stream.pending().empty()) {
    step->check();
    Unlocked meanwhile;
    step->run(stream);
  } else {
    require(can_wait(), hipErrorNotSupported);
    step->issue(stream);
    wait({stream.end()});
  }
  report_failure(stream.device);
}

void copy_async(const std::shared_ptr<Copy>& copy, Stream& stream) {
  if (stream.capture) return stream.submit(copy);
  if (is_empty(copy->extent)) return;
  if (copy->to.is_pageable() || (copy->from.is_pageable() && stream.pending().empty()))
    return run_and_wait(copy, stream);
  auto held = share(stream);
  if (copy->from.is_pageable()) stage_source(*copy);
  stream.submit(copy);
}

}  // namespace cpu
