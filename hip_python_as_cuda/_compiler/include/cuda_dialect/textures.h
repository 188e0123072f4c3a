// HIP's texture and surface functions, for CUDA's vector types. The CPU back end has none.
#pragma once

#ifndef __HIP_CPU_BACKEND__
namespace __cuda {

template <class T> __CUDA_INLINE T for_hip(T value) { return value; }
#define __CUDA_TEXEL(V) \
    __CUDA_INLINE __native_##V for_hip(V value) { return bit_cast<__native_##V>(value); }
#define __CUDA_TEXELS(name) \
    __CUDA_TEXEL(name##1)   \
    __CUDA_TEXEL(name##2)   \
    __CUDA_TEXEL(name##4)
__CUDA_TEXELS(char)
__CUDA_TEXELS(uchar)
__CUDA_TEXELS(short)
__CUDA_TEXELS(ushort)
__CUDA_TEXELS(int)
__CUDA_TEXELS(uint)
__CUDA_TEXELS(float)
#undef __CUDA_TEXELS
#undef __CUDA_TEXEL

template <class T> using Texel = decltype(for_hip(T()));

}  // namespace __cuda

#define __CUDA_TEXTURE(name)                                                                               \
    template <class T, class... Where> __CUDA_INLINE T name(cudaTextureObject_t texture, Where... where) { \
        return __cuda::bit_cast<T>(__native_##name<__cuda::Texel<T>>(texture, __cuda::for_hip(where)...)); \
    }                                                                                                      \
    template <class T, class... Where>                                                                     \
    __CUDA_INLINE void name(T *texel, cudaTextureObject_t texture, Where... where) {                       \
        *texel = name<T>(texture, where...);                                                               \
    }
#define __CUDA_TEXTURES(name) \
    __CUDA_TEXTURE(name)      \
    __CUDA_TEXTURE(name##Lod) \
    __CUDA_TEXTURE(name##Grad)
__CUDA_TEXTURE(tex1Dfetch)
__CUDA_TEXTURE(tex2Dgather)
__CUDA_TEXTURES(tex1D)
__CUDA_TEXTURES(tex2D)
__CUDA_TEXTURES(tex3D)
__CUDA_TEXTURES(texCubemap)
__CUDA_TEXTURES(tex1DLayered)
__CUDA_TEXTURES(tex2DLayered)
__CUDA_TEXTURES(texCubemapLayered)

#define __CUDA_SURFACE(name)                                                                                     \
    template <class T, class... Where> __CUDA_INLINE T name##read(cudaSurfaceObject_t surface, Where... where) { \
        __cuda::Texel<T> texel;                                                                                  \
        __native_##name##read(&texel, surface, where...);                                                        \
        return __cuda::bit_cast<T>(texel);                                                                       \
    }                                                                                                            \
    template <class T, class... Where>                                                                           \
    __CUDA_INLINE void name##read(T *texel, cudaSurfaceObject_t surface, Where... where) {                       \
        *texel = name##read<T>(surface, where...);                                                               \
    }                                                                                                            \
    template <class T, class... Where>                                                                           \
    __CUDA_INLINE void name##write(T texel, cudaSurfaceObject_t surface, Where... where) {                       \
        __native_##name##write(__cuda::for_hip(texel), surface, where...);                                       \
    }
__CUDA_SURFACE(surf1D)
__CUDA_SURFACE(surf2D)
__CUDA_SURFACE(surf3D)
__CUDA_SURFACE(surfCubemap)
__CUDA_SURFACE(surf1DLayered)
__CUDA_SURFACE(surf2DLayered)
__CUDA_SURFACE(surfCubemapLayered)

#undef __CUDA_SURFACE
#undef __CUDA_TEXTURES
#undef __CUDA_TEXTURE
#endif
