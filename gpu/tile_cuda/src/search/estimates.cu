// Packed vectors are [tile][step][estimateTile][4] chunks of 8 halves, so one step of a tile is copied to shared memory
// as it lies. The four chunks of a vector are swizzled already, so that ldmatrix has no bank conflicts. Chunk c
// holds elements 4c to 4c + 3 of its step and those 16 further on, which is what a lane of multiplyFloats reads of a
// row.
#include "estimates.h"

#include <cuda_fp16.h>
#include <cuda_pipeline_primitives.h>

namespace tile_cuda {

constexpr int packThreads = 256;
constexpr int stepChunks = estimateStep / 8;
constexpr int tileChunks = estimateTile * stepChunks;
constexpr int warpSide = 64; // Of a warp's part of the score matrix.
constexpr int mmaThreads = 128;
constexpr int stages = 3;

__device__ __forceinline__ int chunkAt(int vector, int chunk) { return vector * stepChunks + (chunk ^ vector / 4 % 4); }

__device__ __forceinline__ float4 fourAt(const float* vector, int k, int dim, bool inFours) {
  if (inFours) return k < dim ? *reinterpret_cast<const float4*>(vector + k) : make_float4(0, 0, 0, 0);
  const auto at = [&](int i) { return i < dim ? vector[i] : 0.0f; };
  return make_float4(at(k), at(k + 1), at(k + 2), at(k + 3));
}

__device__ __forceinline__ unsigned twoHalves(float low, float high) {
  const __half2_raw both = __floats2half2_rn(low, high);
  return both.x | unsigned(both.y) << 16;
}

// Returns false, and writes nothing, if float cannot hold the squares.
template <class Number, int unrolled>
__device__ __forceinline__ bool packVector(const float* vector, uint2* tile, int member, int dim, int steps,
                                           bool inFours) {
  const int lane = threadIdx.x % 32;
  Number squares = 0;
#pragma unroll unrolled
  for (int k = 4 * lane; k < dim; k += 128) {
    const float4 v = fourAt(vector, k, dim, inFours);
    squares += Number(v.x) * v.x + Number(v.y) * v.y + Number(v.z) * v.z + Number(v.w) * v.w;
  }
#pragma unroll
  for (int distance = 16; distance > 0; distance /= 2) squares += __shfl_xor_sync(~0u, squares, distance);
  if (sizeof(Number) == sizeof(float) && !(squares > 1e-24f && squares < 1e36f)) return false;

  const Number scale = squares == 0 ? 0 : 1 / sqrt(squares);
  uint2* out = tile + 2 * chunkAt(member, lane % stepChunks) + lane / stepChunks % 2;
#pragma unroll unrolled
  for (int step = lane / 8; step < steps; step += 4) {
    const float4 v = fourAt(vector, step * estimateStep + lane % 8 * 4, dim, inFours);
    out[2 * step * tileChunks] = make_uint2(twoHalves(v.x * scale, v.y * scale), twoHalves(v.z * scale, v.w * scale));
  }
  return true;
}

// A warp has one vector, so that its second read finds it in the cache.
__global__ void __launch_bounds__(packThreads) packHalves(const float* __restrict__ vectors, uint2* __restrict__ packed,
                                                          int dim, int steps, int count, bool inFours) {
  const int index = blockIdx.x * (packThreads / 32) + threadIdx.x / 32, member = index % estimateTile;
  const float* vector = vectors + size_t(min(index, count - 1)) * dim;
  uint2* tile = packed + size_t(index / estimateTile) * steps * tileChunks * 2;
  const bool done = inFours ? packVector<float, 3>(vector, tile, member, dim, steps, true)
                            : packVector<float, 2>(vector, tile, member, dim, steps, false);
  if (!done) packVector<double, 1>(vector, tile, member, dim, steps, false);
}

// Row `row` of the MMA's two 8 x 8 matrices is this one of 16 vectors. That gives a thread four adjacent scores.
__device__ __forceinline__ int vectorOf(int matrix, int row) { return row / 2 * 4 + matrix * 2 + row % 2; }

__device__ __forceinline__ void loadMatrices(unsigned (&to)[4], const uint4* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
               : "r"(unsigned(__cvta_generic_to_shared(row)))
               : "memory");
}

__device__ __forceinline__ void multiplyAdd(float (&sums)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
#if __CUDA_ARCH__ >= 800
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
               "{%0, %1, %2, %3};"
               : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
#else
#pragma unroll
  for (int half = 0; half < 2; ++half)
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a[2 * half]), "r"(a[2 * half + 1]), "r"(half ? b1 : b0));
#endif
}

