"""Two ways to learn about a device: all its properties at once, and one attribute at a time."""

from hip import check, hip

Attribute = hip.hipDeviceAttribute_t

for device in range(check(hip.hipGetDeviceCount())):
    properties = check(hip.hipGetDeviceProperties(device))
    memory = properties.totalGlobalMem / 2**30
    print(f"Device {device}: {properties.name.decode()} ({properties.gcnArchName.decode()}), {memory:.1f} GiB")
    for attribute, same_property in [
        (Attribute.hipDeviceAttributeMultiprocessorCount, properties.multiProcessorCount),
        (Attribute.hipDeviceAttributeWarpSize, properties.warpSize),
        (Attribute.hipDeviceAttributeMaxThreadsPerBlock, properties.maxThreadsPerBlock),
        (Attribute.hipDeviceAttributeMaxGridDimX, properties.maxGridSize[0]),
        (Attribute.hipDeviceAttributeMaxSharedMemoryPerBlock, properties.sharedMemPerBlock),
    ]:
        value = check(hip.hipDeviceGetAttribute(attribute, device))
        assert value == same_property
        print(f"  {attribute.name.removeprefix('hipDeviceAttribute'):24}{value}")
