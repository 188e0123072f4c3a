// The checking mode. With -fsanitize=kernel-address the compiler calls these before each load and store, and needs no
// library of its own. The runtime knows what is allocated, so they ask it.
#pragma once

#define __HIP_HOOK extern "C" __attribute__((weak, no_sanitize("kernel-address")))

extern "C" {
__attribute__((weak, used)) char __hip_cpu_checked;
}

// No block is running while a module's constructors are.
#define __HIP_CHECK(name, parameters, bytes, writes)                             \
  __HIP_HOOK void name parameters {                                              \
    if (__hip::block) __hip::block->check(__hip::block, address, bytes, writes); \
  }
#define __HIP_CHECKS(bytes)                                                \
  __HIP_CHECK(__asan_load##bytes##_noabort, (void* address), bytes, false) \
  __HIP_CHECK(__asan_store##bytes##_noabort, (void* address), bytes, true)

__HIP_CHECKS(1)
__HIP_CHECKS(2)
__HIP_CHECKS(4)
__HIP_CHECKS(8)
__HIP_CHECKS(16)
__HIP_CHECK(__asan_loadN_noabort, (void* address, long bytes), bytes, false)
__HIP_CHECK(__asan_storeN_noabort, (void* address, long bytes), bytes, true)
__HIP_HOOK void __asan_handle_no_return() {}
__HIP_HOOK void __asan_before_dynamic_init(const void*) {}
__HIP_HOOK void __asan_after_dynamic_init() {}

// From -fsanitize=bounds, which sees the arrays on a thread's stack and those within structs.
__HIP_HOOK void __ubsan_handle_out_of_bounds(void*, void*) { __hip::trap(__hip::Trap::bad_index); }

// The sanitizer leaves these to a library that it expects to replace the C library's.
namespace __hip {
void c_library_move(const void* from, void* to, size_t bytes) __asm__("bcopy");
void* c_library_set(void* to, int value, size_t bytes, size_t room) __asm__("__memset_chk");

// They are volatile, or else the compiler would turn these calls back into calls of the functions below.
inline auto* volatile move_bytes = c_library_move;
inline auto* volatile set_bytes = c_library_set;
}  // namespace __hip

__HIP_HOOK void* memcpy(void* to, const void* from, size_t bytes) noexcept {
  if (bytes) __asan_loadN_noabort(const_cast<void*>(from), bytes), __asan_storeN_noabort(to, bytes);
  __hip::move_bytes(from, to, bytes);
  return to;
}

__HIP_HOOK void* memset(void* to, int value, size_t bytes) noexcept {
  if (bytes) __asan_storeN_noabort(to, bytes);
  return __hip::set_bytes(to, value, bytes, bytes);
}

#undef __HIP_CHECKS
#undef __HIP_CHECK
#undef __HIP_HOOK
