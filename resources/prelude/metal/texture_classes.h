// Textures and samplers are declared so that a kernel that uses one is refused for that reason.
#pragma once

enum class access { sample, read, write, read_write };
enum class coord { normalized, pixel };
enum class address { clamp_to_zero, clamp_to_edge, repeat, mirrored_repeat, clamp_to_border };
enum class filter { nearest, linear };
enum class mip_filter { none, nearest, linear };
typedef address s_address, t_address, r_address;
typedef filter min_filter, mag_filter;
struct level { level(float); };

#define __TS_TEXTURES "cuTile does not support textures", "Pass the pixels as a buffer, and index it."
#define __TS_REFUSE_ALL(...) __TS_REFUSE(__VA_ARGS__)
#define __TS_TEXTURE_METHOD(Result, name) template <class... A> __TS_REFUSE_ALL(__TS_TEXTURES) Result name(A...) const;
struct __attribute__((annotate("image"))) sampler { template <class... A> constexpr sampler(A...) {} };
template <class T> struct __attribute__((annotate("image"))) __ts_texture {
  typedef vec<T, 4> Pixel;
  __TS_TEXTURE_METHOD(Pixel, read) __TS_TEXTURE_METHOD(Pixel, sample) __TS_TEXTURE_METHOD(Pixel, gather)
  __TS_TEXTURE_METHOD(void, write) __TS_TEXTURE_METHOD(uint, get_width) __TS_TEXTURE_METHOD(uint, get_height)
  __TS_TEXTURE_METHOD(uint, get_depth) __TS_TEXTURE_METHOD(uint, get_array_size)
};
#define __TS_TEXTURE(name)                                                                                             \
  template <class T, access = access::sample> struct __attribute__((annotate("image"))) name : __ts_texture<T> {};
__TS_TEXTURE(texture1d) __TS_TEXTURE(texture1d_array) __TS_TEXTURE(texture2d) __TS_TEXTURE(texture2d_array)
__TS_TEXTURE(texture2d_ms) __TS_TEXTURE(texture3d) __TS_TEXTURE(texturecube) __TS_TEXTURE(texture_buffer)
__TS_TEXTURE(depth2d)