// A warp's operands for 16 elements of depth.
struct Fragments {
  unsigned queries[4][4], rows[4][4];

  __device__ __forceinline__ void load(const uint4* stage, int half) {
    const int warp = threadIdx.x / 32, matrix = threadIdx.x / 8 % 4, row = threadIdx.x % 8;
    const uint4* query = stage + chunkAt(warp / 2 * warpSide + vectorOf(matrix % 2, row), 2 * half + matrix / 2);
    const uint4* db = stage + chunkAt(warp % 2 * warpSide + vectorOf(matrix / 2, row), 2 * half + matrix % 2);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      loadMatrices(queries[i], query + 16 * i * stepChunks);
      loadMatrices(rows[i], db + tileChunks + 16 * i * stepChunks);
    }
  }

  __device__ __forceinline__ void addTo(float (&sums)[4][8][4]) const {
#pragma unroll
    for (int i = 0; i < 4; ++i)
#pragma unroll
      for (int j = 0; j < 8; ++j)
        multiplyAdd(sums[i][j], queries[i], rows[j / 2][j % 2 * 2], rows[j / 2][j % 2 * 2 + 1]);
  }
};

// A block multiplies a tile of queries by a tile of rows. Neighbouring blocks have the same rows, and share them in L2.
__global__ void __launch_bounds__(mmaThreads, 2)
    multiplyHalves(const uint4* __restrict__ queries, const uint4* __restrict__ db, float* __restrict__ scores,
                   float* __restrict__ peaks, int* counter, int steps, int queryCount, int pitch) {
  __shared__ uint4 staged[stages][2 * tileChunks];
  const int t = threadIdx.x;
  if (t == 0 && blockIdx.x == 0 && blockIdx.y == 0) *counter = 0;
  queries += size_t(blockIdx.x) * steps * tileChunks + t;
  db += size_t(blockIdx.y) * steps * tileChunks + t;
  const auto fetch = [&](int step, int stage) {
    if (step < steps) {
#pragma unroll
      for (int i = 0; i < tileChunks; i += mmaThreads) {
        __pipeline_memcpy_async(&staged[stage][t + i], queries + step * tileChunks + i, sizeof(uint4));
        __pipeline_memcpy_async(&staged[stage][tileChunks + t + i], db + step * tileChunks + i, sizeof(uint4));
      }
    }
    __pipeline_commit();
  };

#pragma unroll
  for (int stage = 0; stage < stages; ++stage) fetch(stage, stage);
  __pipeline_wait_prior(stages - 1);
  __syncthreads();
  float sums[4][8][4] = {};
  Fragments first, second;
  first.load(staged[0], 0);
  for (int step = 0, stage = 0; step < steps; ++step) {
    second.load(staged[stage], 1);
    first.addTo(sums);
    __pipeline_wait_prior(stages - 2);
    __syncthreads(); // The next stage has arrived, and this one is in registers.
    const int next = stage + 1 < stages ? stage + 1 : 0;
    if (step + 1 < steps) first.load(staged[next], 0);
    fetch(step + stages, stage);
    second.addTo(sums);
    stage = next;
  }

  const int warp = t / 32, firstRow = blockIdx.y * estimateTile + warp % 2 * warpSide;
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const int query = blockIdx.x * estimateTile + warp / 2 * warpSide + i / 2 * 16 + vectorOf(i % 2, t % 32 / 4);
    const unsigned at = query * pitch + firstRow;
    float groupPeaks[2] = {NAN, NAN};
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      const float *left = sums[i / 2][2 * j] + i % 2 * 2, *right = sums[i / 2][2 * j + 1] + i % 2 * 2;
      const float4 four = make_float4(left[0], left[1], right[0], right[1]);
      groupPeaks[j / 2] = fmaxf(groupPeaks[j / 2], fmaxf(fmaxf(four.x, four.y), fmaxf(four.z, four.w)));
      if (query < queryCount) __stcs(reinterpret_cast<float4*>(scores + at + 16 * j) + t % 4, four);
    }
    // Even lanes finish the first group, and odd lanes the second.
    float peak =
        fmaxf(t % 2 ? groupPeaks[1] : groupPeaks[0], __shfl_xor_sync(~0u, t % 2 ? groupPeaks[0] : groupPeaks[1], 1));
    peak = fmaxf(peak, __shfl_xor_sync(~0u, peak, 2));
    if (query < queryCount && t % 4 < 2) peaks[at / 32 + t % 4] = peak;
  }
}

