// Exact top-K search by cosine similarity, in two steps. The first writes every score, and the peak of each group of 32
// rows: streamScores for a few queries, packUnitVectors and multiplyScores for many. The K best rows must lie in the K
// groups with the best peaks, so the second step, selectBest, reads little more than the peaks.
//
// Rows past the end repeat the last row, which leaves the peaks as they are.
#include "call.h"

#include <cstdint>

namespace tile_cuda {

constexpr int searchThreads = 256;
constexpr int groupRows = 32;
constexpr int rowLanes = searchThreads / groupRows; // The lanes that read one row together.
constexpr int tileSide = 128;                       // Of a block's part of the score matrix.
constexpr int tileDepth = 16;

template <class Number>
__device__ __forceinline__ Number sumOverRow(Number x) {
#pragma unroll
  for (int distance = rowLanes / 2; distance > 0; distance /= 2) x += __shfl_xor_sync(~0u, x, distance);
  return x;
}

template <int lanes>
__device__ __forceinline__ float peakOver(float x) {
#pragma unroll
  for (int distance = lanes / 2; distance > 0; distance /= 2) x = fmaxf(x, __shfl_xor_sync(~0u, x, distance));
  return x;
}

template <class Number>
struct Products {
  Number queryQuery = 0, queryRow = 0, rowRow = 0;

  __device__ void add(Number query, Number row) {
    queryQuery += query * query;
    queryRow += query * row;
    rowRow += row * row;
  }

  __device__ void sumOverLanes() {
    queryQuery = sumOverRow(queryQuery);
    queryRow = sumOverRow(queryRow);
    rowRow = sumOverRow(rowRow);
  }

