// CUDA's vector types have no operators, so the program's own are the ones that run.
template <class Z> __device__ Z operator*(Z p, Z q) { return Z{p.x * q.x - p.y * q.y, p.x * q.y + p.y * q.x}; }
__device__ float2 operator/(float2 p, float2 q) { return make_float2(p.x / q.y, p.y / q.x); }
__device__ void operator+=(float3 &p, float3 q) { p.x += q.z, p.y += q.y, p.z += q.x; }
__device__ int4 operator-(const int4 &v) { return {v.w, v.z, v.y, v.x}; }
__device__ bool operator==(const uchar2 &p, const uchar2 &q) { return p.x == q.x; }
template <class S> __device__ double2 operator+(double2 p, S s) { return {p.x + s, p.y}; }

template <class T> __device__ auto has_remainder(T v, int) -> decltype(v % v, 1) { return 1; }
template <class T> __device__ int has_remainder(T, long) { return 0; }

extern "C" __global__ void k(int *out) {
    if (threadIdx.x) return;
    float2 z = {1, 2};
    z = z * z;
    *out++ = z.x, *out++ = z.y;
    *out++ = (make_float2(8, 9) / make_float2(3, 2)).x;
    float3 place = {1, 2, 3};
    place += make_float3(10, 20, 30);
    *out++ = place.x;
    *out++ = (-make_int4(1, 2, 3, 4)).x;
    *out++ = make_uchar2(1, 2) == make_uchar2(1, 3);
    *out++ = (make_double2(1, 1) + 5).y;
    *out++ = has_remainder(make_int2(1, 1), 0);
}
