// The parts of the C library that kernels have.
#pragma once

extern "C" {
void* malloc(size_t) noexcept;
void free(void*) noexcept;
void* memcpy(void*, const void*, size_t) noexcept;
void* memset(void*, int, size_t) noexcept;
}

namespace __hip {

int format_to_file(int file, const char* format, __builtin_va_list) __asm__("vdprintf");
int print_to_file(int file, const char* format, ...) __asm__("dprintf");
int read_clock(int clock, long (*seconds_and_nanoseconds)[2]) __asm__("clock_gettime");

[[noreturn]] inline void trap(Trap why) {
  block->trap(block, why);
  __builtin_unreachable();
}

__HIP_NOT_ON_ROCM("assert is not built in") inline void lacks_assert() {}

}  // namespace __hip

// Unbuffered, so the text is out when the kernel ends, and a fault in it leaves no lock of stdio held.
__HIP_C int printf(const char* format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  int count = __hip::format_to_file(1, format, arguments);
  __builtin_va_end(arguments);
  return count;
}

__HIP_C __attribute__((noreturn)) void abort() noexcept { __hip::trap(__hip::Trap::aborted); }

__HIP_C __attribute__((noreturn)) void __assert_fail(const char* test, const char* file, unsigned line,
                                                     const char* function) noexcept {
  __hip::print_to_file(2, "%s:%u: %s: block (%u, %u, %u), thread (%u, %u, %u): assertion `%s' failed\n", file, line,
                       function, blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z, test);
  __hip::trap(__hip::Trap::assertion);
}

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __func__))
#endif

inline long long clock64() {
  constexpr int kMonotonic = 1;
  long now[2];
  __hip::read_clock(kMonotonic, &now);
  return now[0] * 1000000000 + now[1];
}

__HIP_C clock_t clock() noexcept { return clock64(); }
inline long long wall_clock64() { return clock64(); }

inline unsigned __smid() { return __hip::block->unit; }

template <class T> T __ldg(const T* address) { return *address; }
template <class T> T __ldca(const T* address) { return *address; }
template <class T> T __ldcg(const T* address) { return *address; }
template <class T> T __ldcs(const T* address) { return *address; }
