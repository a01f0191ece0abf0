// A hash embedding, one thread a record. The sums are in shared memory, because their indices come from the data. Each
// thread has a bank to itself there, so it needs no atomics and adds in the order of the tokens.
#include "call.h"

#include <cstdint>

namespace tile_cuda {

constexpr int embedThreads = 128;
constexpr int embedDim = 64;

// Element e of the thread's vector is sums[32 * e].
__device__ __forceinline__ void addToken(float* sums, uint32_t token, uint32_t position, float scale) {
  if (token == 0) return;
  uint32_t h = token ^ position;
  h = (h >> 16 ^ h) * 0x45d9f3b;
  h = (h >> 16 ^ h) * 0x45d9f3b;
  h = h >> 16 ^ h;
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    const uint32_t element = (7 * position + (h >> 4 * k & 15)) % embedDim;
    sums[32 * element] += float(h >> 8 * k & 0x7fffff) * scale;
  }
}

// `inFours` says that every record is made of aligned int4.
__global__ void __launch_bounds__(embedThreads)
    embedTokens(const int* __restrict__ tokens, float* __restrict__ vectors, int maxTokens, int count, bool inFours) {
  __shared__ float tiles[embedThreads / 32][32 * (embedDim + 1)];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int first = blockIdx.x * embedThreads + warp * 32;
  float* tile = tiles[warp];

#pragma unroll
  for (int e = 0; e < embedDim; ++e) tile[32 * e + lane] = 0;
  if (first + lane < count) {
    const int* record = tokens + size_t(first + lane) * maxTokens;
    const float scale = 0x1p-23f / maxTokens;
    if (inFours) {
#pragma unroll 4
      for (int p = 0; p < maxTokens; p += 4) {
        const int4 four = *reinterpret_cast<const int4*>(record + p);
        addToken(tile + lane, four.x, p, scale);
        addToken(tile + lane, four.y, p + 1, scale);
        addToken(tile + lane, four.z, p + 2, scale);
        addToken(tile + lane, four.w, p + 3, scale);
      }
    } else {
      for (int p = 0; p < maxTokens; ++p) addToken(tile + lane, record[p], p, scale);
    }
  }

  // Turn the tile round, into padded rows, so that the warp can store whole lines.
  float sums[embedDim];
#pragma unroll
  for (int e = 0; e < embedDim; ++e) sums[e] = tile[32 * e + lane];
  __syncwarp();
#pragma unroll
  for (int e = 0; e < embedDim; ++e) tile[lane * (embedDim + 1) + e] = sums[e];
  __syncwarp();
  float* out = vectors + size_t(first) * embedDim + lane;
#pragma unroll
  for (int row = 0; row < 32; ++row) {
    const float low = tile[row * (embedDim + 1) + lane], high = tile[row * (embedDim + 1) + 32 + lane];
    if (row < count - first) {
      out[row * embedDim] = low;
      out[row * embedDim + 32] = high;
    }
  }
}

} // namespace tile_cuda

cudaError_t tile_batch_embed(const int* token_ids, float* vectors, int max_tokens, int count, cudaStream_t stream) {
  using namespace tile_cuda;
  static_assert(embedDim == TILE_EMBED_DIM);
  Call call("tile_batch_embed", stream);
  call.requireRange("max_tokens", max_tokens);
  call.requireRange("count", count);
  if (call.failed() || count == 0) return call.status();
  if (max_tokens > 0) call.requirePointer("token_ids", token_ids);
  call.requirePointer("vectors", vectors);

  call.launch(embedTokens, divideUp(count, embedThreads), embedThreads, 0, token_ids, vectors, max_tokens, count,
              max_tokens % 4 == 0 && isAligned(token_ids, 16));
  return call.status();
}
