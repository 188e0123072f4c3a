// Each returns the value that was there before.
#pragma once

namespace __hip {

template <class T, class Update>
T update(T* address, Update next) {
  T old, wanted;
  __atomic_load(address, &old, __ATOMIC_RELAXED);
  do wanted = next(old);
  while (!__atomic_compare_exchange(address, &old, &wanted, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
  return old;
}

template <class T>
T fetch_add(T* address, T value) {
  if constexpr (is_integer<T>) {
    return __atomic_fetch_add(address, value, __ATOMIC_SEQ_CST);
  } else {
    return update(address, [&](T old) { return old + value; });
  }
}

}  // namespace __hip

#define __HIP_ATOMIC(name, result)                                                \
  template <class T> T name(T* address, __hip::Given<T> value) { return result; } \
  template <class T> T name##_system(T* address, __hip::Given<T> value) { return name(address, value); }
#define __HIP_ATOMIC_UPDATE(name, next) \
  __HIP_ATOMIC(name, __hip::update(address, [&]([[maybe_unused]] T old) { return next; }))

__HIP_ATOMIC(atomicAdd, __hip::fetch_add<T>(address, value))
__HIP_ATOMIC(atomicSub, __hip::fetch_add<T>(address, -value))
__HIP_ATOMIC(unsafeAtomicAdd, atomicAdd(address, value))
__HIP_ATOMIC(safeAtomicAdd, atomicAdd(address, value))
__HIP_ATOMIC(atomicAnd, __atomic_fetch_and(address, value, __ATOMIC_SEQ_CST))
__HIP_ATOMIC(atomicOr, __atomic_fetch_or(address, value, __ATOMIC_SEQ_CST))
__HIP_ATOMIC(atomicXor, __atomic_fetch_xor(address, value, __ATOMIC_SEQ_CST))
__HIP_ATOMIC_UPDATE(atomicExch, value)
__HIP_ATOMIC_UPDATE(atomicMin, min(old, value))
__HIP_ATOMIC_UPDATE(atomicMax, max(old, value))
__HIP_ATOMIC(unsafeAtomicMin, atomicMin(address, value))
__HIP_ATOMIC(unsafeAtomicMax, atomicMax(address, value))
__HIP_ATOMIC_UPDATE(atomicInc, old >= value ? 0 : old + 1)
__HIP_ATOMIC_UPDATE(atomicDec, old == 0 || old > value ? value : old - 1)

#undef __HIP_ATOMIC_UPDATE
#undef __HIP_ATOMIC

template <class T>
T atomicCAS(T* address, __hip::Given<T> expected, __hip::Given<T> value) {
  __atomic_compare_exchange(address, &expected, &value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  return expected;
}

template <class T>
T atomicCAS_system(T* address, __hip::Given<T> expected, __hip::Given<T> value) {
  return atomicCAS(address, expected, value);
}