// A lane's part of four rows, which it rounds to fp16 before their lengths are known. Each row has a power of two as
// its scale, which starts at the largest and drops when the row outgrows it, as in an online softmax.
struct ScaledRows {
  float4 elements[4][2]; // Of one step.
  float scales[4] = {0x1p126f, 0x1p126f, 0x1p126f, 0x1p126f}, squares[4] = {};
  float sums[2][warpSide / 8][4] = {}; // Row r is in sums[r / 2][][r % 2 * 2] and the element after it.

  __device__ __forceinline__ void rescale() {
    const auto largestOf = [](float4 v) { return fmaxf(fmaxf(fabsf(v.x), fabsf(v.y)), fmaxf(fabsf(v.z), fabsf(v.w))); };
    float largest[4];
    bool outgrown = false;
#pragma unroll
    for (int r = 0; r < 4; ++r) {
      largest[r] = fmaxf(largestOf(elements[r][0]), largestOf(elements[r][1]));
      outgrown |= largest[r] * scales[r] > 4096;
    }
    if (!__any_sync(~0u, outgrown)) return;
#pragma unroll
    for (int r = 0; r < 4; ++r) {
      largest[r] = fmaxf(largest[r], __shfl_xor_sync(~0u, largest[r], 1));
      largest[r] = fmaxf(largest[r], __shfl_xor_sync(~0u, largest[r], 2));
      const int exponent = max(254 - (__float_as_int(largest[r]) >> 23), 1); // Takes the largest to between 1 and 4.
      const int drop = max((__float_as_int(scales[r]) >> 23) - exponent, 0);
      const float factor = __int_as_float(max(127 - drop, 0) << 23);
      scales[r] = __int_as_float(__float_as_int(scales[r]) - (drop << 23));
      squares[r] *= factor * factor;
#pragma unroll
      for (int j = 0; j < warpSide / 4; ++j) sums[r / 2][j / 2][r % 2 * 2 + j % 2] *= factor;
    }
  }

  // Gives the MMA's A operands, as [pair of rows][half of the step].
  __device__ __forceinline__ void round(unsigned (&halves)[2][2][4]) {
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const int r = i / 2;
      const float4 v = elements[r][i % 2];
      const float x = v.x * scales[r], y = v.y * scales[r], z = v.z * scales[r], w = v.w * scales[r];
      squares[r] += x * x + y * y + z * z + w * w;
      halves[r / 2][i % 2][r % 2] = twoHalves(x, y), halves[r / 2][i % 2][r % 2 + 2] = twoHalves(z, w);
    }
  }

  __device__ __forceinline__ void multiply(const uint4* queries) {
    const int lane = threadIdx.x % 32;
    uint4 query[warpSide / 8];
#pragma unroll
    for (int j = 0; j < warpSide / 8; ++j)
      query[j] = (queries + chunkAt(j % 2 * 8 + lane / 4, lane % 4))[j / 2 * 16 * stepChunks];
    unsigned halves[2][2][4];
    rescale();
    round(halves);
#pragma unroll
    for (int i = 0; i < 2 * warpSide / 8; ++i)
      multiplyAdd(sums[i % 2][i / 2], halves[i % 2][0], query[i / 2].x, query[i / 2].y);
#pragma unroll
    for (int i = 0; i < 2 * warpSide / 8; ++i)
      multiplyAdd(sums[i % 2][i / 2], halves[i % 2][1], query[i / 2].z, query[i / 2].w);
  }
};