  __device__ float cosine() const {
    const Number lengths = sqrt(queryQuery) * sqrt(rowRow);
    return lengths == 0 ? 0 : queryRow / lengths;
  }
};

// A block scores one group against one query. Neighbouring blocks have the same group, and share it in L2.
__global__ void __launch_bounds__(searchThreads)
    streamScores(const float* __restrict__ queries, const float* __restrict__ db, float* __restrict__ scores,
                 float* __restrict__ peaks, int dim, int rows, int queryCount, int pitch, bool inFours) {
  __shared__ float groupScores[groupRows];
  const int query = blockIdx.x % queryCount, group = blockIdx.x / queryCount;
  const int member = threadIdx.x / rowLanes, lane = threadIdx.x % rowLanes;
  const float* q = queries + size_t(query) * dim;
  const float* row = db + size_t(min(group * groupRows + member, rows - 1)) * dim;

  Products<float> fast;
  if (inFours) {
#pragma unroll 2
    for (int k = 4 * lane; k < dim; k += 4 * rowLanes) {
      const float4 a = *reinterpret_cast<const float4*>(q + k), b = *reinterpret_cast<const float4*>(row + k);
      fast.add(a.x, b.x), fast.add(a.y, b.y), fast.add(a.z, b.z), fast.add(a.w, b.w);
    }
  } else {
    for (int k = lane; k < dim; k += rowLanes) fast.add(q[k], row[k]);
  }
  fast.sumOverLanes();
  float score = fast.cosine();

  // Where the squares leave the range of float, start again in double.
  const bool inRange = fminf(fast.queryQuery, fast.rowRow) > 1e-24f && fmaxf(fast.queryQuery, fast.rowRow) < 1e36f;
  if (__any_sync(~0u, !inRange)) {
    Products<double> wide;
#pragma unroll 1
    for (int k = lane; k < dim; k += rowLanes) wide.add(q[k], row[k]);
    wide.sumOverLanes();
    if (!inRange) score = wide.cosine();
  }

  if (lane == 0) groupScores[member] = score;
  __syncthreads();
  if (threadIdx.x < groupRows) {
    const size_t first = size_t(query) * pitch + group * groupRows;
    scores[first + threadIdx.x] = groupScores[threadIdx.x];
    const float peak = peakOver<groupRows>(groupScores[threadIdx.x]);
    if (threadIdx.x == 0) peaks[first / groupRows] = peak;
  }
}

// A block scales one group to unit length. `packed` is [tile][depth][tileSide], with zeros from dim to depth.
__global__ void __launch_bounds__(searchThreads)
    packUnitVectors(const float* __restrict__ vectors, float* __restrict__ packed, int dim, int depth, int count) {
  __shared__ float turned[groupRows][32 + 1];
  const int member = threadIdx.x / rowLanes, lane = threadIdx.x % rowLanes, first = blockIdx.x * groupRows;
  const float* row = vectors + size_t(min(first + member, count - 1)) * dim;

  double squares = 0;
#pragma unroll 8
  for (int k = lane; k < dim; k += rowLanes) squares += double(row[k]) * row[k];
  squares = sumOverRow(squares);
  const double scale = squares == 0 ? 0 : rsqrt(squares);

  float* out = packed + size_t(first / tileSide) * depth * tileSide + first % tileSide + threadIdx.x % groupRows;
  for (int start = 0; start < depth; start += 32) {
#pragma unroll
    for (int i = 0; i < 32; i += rowLanes) {
      const int k = start + i + lane;
      turned[member][i + lane] = k < dim ? float(row[k] * scale) : 0;
    }
    __syncthreads();
    for (int k = threadIdx.x / groupRows; k < min(32, depth - start); k += rowLanes)
      out[size_t(start + k) * tileSide] = turned[threadIdx.x % groupRows][k];
    __syncthreads();
  }
}

// A block multiplies a tile of packed queries by a tile of packed rows. A thread has 8 x 8 scores, as four squares.
__global__ void __launch_bounds__(searchThreads, 2)
    multiplyScores(const float4* __restrict__ queries, const float4* __restrict__ db, float* __restrict__ scores,
                   float* __restrict__ peaks, int depth, int queryCount, int pitch) {
  constexpr int across = tileSide / 4, half = across / 2, stageSize = tileDepth * across;
  __shared__ float4 queryStage[2][stageSize], rowStage[2][stageSize];
  const int t = threadIdx.x;
  const int x = t % 8 + t / 32 % 2 * 8, y = t / 8 % 4 + t / 64 * 4; // A warp is 8 x 4, to read few distinct vectors.
  queries += size_t(blockIdx.x) * depth * across + t;
  db += size_t(blockIdx.y) * depth * across + t;

  float sums[8][8] = {};
  float4 next[4] = {queries[0], queries[searchThreads], db[0], db[searchThreads]};
  for (int step = 0; step < depth / tileDepth; ++step) {
    const int side = step % 2;
    queryStage[side][t] = next[0], queryStage[side][t + searchThreads] = next[1];
    rowStage[side][t] = next[2], rowStage[side][t + searchThreads] = next[3];
    __syncthreads();
    if (step + 1 < depth / tileDepth) {
      queries += stageSize, db += stageSize;
      next[0] = queries[0], next[1] = queries[searchThreads], next[2] = db[0], next[3] = db[searchThreads];
    }
#pragma unroll
    for (int k = 0; k < tileDepth; ++k) {
      const float4 q0 = queryStage[side][k * across + y], q1 = queryStage[side][k * across + half + y];
      const float4 r0 = rowStage[side][k * across + x], r1 = rowStage[side][k * across + half + x];
      const float q[8] = {q0.x, q0.y, q0.z, q0.w, q1.x, q1.y, q1.z, q1.w};
      const float r[8] = {r0.x, r0.y, r0.z, r0.w, r1.x, r1.y, r1.z, r1.w};
#pragma unroll
      for (int i = 0; i < 8; ++i)
#pragma unroll
        for (int j = 0; j < 8; ++j) sums[i][j] += q[i] * r[j];
    }
  }

#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const int query = blockIdx.x * tileSide + 4 * (y + i / 4 * half) + i % 4;
#pragma unroll
    for (int j = 0; j < 8; j += 4) {
      const float4 four = make_float4(sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]);
      const float peak = peakOver<groupRows / 4>(fmaxf(fmaxf(four.x, four.y), fmaxf(four.z, four.w)));
      const unsigned at = query * pitch + blockIdx.y * tileSide + 4 * x + j * half;
      if (query < queryCount) {
        __stcs(reinterpret_cast<float4*>(scores + at), four); // Few are read again.
        if (x % 8 == 0) peaks[at / groupRows] = peak;
      }
    }
  }
}

