// BLAKE2b-512 (RFC 7693), one thread a record. The integer pipe is the limit: 22 operations for each of the 96 mixes of
// a block, against 192 bytes of traffic.
#include "call.h"

#include <cstdint>

namespace tile_cuda {

constexpr int hashThreads = 128;
constexpr int blockBytes = 128;
constexpr int digestBytes = 64;

__device__ __forceinline__ uint64_t join(uint32_t low, uint32_t high) { return uint64_t(high) << 32 | low; }

// Two funnel shifts, and none for 32 bits.
template <int bits>
__device__ __forceinline__ uint64_t rotateRight(uint64_t x) {
  const uint32_t low = bits < 32 ? x : x >> 32, high = bits < 32 ? x >> 32 : x;
  if (bits == 32) return join(low, high);
  return join(__funnelshift_r(low, high, bits % 32), __funnelshift_r(high, low, bits % 32));
}

__device__ __forceinline__ void mix(uint64_t& a, uint64_t& b, uint64_t& c, uint64_t& d, uint64_t x, uint64_t y) {
  a += b + x;
  d = rotateRight<32>(d ^ a);
  c += d;
  b = rotateRight<24>(b ^ c);
  a += b + y;
  d = rotateRight<16>(d ^ a);
  c += d;
  b = rotateRight<63>(b ^ c);
}

// The hexadecimal digits of `order`, from the left, are the round's permutation of the message words.
template <uint64_t order>
__device__ __forceinline__ void mixRound(uint64_t (&v)[16], const uint64_t (&m)[16]) {
  mix(v[0], v[4], v[8], v[12], m[order >> 60], m[order >> 56 & 15]);
  mix(v[1], v[5], v[9], v[13], m[order >> 52 & 15], m[order >> 48 & 15]);
  mix(v[2], v[6], v[10], v[14], m[order >> 44 & 15], m[order >> 40 & 15]);
  mix(v[3], v[7], v[11], v[15], m[order >> 36 & 15], m[order >> 32 & 15]);
  mix(v[0], v[5], v[10], v[15], m[order >> 28 & 15], m[order >> 24 & 15]);
  mix(v[1], v[6], v[11], v[12], m[order >> 20 & 15], m[order >> 16 & 15]);
  mix(v[2], v[7], v[8], v[13], m[order >> 12 & 15], m[order >> 8 & 15]);
  mix(v[3], v[4], v[9], v[14], m[order >> 4 & 15], m[order & 15]);
}

__device__ __forceinline__ void setInitialWords(uint64_t* words) {
  words[0] = 0x6a09e667f3bcc908, words[1] = 0xbb67ae8584caa73b, words[2] = 0x3c6ef372fe94f82b;
  words[3] = 0xa54ff53a5f1d36f1, words[4] = 0x510e527fade682d1, words[5] = 0x9b05688c2b3e6c1f;
  words[6] = 0x1f83d9abfb41bd6b, words[7] = 0x5be0cd19137e2179;
}

__device__ __forceinline__ void compress(uint64_t (&h)[8], const uint64_t (&m)[16], uint64_t bytesSoFar, bool isLast) {
  uint64_t v[16];
#pragma unroll
  for (int i = 0; i < 8; ++i) v[i] = h[i];
  setInitialWords(v + 8);
  v[12] ^= bytesSoFar;
  if (isLast) v[14] = ~v[14];
  mixRound<0x0123456789abcdef>(v, m);
  mixRound<0xea489fd61c02b753>(v, m);
  mixRound<0xb8c052fdae367194>(v, m);
  mixRound<0x7931dcbe265a40f8>(v, m);
  mixRound<0x905724afe1bc683d>(v, m);
  mixRound<0x2c6a0b834d75fe19>(v, m);
  mixRound<0xc51fed4a0763928b>(v, m);
  mixRound<0xdb7ec13950f4862a>(v, m);
  mixRound<0x6fe9b308c2d714a5>(v, m);
  mixRound<0xa2847615fb9e3cd0>(v, m);
  mixRound<0x0123456789abcdef>(v, m);
  mixRound<0xea489fd61c02b753>(v, m);
#pragma unroll
  for (int i = 0; i < 8; ++i) h[i] ^= v[i] ^ v[i + 8];
}

// The word at `offset` in a block that has `length` bytes, and zeros after them.
__device__ __forceinline__ uint32_t loadWord(const unsigned char* block, int offset, int length, int alignment) {
  if (alignment >= 4) return offset < length ? *reinterpret_cast<const uint32_t*>(block + offset) : 0;
  uint32_t word = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i)
    if (offset + i < length) word |= uint32_t(block[offset + i]) << 8 * i;
  return word;
}

__device__ __forceinline__ void loadBlock(uint64_t (&m)[16], const unsigned char* block, int length, int alignment) {
  if (alignment == 16) {
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const uint4 four = 16 * i < length ? reinterpret_cast<const uint4*>(block)[i] : make_uint4(0, 0, 0, 0);
      m[2 * i] = join(four.x, four.y);
      m[2 * i + 1] = join(four.z, four.w);
    }
  } else {
#pragma unroll
    for (int i = 0; i < 16; ++i)
      m[i] = join(loadWord(block, 8 * i, length, alignment), loadWord(block, 8 * i + 4, length, alignment));
  }
}

// `alignment` is 16, 4 or 1, and divides both `stride` and the address of `states`.
__global__ void __launch_bounds__(hashThreads)
    blake2bRecords(const unsigned char* __restrict__ states, unsigned char* __restrict__ hashes, size_t stride,
                   int count, int alignment, bool hashesAreAligned) {
  const size_t record = size_t(blockIdx.x) * hashThreads + threadIdx.x;
  if (record >= size_t(count)) return;

  uint64_t h[8];
  setInitialWords(h);
  h[0] ^= 0x01010000 | digestBytes; // Sequential and unkeyed.
  size_t done = 0;
  do {
    const int length = stride - done < blockBytes ? int(stride - done) : blockBytes;
    uint64_t m[16];
    loadBlock(m, states + record * stride + done, length, alignment);
    done += length;
    compress(h, m, done, done == stride);
  } while (done < stride);

  unsigned char* digest = hashes + record * digestBytes;
  if (hashesAreAligned) {
#pragma unroll
    for (int i = 0; i < 4; ++i)
      reinterpret_cast<uint4*>(digest)[i] = make_uint4(h[2 * i], h[2 * i] >> 32, h[2 * i + 1], h[2 * i + 1] >> 32);
  } else {
#pragma unroll
    for (int i = 0; i < digestBytes; ++i) digest[i] = h[i / 8] >> 8 * (i % 8);
  }
}

} // namespace tile_cuda

cudaError_t tile_batch_hash(const void* states, void* hashes, size_t state_stride, int count, cudaStream_t stream) {
  using namespace tile_cuda;
  static_assert(digestBytes == TILE_HASH_LEN);
  Call call("tile_batch_hash", stream);
  call.requireRange("count", count);
  if (call.failed() || count == 0) return call.status();
  call.require(state_stride <= (size_t{1} << 48) / count, "state_stride times count must be at most 2^48");
  if (state_stride > 0) call.requirePointer("states", states, 1);
  call.requirePointer("hashes", hashes, 1);

  int alignment = 16;
  while (state_stride % alignment != 0 || !isAligned(states, alignment)) alignment /= 4;
  call.launch(blake2bRecords, divideUp(count, hashThreads), hashThreads, 0, static_cast<const unsigned char*>(states),
              static_cast<unsigned char*>(hashes), state_stride, count, alignment, isAligned(hashes, 16));
  return call.status();
}