// A warp multiplies 32 rows, straight from the database, by 64 packed queries. Neighbouring warps have the same rows.
__global__ void __launch_bounds__(mmaThreads, 3)
    multiplyFloats(const uint4* __restrict__ queries, const float* __restrict__ db, float* __restrict__ scores,
                   float* __restrict__ peaks, int* counter, int dim, int rowCount, int queryCount, int pitch,
                   bool inFours) {
  if (threadIdx.x == 0 && blockIdx.x == 0) *counter = 0;
  const int task = blockIdx.x * (mmaThreads / 32) + threadIdx.x / 32, lane = threadIdx.x % 32;
  const int parts = (queryCount + warpSide - 1) / warpSide, steps = (dim + estimateStep - 1) / estimateStep;
  const int firstQuery = task % parts * warpSide, firstRow = task / parts * 32;
  if (firstRow >= rowCount) return;
  queries += firstQuery / estimateTile * steps * tileChunks + firstQuery % estimateTile * stepChunks;
  const float* rows[4];
#pragma unroll
  for (int r = 0; r < 4; ++r)
    rows[r] = db + size_t(min(firstRow + lane / 4 * 4 + r, rowCount - 1)) * dim + lane % 4 * 4;

  ScaledRows own;
  const int wholeSteps = inFours ? dim / estimateStep : 0;
  constexpr int ahead = 2; // Each lane prefetches one row, since there are no registers left to load early into.
  const float* prefetched = db + size_t(min(firstRow + lane, rowCount - 1)) * dim + ahead * estimateStep;
#pragma unroll 1
  for (int step = 0; step < wholeSteps; ++step, queries += tileChunks, prefetched += estimateStep) {
#pragma unroll
    for (int i = 0; i < 8; ++i) own.elements[i / 2][i % 2] = *reinterpret_cast<const float4*>(rows[i / 2] + i % 2 * 16);
#pragma unroll
    for (int r = 0; r < 4; ++r) rows[r] += estimateStep;
    if (step + ahead < wholeSteps) asm volatile("prefetch.global.L2 [%0];" ::"l"(prefetched));
    own.multiply(queries);
  }
#pragma unroll 1
  for (int left = dim - wholeSteps * estimateStep; left > 0; left -= estimateStep, queries += tileChunks) {
#pragma unroll
    for (int i = 0; i < 8; ++i)
      own.elements[i / 2][i % 2] = fourAt(rows[i / 2], i % 2 * 16, left - lane % 4 * 4, false);
#pragma unroll
    for (int r = 0; r < 4; ++r) rows[r] += estimateStep;
    own.multiply(queries);
  }

  float toUnit[4];
#pragma unroll
  for (int r = 0; r < 4; ++r) {
    float squares = own.squares[r] + __shfl_xor_sync(~0u, own.squares[r], 1);
    squares += __shfl_xor_sync(~0u, squares, 2);
    toUnit[r] = squares == 0 ? 0 : rsqrtf(squares);
  }
#pragma unroll
  for (int j = 0; j < warpSide / 4; ++j) {
    const auto score = [&](int r) { return own.sums[r / 2][j / 2][r % 2 * 2 + j % 2] * toUnit[r]; };
    const float4 four = make_float4(score(0), score(1), score(2), score(3));
    float peak = fmaxf(fmaxf(four.x, four.y), fmaxf(four.z, four.w));
#pragma unroll
    for (int distance = 16; distance >= 4; distance /= 2) peak = fmaxf(peak, __shfl_xor_sync(~0u, peak, distance));
    const int query = firstQuery + j / 2 * 8 + lane % 4 * 2 + j % 2;
    const unsigned at = query * pitch + firstRow;
    if (query < queryCount) {
      __stcs(reinterpret_cast<float4*>(scores + at) + lane / 4, four);
      if (lane < 4) peaks[at / 32] = peak;
    }
  }
}

void packForEstimates(Call& call, const float* vectors, float* packed, int dim, int count) {
  call.launch(packHalves, divideUp(count, estimateTile) * (estimateTile * 32 / packThreads), packThreads, 0, vectors,
              reinterpret_cast<uint2*>(packed), dim, divideUp(dim, estimateStep), count,
              dim % 4 == 0 && isAligned(vectors, 16));
}

void estimateFromFloats(Call& call, const float* packedQueries, const float* db, float* scores, float* peaks,
                        int* counter, int dim, int rows, int queries, int pitch) {
  const int warps = divideUp(queries, warpSide) * divideUp(rows, 32);
  call.launch(multiplyFloats, divideUp(warps, mmaThreads / 32), mmaThreads, 0,
              reinterpret_cast<const uint4*>(packedQueries), db, scores, peaks, counter, dim, rows, queries, pitch,
              dim % 4 == 0 && isAligned(db, 16));
}

void estimateFromPacked(Call& call, const float* packedQueries, const float* packedRows, float* scores, float* peaks,
                        int* counter, int dim, int rows, int queries, int pitch) {
  call.launch(multiplyHalves, dim3(divideUp(queries, estimateTile), divideUp(rows, estimateTile)), mmaThreads, 0,
              reinterpret_cast<const uint4*>(packedQueries), reinterpret_cast<const uint4*>(packedRows), scores, peaks,
              counter, divideUp(dim, estimateStep), queries, pitch);
}

} // namespace tile_cuda
