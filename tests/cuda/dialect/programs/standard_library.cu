// The small headers of libcu++.
#include <cuda/std/array>
#include <cuda/std/cassert>
#include <cuda/std/cfloat>
#include <cuda/std/climits>
#include <cuda/std/cmath>
#include <cuda/std/cstddef>
#include <cuda/std/cstdint>
#include <cuda/std/limits>
#include <cuda/std/type_traits>
#include <cuda/std/utility>
#include <cuda_bf16.h>
namespace lib = cuda::std;
template <class T> using limits = lib::numeric_limits<T>;

enum class Colour : short { red };
enum Plain { plain };
struct Base { int field; };
struct Derived : Base { __device__ explicit Derived(int) {} };
struct Pinned { Pinned(const Pinned &) = delete; };
struct Doubler { __device__ long operator()(int x) const { return 2 * x; } };

static_assert(sizeof(lib::int8_t) == 1 && sizeof(lib::uint16_t) == 2 && sizeof(lib::int_least32_t) == 4 && sizeof(uint64_t) == 8);
static_assert(lib::is_same_v<lib::int64_t, long long> && lib::is_same_v<lib::size_t, decltype(sizeof 0)> && sizeof(lib::uintptr_t) == 8);
static_assert(INT32_MAX == INT_MAX && UINT64_MAX == ULLONG_MAX && INT8_MIN == SCHAR_MIN && CHAR_BIT == 8 && UINT64_C(1) << 63 > 0);
static_assert(limits<int>::min() == -2147483647 - 1 && limits<unsigned char>::max() == 255 && limits<long>::digits == 63);
static_assert(limits<const float>::max() == 0x1.fffffep127f && limits<double>::lowest() == -0x1.fffffffffffffp1023 && limits<float>::epsilon() == 0x1p-23f);
static_assert(limits<float>::max_digits10 == 9 && limits<double>::min_exponent == -1021 && limits<short>::digits10 == 4);
static_assert(limits<bool>::max() && !limits<Base>::is_specialized && limits<float>::has_infinity && !limits<int>::has_quiet_NaN);
static_assert(limits<__half>::digits == 11 && limits<__nv_bfloat16>::max_exponent == 128);
static_assert(lib::is_integral_v<const char> && !lib::is_integral_v<Plain> && lib::is_floating_point<volatile double>::value);
static_assert(lib::is_signed_v<float> && lib::is_unsigned_v<bool> && !lib::is_signed_v<int *> && lib::is_scalar_v<Colour>);
static_assert(lib::is_same_v<lib::decay_t<const int (&)[3]>, const int *> && lib::is_same_v<lib::decay_t<int()>, int (*)()>);
static_assert(lib::is_same_v<lib::make_unsigned_t<const long>, const unsigned long> && lib::is_same_v<lib::make_signed_t<char>, signed char>);
static_assert(lib::is_same_v<lib::common_type_t<char, float, long>, float> && lib::is_same_v<lib::underlying_type_t<Colour>, short>);
static_assert(lib::is_same_v<lib::conditional_t<false, int, lib::remove_cvref_t<const Base &>>, Base> && lib::is_void_v<lib::void_t<int>>);
static_assert(lib::is_base_of_v<Base, Derived> && lib::is_convertible_v<Derived *, Base *> && !lib::is_convertible_v<int, Derived>);
static_assert(lib::is_constructible_v<Derived, int> && !lib::is_copy_constructible_v<Pinned> && lib::is_trivially_copyable_v<float4>);
static_assert(lib::extent_v<int[2][5], 1> == 5 && lib::rank_v<int[2][5]> == 2 && lib::is_pointer_v<int *const> && lib::is_function_v<int()>);
static_assert(lib::conjunction_v<lib::true_type, lib::negation<lib::false_type>> && !lib::disjunction_v<> && lib::alignment_of_v<float4> == 16);
static_assert(lib::is_same_v<lib::invoke_result_t<Doubler, char>, long> && !lib::is_invocable_v<Doubler, Base>);
static_assert(lib::tuple_size<lib::array<int, 3>>::value == 3 && lib::array<int, 0>().empty() && sizeof(lib::array<char, 3>) == 3);

template <class T, lib::enable_if_t<lib::is_arithmetic_v<T>, int> = 0> __device__ int kind(T) { return 1; }
__device__ int kind(...) { return 2; }
template <lib::size_t... I> __device__ int digits(lib::index_sequence<I...>) {
    int number = 0;
    return ((number = 10 * number + I), ...);
}

extern "C" __global__ void k(int *out) {
    if (threadIdx.x) return;
    lib::array<int, 3> a = {1, 2, 3}, b;
    b.fill(7);
    a.swap(b);
    int total = 0;
    for (int each : b) total += each;
    auto [first, second, third] = b;
    *out++ = total + a.back() + lib::get<1>(b) + third + (a != b) + (b < a) + lib::array{first, second}.size();
    auto pair = lib::make_pair(4, 2.5);
    auto [whole, fraction] = pair;
    lib::swap(whole, total);
    *out++ = whole + lib::exchange(pair.first, 1) + 2 * fraction + (pair < lib::pair<int, double>(1, 3));
    *out++ = digits(lib::make_index_sequence<4>()) + 1000 * kind(1.f) + 10000 * kind(Base());
    *out++ = lib::isinf(limits<float>::infinity()) + lib::isnan(limits<double>::quiet_NaN()) + lib::sqrt(9.f) + lib::abs(-4);
    *out++ = __half2float(limits<__half>::max());
}
