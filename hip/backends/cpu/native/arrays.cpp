// Arrays are packed rows of device memory. They can be copied to and from; kernels cannot sample them.
#include <algorithm>

#include "device.h"
#include "transfer.h"

using namespace cpu;

namespace {

struct Format {
  hipArray_Format format;
  hipChannelFormatKind kind;
  int bits;
};

constexpr Format kFormats[] = {
    {HIP_AD_FORMAT_UNSIGNED_INT8, hipChannelFormatKindUnsigned, 8},
    {HIP_AD_FORMAT_UNSIGNED_INT16, hipChannelFormatKindUnsigned, 16},
    {HIP_AD_FORMAT_UNSIGNED_INT32, hipChannelFormatKindUnsigned, 32},
    {HIP_AD_FORMAT_SIGNED_INT8, hipChannelFormatKindSigned, 8},
    {HIP_AD_FORMAT_SIGNED_INT16, hipChannelFormatKindSigned, 16},
    {HIP_AD_FORMAT_SIGNED_INT32, hipChannelFormatKindSigned, 32},
    {HIP_AD_FORMAT_HALF, hipChannelFormatKindFloat, 16},
    {HIP_AD_FORMAT_FLOAT, hipChannelFormatKindFloat, 32},
};

template <class Matches>
const Format& find_format(Matches matches) {
  const Format* found = std::find_if(std::begin(kFormats), std::end(kFormats), matches);
  require(found != std::end(kFormats));
  return *found;
}

struct Array : Object {
  static constexpr hipError_t unknown = hipErrorInvalidValue;

  explicit Array(const HIP_ARRAY3D_DESCRIPTOR& shape)
      : shape(shape), format(find_format([&](const Format& each) { return each.format == shape.Format; })) {
    require(shape.Width && shape.Flags < 2 * hipArrayTextureGather);
    require(shape.NumChannels == 1 || shape.NumChannels == 2 || shape.NumChannels == 4);
    require(shape.Height || !shape.Depth || (shape.Flags & hipArrayLayered));
    refuse_during_capture();
    require_on_rocm(false, hipErrorNotSupported,
                    "an MI300 has no arrays; ask for hipDeviceAttributeImageSupport first");
    device = current_device;
    size_t count = product(shape.Width, product(height(), std::max<size_t>(shape.Depth, 1)));
    memory = allocate(Origin::array, product(count, element()), device);
  }

  ~Array() override { release(memory); }
  size_t height() const { return std::max<size_t>(shape.Height, 1); }
  size_t element() const { return shape.NumChannels * format.bits / 8; }

  hipChannelFormatDesc channels() const {
    auto bits = [&](unsigned channel) { return channel < shape.NumChannels ? format.bits : 0; };
    return {bits(0), bits(1), bits(2), bits(3), format.kind};
  }

  HIP_ARRAY3D_DESCRIPTOR shape;
  const Format& format;
  Memory memory;
};

void create(hipArray_t* array, const HIP_ARRAY3D_DESCRIPTOR& shape) {
  require(array);
  *array = publish(std::make_shared<Array>(shape));
}

}  // namespace

size_t cpu::element_bytes(hipArray_const_t array) { return lookup<Array>(array).element(); }

Place cpu::in_array(hipArray_const_t handle, hipPos position) {
  const Array& array = lookup<Array>(handle);
  return {
      {array.memory->begin, array.shape.Width * array.element(), array.shape.Width, array.height()}, position, true};
}

hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

hipError_t hipArray3DCreate(hipArray_t* array, const HIP_ARRAY3D_DESCRIPTOR* shape) {
  return api([&] { create(array, at(shape)); });
}

hipError_t hipArrayCreate(hipArray_t* array, const HIP_ARRAY_DESCRIPTOR* shape) {
  return api([&] { create(array, {at(shape).Width, shape->Height, 0, shape->Format, shape->NumChannels, 0}); });
}

hipError_t hipMalloc3DArray(hipArray_t* array, const hipChannelFormatDesc* channels, hipExtent extent, unsigned flags) {
  return api([&] {
    const hipChannelFormatDesc& c = at(channels);
    const Format& format = find_format([&](const Format& each) { return each.kind == c.f && each.bits == c.x; });
    unsigned count = c.z ? 4 : c.y ? 2 : 1;
    require(c.y == (count > 1 ? c.x : 0) && c.z == (count > 2 ? c.x : 0) && c.w == c.z);
    create(array, {extent.width, extent.height, extent.depth, format.format, count, flags});
  });
}

hipError_t hipMallocArray(hipArray_t* array, const hipChannelFormatDesc* channels, size_t width, size_t height,
                          unsigned flags) {
  return hipMalloc3DArray(array, channels, {width, height, 0}, flags);
}

hipError_t hipArrayDestroy(hipArray_t array) {
  return api([&] { withdraw(lookup<Array>(array)); });
}
hipError_t hipFreeArray(hipArray_t array) { return hipArrayDestroy(array); }

hipError_t hipGetChannelDesc(hipChannelFormatDesc* channels, hipArray_const_t array) {
  return api([&] { at(channels) = lookup<Array>(array).channels(); });
}

hipError_t hipArrayGetInfo(hipChannelFormatDesc* channels, hipExtent* extent, unsigned* flags, hipArray_t handle) {
  return api([&] {
    const Array& array = lookup<Array>(handle);
    set_if_asked(channels, array.channels());
    set_if_asked(extent, hipExtent{array.shape.Width, array.shape.Height, array.shape.Depth});
    set_if_asked(flags, array.shape.Flags);
  });
}

hipError_t hipArray3DGetDescriptor(HIP_ARRAY3D_DESCRIPTOR* shape, hipArray_t array) {
  return api([&] { at(shape) = lookup<Array>(array).shape; });
}

hipError_t hipArrayGetDescriptor(HIP_ARRAY_DESCRIPTOR* shape, hipArray_t array) {
  return api([&] {
    const HIP_ARRAY3D_DESCRIPTOR& full = lookup<Array>(array).shape;
    at(shape) = {full.Width, full.Height, full.Format, full.NumChannels};
  });
}
