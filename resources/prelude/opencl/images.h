// Images are declared so that a kernel that uses one is refused for that reason.
#pragma once

#define __TS_IMAGE(Result, name)                                                                                       \
  template <class... A>                                                                                                \
  __TS_REFUSE("cuTile does not support images", "Pass the pixels as a buffer, and index it.") Result name(A...);
__TS_IMAGE(float4, read_imagef) __TS_IMAGE(int4, read_imagei) __TS_IMAGE(uint4, read_imageui) __TS_IMAGE(half4, read_imageh)
__TS_IMAGE(void, write_imagef) __TS_IMAGE(void, write_imagei) __TS_IMAGE(void, write_imageui) __TS_IMAGE(void, write_imageh)
__TS_IMAGE(int, get_image_width) __TS_IMAGE(int, get_image_height) __TS_IMAGE(int, get_image_depth)
__TS_IMAGE(int2, get_image_dim) __TS_IMAGE(size_t, get_image_array_size)

#define CLK_NORMALIZED_COORDS_FALSE 0
#define CLK_NORMALIZED_COORDS_TRUE 1
#define CLK_ADDRESS_NONE 0
#define CLK_ADDRESS_CLAMP_TO_EDGE 2
#define CLK_ADDRESS_CLAMP 4
#define CLK_ADDRESS_REPEAT 6
#define CLK_ADDRESS_MIRRORED_REPEAT 8
#define CLK_FILTER_NEAREST 0x10
#define CLK_FILTER_LINEAR 0x20
