// The few type traits that the built-in headers need.
#pragma once

// Marks what works here and not on ROCm. Only the compilation that looks for such things reports a use.
#ifdef __HIP_AS_ON_ROCM__
#define __HIP_NOT_ON_ROCM(reason) __attribute__((deprecated("not on ROCm: " reason)))
#else
#define __HIP_NOT_ON_ROCM(reason)
#endif

namespace __hip {

template <bool, class T> struct Enable {};
template <class T> struct Enable<true, T> {
  using type = T;
};
template <bool Condition, class T> using If = typename Enable<Condition, T>::type;

// A parameter of this type is converted, and takes no part in deduction.
template <class T> using Given = If<sizeof(T*) != 0, T>;

template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;
template <class T, class... Others> constexpr bool one_of = (same<T, Others> || ...);

template <class T> constexpr bool is_float = one_of<T, float, double, long double>;
template <class T> constexpr bool is_signed = one_of<T, char, signed char, short, int, long, long long>;
template <class T> constexpr bool is_unsigned =
    one_of<T, bool, uchar, ushort, uint, ulong, unsigned long long, char16_t, char32_t>;
template <class T> constexpr bool is_integer = is_signed<T> || is_unsigned<T>;
template <class T> constexpr bool is_number = is_float<T> || is_integer<T>;

template <class To, class From>
inline To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

}  // namespace __hip
