// A texture over linear memory is an array. Every other use of textures and surfaces is refused.
#pragma once

struct __attribute__((annotate("texture"))) __ts_texture;
typedef const __ts_texture* cudaTextureObject_t;
typedef cudaTextureObject_t CUtexObject;
typedef unsigned long long cudaSurfaceObject_t, CUsurfObject;

template <class T> __TS_INLINE T tex1Dfetch(cudaTextureObject_t texture, int x) { return ((const T*)texture)[x]; }
template <class T> __TS_INLINE void tex1Dfetch(T* to, cudaTextureObject_t texture, int x) { *to = tex1Dfetch<T>(texture, x); }

enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
#define cudaTextureType1D 1
#define cudaTextureType2D 2
#define cudaTextureType3D 3
struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };
struct cudaPitchedPtr { void* ptr; size_t pitch, xsize, ysize; };

#define __TS_NO_TEXTURES __TS_REFUSE("cuTile does not support textures", "Pass the data as a pointer, and index it.")
#define __TS_TEXTURE(name)                                                                                             \
  template <class T, class... Position> __TS_NO_TEXTURES T name(cudaTextureObject_t, Position...);                     \
  template <class T, class... Position> __TS_NO_TEXTURES void name(T*, cudaTextureObject_t, Position...);
#define __TS_TEXTURES(name) __TS_TEXTURE(name) __TS_TEXTURE(name##Lod) __TS_TEXTURE(name##Grad)
__TS_TEXTURES(tex1D)
__TS_TEXTURES(tex2D)
__TS_TEXTURES(tex3D)
__TS_TEXTURES(tex1DLayered)
__TS_TEXTURES(tex2DLayered)
__TS_TEXTURES(texCubemap)
__TS_TEXTURES(texCubemapLayered)
__TS_TEXTURE(tex2Dgather)

#define __TS_NO_SURFACES __TS_REFUSE("cuTile does not support surfaces", "Pass the data as a pointer, and index it.")
#define __TS_SURFACE(name)                                                                                             \
  template <class T, class... Position> __TS_NO_SURFACES T name##read(cudaSurfaceObject_t, Position...);               \
  template <class T, class... Position> __TS_NO_SURFACES void name##read(T*, cudaSurfaceObject_t, Position...);        \
  template <class T, class... Position> __TS_NO_SURFACES void name##write(T, cudaSurfaceObject_t, Position...);
__TS_SURFACE(surf1D)
__TS_SURFACE(surf2D)
__TS_SURFACE(surf3D)
__TS_SURFACE(surf1DLayered)
__TS_SURFACE(surf2DLayered)
__TS_SURFACE(surfCubemap)
