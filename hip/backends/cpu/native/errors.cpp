#include "call.h"
#include "names.h"

using namespace cpu;

const char* hipGetErrorName(hipError_t error) { return name_of(name_of(error) ? error : hipErrorUnknown); }
const char* hipGetErrorString(hipError_t error) { return meaning_of(name_of(error) ? error : hipErrorUnknown); }
hipError_t hipDrvGetErrorName(hipError_t error, const char** text) {
  return api([&] { at(text) = &at(name_of(error)); });
}
hipError_t hipDrvGetErrorString(hipError_t error, const char** text) {
  return api([&] { at(text) = &at(meaning_of(error)); });
}