// Keys order as results do: by score with NaN lowest, then by lower index. No two are equal, and 0 stands for none.
__device__ __forceinline__ uint64_t makeKey(float score, int index) {
  const int bits = __float_as_int(fminf(fabsf(score), 1));
  const uint32_t order = score != score ? 1 : 0x80000000u + (score < 0 ? -bits : bits);
  return uint64_t(order) << 32 | uint32_t(~index);
}

__device__ __forceinline__ int indexOf(uint64_t key) { return ~uint32_t(key); }

__device__ __forceinline__ float scoreOf(uint64_t key) {
  const int bits = uint32_t(key >> 32) - 0x80000000u;
  if (key >> 32 <= 1) return key == 0 ? -INFINITY : NAN;
  return bits < 0 ? -__int_as_float(-bits) : __int_as_float(bits);
}

// Puts the `wanted` greatest of `keys` in `best`, descending. A key's place is the number of greater ones.
__device__ __forceinline__ void rankKeys(const uint64_t* keys, int count, uint64_t* best, int wanted) {
  if (threadIdx.x < wanted) best[threadIdx.x] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += searchThreads) {
    const uint64_t key = keys[i];
    int place = 0;
#pragma unroll 8
    for (int other = 0; other < count; ++other) place += keys[other] > key;
    if (key != 0 && place < wanted) best[place] = key;
  }
  __syncthreads();
}

// As rankKeys, for any number of keys. Only those above a bar are ranked, and the threads' own greatest keys give one
// that few pass. If too many do, those that found room give a higher bar.
template <class KeyAt>
__device__ __forceinline__ void findBest(int count, KeyAt keyAt, uint64_t* best, int wanted) {
  constexpr int room = 1024;
  __shared__ uint64_t passed[room];
  __shared__ int passedCount;
  uint64_t greatest = 0;
#pragma unroll 4
  for (int i = threadIdx.x; i < count; i += searchThreads) greatest = max(greatest, keyAt(i));
  passed[threadIdx.x] = greatest;
  rankKeys(passed, searchThreads, best, wanted);

  int found;
  do {
    const uint64_t bar = max(best[wanted - 1], uint64_t(1));
    if (threadIdx.x == 0) passedCount = 0;
    __syncthreads();
    if (greatest >= bar) {
#pragma unroll 4
      for (int i = threadIdx.x; i < count; i += searchThreads) {
        const uint64_t key = keyAt(i);
        const int slot = key >= bar ? atomicAdd(&passedCount, 1) : room;
        if (slot < room) passed[slot] = key;
      }
    }
    __syncthreads();
    found = passedCount;
    rankKeys(passed, min(found, room), best, wanted);
  } while (found > room);
}

// A block has one query. The scores are those of `rows` rows from `firstRow` on; the outputs hold the best before them.
__global__ void __launch_bounds__(searchThreads)
    selectBest(const float* __restrict__ scores, const float* __restrict__ peaks, int* outIndices, float* outScores,
               int firstRow, int rows, int pitch, int topK) {
  __shared__ uint64_t bestGroups[searchThreads], bestRows[searchThreads];
  scores += size_t(blockIdx.x) * pitch;
  peaks += size_t(blockIdx.x) * (pitch / groupRows);
  outIndices += size_t(blockIdx.x) * topK;
  outScores += size_t(blockIdx.x) * topK;

  const auto groupKey = [&](int group) { return makeKey(peaks[group], group); };
  findBest((rows + groupRows - 1) / groupRows, groupKey, bestGroups, topK);

  const auto rowKey = [&](int i) -> uint64_t {
    const int earlier = i - topK * groupRows;
    if (earlier >= 0) return earlier < firstRow ? makeKey(outScores[earlier], outIndices[earlier]) : 0;
    const int row = indexOf(bestGroups[i / groupRows]) * groupRows + i % groupRows;
    return row >= 0 && row < rows ? makeKey(scores[row], firstRow + row) : 0;
  };
  findBest(topK * (groupRows + 1), rowKey, bestRows, topK);

  if (threadIdx.x < topK) {
    outIndices[threadIdx.x] = indexOf(bestRows[threadIdx.x]);
    outScores[threadIdx.x] = scoreOf(bestRows[threadIdx.x]);
  }
}

