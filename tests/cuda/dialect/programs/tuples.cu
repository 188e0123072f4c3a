// libcu++'s tuple. It is checked while it is compiled, so NVRTC can confirm it with no GPU.
#include <cuda/std/tuple>
namespace lib = cuda::std;

__host__ __device__ constexpr int unpacked() {
    const auto [whole, fraction] = lib::make_tuple(3, 0.5f);
    lib::tuple<long, char, int> three(whole, 'a', 1);
    lib::get<2>(three) += 1;
    const auto [first, second, third] = three;
    auto [key, value] = lib::tuple<int, int>(lib::make_pair(4, 5));
    return first + 10 * third + 200 * fraction + 1000 * key + 10000 * value + (second != 'a');
}
struct Difference { __host__ __device__ constexpr int operator()(int a, int b) const { return a - b; } };

static_assert(unpacked() == 54123 && lib::apply(Difference(), lib::tuple{7, 2}) == 5);
static_assert(lib::make_tuple(1, 2, 9) < lib::make_tuple(1, 3, 0) && lib::make_tuple(2, 0) >= lib::make_tuple(1, 5));
static_assert(lib::make_tuple(1, 2) == lib::tuple<int, int>{1L, 2} && lib::tuple_size_v<lib::tuple<>> == 0);
static_assert(lib::is_same_v<lib::tuple_element_t<1, const lib::tuple<int, float>>, const float>);
static_assert(lib::is_same_v<lib::result_of<Difference(int, char)>::type, int>);

extern "C" __global__ void k(int *out) {
    if (threadIdx.x) return;
    lib::tie(out[0], lib::ignore) = lib::make_tuple(unpacked(), 2);
}
