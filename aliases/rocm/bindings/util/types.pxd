from hip._runtime.core cimport (
    CStr,
    DeviceArray,
    Handle,
    ImmortalCStr,
    ListOfBytes,
    ListOfInt,
    ListOfPointer,
    ListOfUnsigned,
    ListOfUnsignedLong,
    NDBuffer,
    Pointer,
    Struct,
)