namespace {

/// How much is searched at a time, so that the workspace stays small. Both are multiples of tileSide for a product.
struct Slab {
  int rows;
  int queries;
  int depth; ///< `dim` as it is packed, or 0 if the scores are streamed.
};

Slab chooseSlab(int dim, int rows, int queries) {
  constexpr int maxScores = 32 << 20, maxPacked = 16 << 20, maxRows = 4 << 20, mostStreamed = 8;
  const auto tiles = [](int needed, int fitting) {
    return tileSide * min(divideUp(needed, tileSide), fitting / tileSide);
  };
  const int depth = divideUp(dim, tileDepth) * tileDepth;
  if (queries <= mostStreamed || rows == 0 || dim == 0 || depth > maxPacked / tileSide) {
    const int slabRows = tiles(max(rows, 1), maxRows);
    return {slabRows, min(queries, maxScores / slabRows), 0};
  }
  const int slabRows = tiles(rows, min(maxPacked / depth, maxScores / tileSide));
  return {slabRows, tiles(queries, min(maxPacked / depth, maxScores / slabRows)), depth};
}

} // namespace
} // namespace tile_cuda

cudaError_t tile_batch_cosine_search(const float* queries, const float* db, int* out_indices, float* out_scores,
                                     int dim, int db_size, int n_queries, int top_k, cudaStream_t stream) {
  using namespace tile_cuda;
  static_assert(TILE_MAX_TOP_K <= searchThreads);
  Call call("tile_batch_cosine_search", stream);
  call.requireRange("dim", dim, 0, TILE_MAX_SEARCH_DIM);
  call.requireRange("db_size", db_size);
  call.requireRange("n_queries", n_queries);
  call.requireRange("top_k", top_k, 0, TILE_MAX_TOP_K);
  if (call.failed() || n_queries == 0 || top_k == 0) return call.status();
  if (dim > 0) call.requirePointer("queries", queries);
  if (dim > 0 && db_size > 0) call.requirePointer("db", db);
  call.requirePointer("out_indices", out_indices);
  call.requirePointer("out_scores", out_scores);

  const Slab slab = chooseSlab(dim, db_size, n_queries);
  float* scores = call.borrow(size_t(slab.queries) * slab.rows);
  float* peaks = call.borrow(size_t(slab.queries) * slab.rows / groupRows);
  float* unitRows = slab.depth ? call.borrow(size_t(slab.rows) * slab.depth) : nullptr;
  float* unitQueries = slab.depth ? call.borrow(size_t(slab.queries) * slab.depth) : nullptr;
  const auto pack = [&](const float* vectors, float* packed, int count) {
    const int groups = divideUp(count, tileSide) * (tileSide / groupRows);
    call.launch(packUnitVectors, groups, searchThreads, 0, vectors, packed, dim, slab.depth, count);
  };

  int firstRow = 0;
  do { // An empty database takes one iteration too, which fills the outputs.
    const int rows = min(slab.rows, db_size - firstRow);
    const float* someRows = db + size_t(firstRow) * dim;
    if (slab.depth) pack(someRows, unitRows, rows);
    for (int firstQuery = 0, count = 0; firstQuery < n_queries; firstQuery += count) {
      count = min(slab.queries, n_queries - firstQuery);
      const float* someQueries = queries + size_t(firstQuery) * dim;
      if (slab.depth) {
        pack(someQueries, unitQueries, count);
        call.launch(multiplyScores, dim3(divideUp(count, tileSide), divideUp(rows, tileSide)), searchThreads, 0,
                    reinterpret_cast<const float4*>(unitQueries), reinterpret_cast<const float4*>(unitRows), scores,
                    peaks, slab.depth, count, slab.rows);
      } else if (rows > 0) {
        call.launch(streamScores, divideUp(rows, groupRows) * count, searchThreads, 0, someQueries, someRows, scores,
                    peaks, dim, rows, count, slab.rows, dim % 4 == 0 && isAligned(queries, 16) && isAligned(db, 16));
      }
      const size_t firstSlot = size_t(firstQuery) * top_k;
      call.launch(selectBest, count, searchThreads, 0, scores, peaks, out_indices + firstSlot, out_scores + firstSlot,
                  firstRow, rows, slab.rows, top_k);
    }
    firstRow += rows;
  } while (firstRow < db_size && !call.failed());
  return call.status();
}
