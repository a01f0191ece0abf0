// Device functions written in PTX. Compile with -rdc=true, and link libtile_cuda_ptx.a.
#pragma once

#include <stdint.h>

/// Applies BLAKE2b's G to a, b, c and d in `words`, with the message words x and y.
extern "C" __device__ void tile_ptx_blake2b_g(uint64_t words[4], uint64_t x, uint64_t y);
/// All 32 lanes call it with the same arguments, and each gets the dot product.
extern "C" __device__ float tile_ptx_warp_dot(const float* a, const float* b, int count);
/// All 32 lanes call it, and each gets its own share of the softmax over their `x`.
extern "C" __device__ float tile_ptx_warp_softmax(float x);
