// Exact top-K search by cosine similarity, in two steps. The first writes every score, and the peak of each group of 32
// rows. The K best rows must lie in the K groups with the best peaks, so the second step, selectBest, reads little more
// than the peaks.
//
// In a large search the first step only estimates the scores, on the tensor cores. rescoreBest then scores in fp32 the
// few rows that the estimates' error leaves in question. A query for which they are many takes both steps in fp32.
//
// Rows past the end repeat the last row, which leaves the peaks as they are.
#include "call.h"
#include "search/estimates.h"
#include "search/plan.h"

#include <cstdint>

namespace tile_cuda {

constexpr int searchThreads = 256;
constexpr int groupRows = 32;
constexpr int rowLanes = searchThreads / groupRows; // The lanes that read one row together.
constexpr int tileSide = 128;                       // Of a block's part of the score matrix.
constexpr int tileDepth = 16;
constexpr int batchThreads = 128;
constexpr int batchBlocks = 3; // On one multiprocessor.
constexpr int mostRescored = 2048;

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
    queryQuery = fma(query, query, queryQuery);
    queryRow = fma(query, row, queryRow);
    rowRow = fma(row, row, rowRow);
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

__device__ __forceinline__ bool fitsFloat(float squares) { return squares > 1e-24f && squares < 1e36f; }

__device__ __forceinline__ float cosineInDouble(const float* query, const float* row, int dim) {
  Products<double> wide;
#pragma unroll 1
  for (int k = threadIdx.x % rowLanes; k < dim; k += rowLanes) wide.add(query[k], row[k]);
  wide.sumOverLanes();
  return wide.cosine();
}

// A whole warp calls this, with one pair for each rowLanes lanes.
template <int unrolled>
__device__ __forceinline__ float cosineOf(const float* query, const float* row, int dim, bool inFours) {
  const int lane = threadIdx.x % rowLanes;
  Products<float> fast;
  if (inFours) {
#pragma unroll unrolled
    for (int k = 4 * lane; k < dim; k += 4 * rowLanes) {
      const float4 a = *reinterpret_cast<const float4*>(query + k), b = *reinterpret_cast<const float4*>(row + k);
      fast.add(a.x, b.x), fast.add(a.y, b.y), fast.add(a.z, b.z), fast.add(a.w, b.w);
    }
  } else {
    for (int k = lane; k < dim; k += rowLanes) fast.add(query[k], row[k]);
  }
  fast.sumOverLanes();
  float score = fast.cosine();

  const bool inRange = fitsFloat(fast.queryQuery) && fitsFloat(fast.rowRow);
  if (__any_sync(~0u, !inRange)) {
    const float wide = cosineInDouble(query, row, dim);
    if (!inRange) score = wide;
  }
  return score;
}

// A block scores one group against one query. Neighbouring blocks have the same group, and share it in L2.
__global__ void __launch_bounds__(searchThreads)
    streamScores(const float* __restrict__ queries, const float* __restrict__ db, float* __restrict__ scores,
                 float* __restrict__ peaks, int dim, int rows, int queryCount, int pitch, bool inFours) {
  __shared__ float groupScores[groupRows];
  const int query = blockIdx.x % queryCount, group = blockIdx.x / queryCount;
  const int member = threadIdx.x / rowLanes, lane = threadIdx.x % rowLanes;
  const float* row = db + size_t(min(group * groupRows + member, rows - 1)) * dim;
  const float score = cosineOf<2>(queries + size_t(query) * dim, row, dim, inFours);

  if (lane == 0) groupScores[member] = score;
  __syncthreads();
  if (threadIdx.x < groupRows) {
    const size_t first = size_t(query) * pitch + group * groupRows;
    scores[first + threadIdx.x] = groupScores[threadIdx.x];
    const float peak = peakOver<groupRows>(groupScores[threadIdx.x]);
    if (threadIdx.x == 0) peaks[first / groupRows] = peak;
  }
}

// Gives lane i of a row's lanes the sum of their values[i], with the roundings of sumOverRow.
__device__ __forceinline__ float sumEachOverRow(float (&values)[rowLanes]) {
#pragma unroll
  for (int distance = rowLanes / 2; distance > 0; distance /= 2) {
    const bool upper = threadIdx.x & distance;
#pragma unroll
    for (int i = 0; i < rowLanes / 2; ++i)
      if (i < distance) {
        const float low = values[i], high = values[i + distance];
        values[i] = (upper ? high : low) + __shfl_xor_sync(~0u, upper ? low : high, distance);
      }
  }
  return values[0];
}

// The Products of 8 queries with 8 rows.
struct BatchProducts {
  float queryQuery[rowLanes] = {}, rowQuery[rowLanes][rowLanes] = {}, rowRow[rowLanes] = {};

  template <int width>
  struct alignas(4 * width) Elements {
    float at[width];
  };

  template <int width>
  __device__ __forceinline__ void add(const float* queries, const unsigned (&queryStarts)[rowLanes], const float* rows,
                                      const unsigned (&rowStarts)[rowLanes], int dim, const float* ownRow) {
    constexpr int ahead = 64; // Each lane prefetches one row, since there are no registers left to load early into.
#pragma unroll 1
    for (int k = width * (threadIdx.x % rowLanes); k < dim; k += width * rowLanes) {
      Elements<width> row[rowLanes];
#pragma unroll
      for (int j = 0; j < rowLanes; ++j) row[j] = *reinterpret_cast<const Elements<width>*>(rows + (rowStarts[j] + k));
      if (k + ahead < dim) asm volatile("prefetch.global.L2 [%0];" ::"l"(ownRow + k + ahead));
#pragma unroll
      for (int i = 0; i < rowLanes; ++i) {
        const auto query = *reinterpret_cast<const Elements<width>*>(queries + (queryStarts[i] + k));
#pragma unroll
        for (int e = 0; e < width; ++e) {
          queryQuery[i] = fmaf(query.at[e], query.at[e], queryQuery[i]);
          rowRow[i] = fmaf(row[i].at[e], row[i].at[e], rowRow[i]);
#pragma unroll
          for (int j = 0; j < rowLanes; ++j) rowQuery[j][i] = fmaf(query.at[e], row[j].at[e], rowQuery[j][i]);
        }
      }
    }
  }
};

// A bit for each of `lanes` whose vector, at `start`, must be scored in double. Zero vectors and NaN need not be.
__device__ __forceinline__ unsigned needDouble(const float* vectors, unsigned start, float squares, int dim,
                                               unsigned lanes) {
  unsigned found = 0;
  for (unsigned left = lanes & __ballot_sync(~0u, !fitsFloat(squares) && squares == squares); left; left &= left - 1) {
    const int lane = __ffs(left) - 1;
    const float* vector = vectors + __shfl_sync(~0u, start, lane);
    bool nonzero = false;
    for (int k = threadIdx.x % 32; k < dim; k += 32) nonzero |= vector[k] != 0;
    if (__any_sync(~0u, nonzero)) found |= 1u << lane;
  }
  return found;
}

// A warp scores one group against a batch of 8 queries. Each score has the bits that cosineOf gives it, so equal rows
// tie whichever of the two scored them. `listed`, unless null, is a count and then the only queries to score.
__global__ void __launch_bounds__(batchThreads, batchBlocks)
    batchScores(const float* __restrict__ queries, const float* __restrict__ db, float* __restrict__ scores,
                float* __restrict__ peaks, const int* __restrict__ listed, int dim, int rows, int queryCount, int pitch,
                bool inFours) {
  constexpr int warps = batchThreads / 32;
  if (listed) queryCount = listed[0];
  const int batches = (queryCount + rowLanes - 1) / rowLanes, groups = (rows + groupRows - 1) / groupRows;
  const int lane = threadIdx.x % 32, firstMember = lane / rowLanes * rowLanes;
  for (int task = blockIdx.x * warps + threadIdx.x / 32; task < batches * groups; task += gridDim.x * warps) {
    // Each lane finds one query and one row. It ends with that query's scores for 8 rows.
    const int slot = task % batches * rowLanes + lane % rowLanes, firstRow = task / batches * groupRows;
    const int query = listed ? listed[1 + min(slot, queryCount - 1)] : min(slot, queryCount - 1);
    const float* group = db + size_t(firstRow) * dim;
    const unsigned queryStart = query * dim, rowStart = min(lane, rows - 1 - firstRow) * dim;
    unsigned queryStarts[rowLanes], rowStarts[rowLanes];
#pragma unroll
    for (int i = 0; i < rowLanes; ++i) {
      queryStarts[i] = __shfl_sync(~0u, queryStart, i);
      rowStarts[i] = __shfl_sync(~0u, rowStart, firstMember + i);
    }

    BatchProducts parts;
    if (inFours)
      parts.add<4>(queries, queryStarts, group, rowStarts, dim, group + rowStart);
    else
      parts.add<1>(queries, queryStarts, group, rowStarts, dim, group + rowStart);
    const float queryQuery = sumEachOverRow(parts.queryQuery), rowRow = sumEachOverRow(parts.rowRow);
    float own[rowLanes];
#pragma unroll
    for (int j = 0; j < rowLanes; ++j) {
      const float queryRow = sumEachOverRow(parts.rowQuery[j]);
      own[j] = Products<float>{queryQuery, queryRow, __shfl_sync(~0u, rowRow, firstMember + j)}.cosine();
    }

    const unsigned wideQueries = needDouble(queries, queryStart, queryQuery, dim, (1u << rowLanes) - 1);
    const unsigned wideRows = needDouble(group, rowStart, rowRow, dim, ~0u);
#pragma unroll 1
    for (int pair = 0; (wideQueries | wideRows) && pair < rowLanes * rowLanes; ++pair) {
      const int i = pair / rowLanes, member = firstMember + pair % rowLanes;
      const bool needed = (wideQueries >> i | wideRows >> member) & 1;
      if (!__any_sync(~0u, needed)) continue;
      const float wide =
          cosineInDouble(queries + __shfl_sync(~0u, queryStart, i), group + __shfl_sync(~0u, rowStart, member), dim);
#pragma unroll
      for (int j = 0; j < rowLanes; ++j) own[j] = needed && pair == lane % rowLanes * rowLanes + j ? wide : own[j];
    }

    float peak = own[0];
#pragma unroll
    for (int j = 1; j < rowLanes; ++j) peak = fmaxf(peak, own[j]);
    peak = fmaxf(peak, __shfl_xor_sync(~0u, peak, 8));
    peak = fmaxf(peak, __shfl_xor_sync(~0u, peak, 16));
    if (slot < queryCount) {
      const size_t first = size_t(query) * pitch + firstRow;
      float4* out = reinterpret_cast<float4*>(scores + first + firstMember);
      out[0] = make_float4(own[0], own[1], own[2], own[3]), out[1] = make_float4(own[4], own[5], own[6], own[7]);
      if (firstMember == 0) peaks[first / groupRows] = peak;
    }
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

// A bitonic sort, descending. `keys` has room for the next power of two.
__device__ __forceinline__ void sortKeys(uint64_t* keys, int count) {
  const int size = 1 << (32 - __clz(count - 1));
  for (int i = count + threadIdx.x; i < size; i += searchThreads) keys[i] = 0;
  __syncthreads();
  for (int run = 2; run <= size; run *= 2)
    for (int distance = run / 2; distance > 0; distance /= 2) {
#pragma unroll 1
      for (int pair = threadIdx.x; pair < size / 2; pair += searchThreads) {
        const int i = 2 * pair - (pair & (distance - 1));
        const uint64_t first = keys[i], second = keys[i + distance];
        if ((first < second) == ((i & run) == 0)) keys[i] = second, keys[i + distance] = first;
      }
      __syncthreads();
    }
}

// Puts the `wanted` greatest of `keys` in `best`, descending. While each thread has one key at most, it is faster to
// find a key's place as the number of greater ones than to sort them.
__device__ __forceinline__ void rankKeys(uint64_t* keys, int count, uint64_t* best, int wanted) {
  if (count > searchThreads) {
    sortKeys(keys, count);
    if (threadIdx.x < wanted) best[threadIdx.x] = keys[threadIdx.x];
  } else {
    if (threadIdx.x < wanted) best[threadIdx.x] = 0;
    __syncthreads();
    if (threadIdx.x < count) {
      const uint64_t key = keys[threadIdx.x];
      int place = 0;
#pragma unroll 8
      for (int other = 0; other < count; ++other) place += keys[other] > key;
      if (key != 0 && place < wanted) best[place] = key;
    }
  }
  __syncthreads();
}

// The shared memory of a block that selects.
struct Selection {
  static constexpr int room = 1024;
  uint64_t passed[room], bestGroups[searchThreads], bestRows[searchThreads];
  int passedCount;
};

// As rankKeys, for any number of keys. Only those above a bar are ranked, and the threads' own greatest keys give one
// that few pass. If too many do, those that found room give a higher bar.
template <class KeyAt>
__device__ __forceinline__ void findBest(Selection& shared, int count, KeyAt keyAt, uint64_t* best, int wanted) {
  constexpr int room = Selection::room;
  uint64_t* passed = shared.passed;
  int& passedCount = shared.passedCount;
  uint64_t greatest = 0;
#pragma unroll 4
  for (int i = threadIdx.x; i < count; i += searchThreads) greatest = max(greatest, keyAt(i));
  passed[threadIdx.x] = greatest;
  rankKeys(passed, min(count, searchThreads), best, wanted);
  if (count <= searchThreads) return;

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

// One query's scores, for `rows` rows from `firstRow` on, and its outputs, which hold the best rows before those.
struct Ranking {
  const float *scores, *peaks;
  int* outIndices;
  float* outScores;
  int firstRow, rows, topK;

  __device__ __forceinline__ void moveTo(int query, int pitch) {
    scores += size_t(query) * pitch, peaks += size_t(query) * (pitch / groupRows);
    outIndices += size_t(query) * topK, outScores += size_t(query) * topK;
  }

  __device__ __forceinline__ int groups() const { return (rows + groupRows - 1) / groupRows; }

  __device__ __forceinline__ uint64_t earlierKey(int slot) const {
    return slot < firstRow ? makeKey(outScores[slot], outIndices[slot]) : 0;
  }

  __device__ __forceinline__ uint64_t rowKey(int group, int member) const {
    const int row = group * groupRows + member;
    return row >= 0 && row < rows ? makeKey(scores[row], firstRow + row) : 0;
  }

  __device__ __forceinline__ void findBestRows(Selection& shared) const {
    findBest(shared, groups(), [&](int group) { return makeKey(peaks[group], group); }, shared.bestGroups, topK);
    const auto keyAt = [&](int i) {
      const int earlier = i - topK * groupRows;
      return earlier >= 0 ? earlierKey(earlier) : rowKey(indexOf(shared.bestGroups[i / groupRows]), i % groupRows);
    };
    findBest(shared, topK * (groupRows + 1), keyAt, shared.bestRows, topK);
  }

  __device__ __forceinline__ void write(const Selection& shared) const {
    if (threadIdx.x < topK) {
      outIndices[threadIdx.x] = indexOf(shared.bestRows[threadIdx.x]);
      outScores[threadIdx.x] = scoreOf(shared.bestRows[threadIdx.x]);
    }
  }
};

// A block has one query. `listed` is as for batchScores.
__global__ void __launch_bounds__(searchThreads, 4)
    selectBest(const float* __restrict__ scores, const float* __restrict__ peaks, int* outIndices, float* outScores,
               const int* __restrict__ listed, int firstRow, int rows, int pitch, int topK) {
  __shared__ Selection shared;
  if (listed && blockIdx.x >= listed[0]) return;
  Ranking ranking{scores, peaks, outIndices, outScores, firstRow, rows, topK};
  ranking.moveTo(listed ? listed[1 + blockIdx.x] : blockIdx.x, pitch);
  ranking.findBestRows(shared);
  ranking.write(shared);
}

// The rows whose estimates reach a bar.
struct Candidates {
  int rows[mostRescored];
  union {
    int groups[mostRescored];
    float scores[mostRescored];
  };
  int groupCount, rowCount;

  // Returns their number. If that is above `most`, it is only a lower bound, and the list is incomplete.
  __device__ __forceinline__ int gather(const Ranking& ranking, float bar, int most) {
    const uint64_t least = makeKey(bar, INT32_MAX);
    __syncthreads();
    if (threadIdx.x == 0) groupCount = rowCount = 0;
    __syncthreads();
#pragma unroll 4
    for (int group = threadIdx.x; group < ranking.groups(); group += searchThreads) {
      const int slot = makeKey(ranking.peaks[group], group) >= least ? atomicAdd(&groupCount, 1) : most;
      if (slot < most) groups[slot] = group;
    }
    __syncthreads();
    if (groupCount > most) return groupCount;
#pragma unroll 4
    for (int i = threadIdx.x; i < groupCount * groupRows; i += searchThreads) {
      const uint64_t key = ranking.rowKey(groups[i / groupRows], i % groupRows);
      const int slot = key >= least ? atomicAdd(&rowCount, 1) : most;
      if (slot < most) rows[slot] = indexOf(key);
    }
    __syncthreads();
    return rowCount;
  }
};

// As selectBest, from estimates that are within `error` of the scores. If the K-th best estimate is E, then K rows
// score at least E - error, and a row whose estimate is below E - 2 * error scores less. The others are scored in fp32.
// If they are more than `most`, the query is added to `crowded`, a count and a list, and its outputs are left as they
// are.
__global__ void __launch_bounds__(searchThreads, 4)
    rescoreBest(const float* __restrict__ queries, const float* __restrict__ db, const float* __restrict__ estimates,
                const float* __restrict__ peaks, int* outIndices, float* outScores, int* crowded, int dim, int firstRow,
                int rows, int pitch, int topK, float error, int most, bool inFours) {
  __shared__ Selection shared;
  __shared__ Candidates candidates;
  Ranking ranking{estimates, peaks, outIndices, outScores, firstRow, rows, topK};
  ranking.moveTo(blockIdx.x, pitch);

  // The K-th best of the earlier rows is a bar that costs nothing to find, and it is usually high enough.
  const int few = min(most, 2 * topK + groupRows);
  int count = firstRow > 0 ? candidates.gather(ranking, ranking.outScores[topK - 1] - error, few) : few + 1;
  if (count > few) {
    ranking.findBestRows(shared);
    count = candidates.gather(ranking, scoreOf(shared.bestRows[topK - 1]) - 2 * error, most);
  }
  if (count > most) {
    if (threadIdx.x == 0) crowded[1 + atomicAdd(crowded, 1)] = blockIdx.x;
    return;
  }

  const float* query = queries + size_t(blockIdx.x) * dim;
  for (int first = threadIdx.x / 32 * (32 / rowLanes); first < count; first += searchThreads / rowLanes) {
    const int i = first + threadIdx.x % 32 / rowLanes;
    const float score = cosineOf<6>(query, db + size_t(candidates.rows[min(i, count - 1)]) * dim, dim, inFours);
    if (i < count && threadIdx.x % rowLanes == 0) candidates.scores[i] = score;
  }
  __syncthreads();
  const auto keyAt = [&](int i) {
    return i < count ? makeKey(candidates.scores[i], candidates.rows[i]) : ranking.earlierKey(i - count);
  };
  findBest(shared, firstRow > 0 ? count + topK : count, keyAt, shared.bestRows, topK);
  ranking.write(shared);
}

namespace {

/// A search's arguments and workspace. A slab is the rows and the queries that are searched at one time.
struct Search {
  Call& call;
  const float *queries, *db;
  int* outIndices;
  float* outScores;
  int dim, topK, multiprocessors;
  Plan plan;
  bool inFours = dim % 4 == 0 && isAligned(queries, 16) && isAligned(db, 16);
  float* scores = call.borrow(size_t(plan.queries) * plan.rows);
  float* peaks = call.borrow(size_t(plan.queries) * plan.rows / groupRows);
  float* unitRows = plan.packsRows() ? borrowPacked(plan.rows) : nullptr;
  float* unitQueries = plan.depth ? borrowPacked(plan.queries) : nullptr;
  int* crowded = plan.estimates() ? reinterpret_cast<int*>(call.borrow(1 + plan.queries)) : nullptr;

  float* borrowPacked(int count) const {
    static_assert(tileSide == estimateTile);
    return call.borrow(size_t(divideUp(count, tileSide)) * tileSide * plan.depth);
  }

  void pack(const float* vectors, float* packed, int count) const {
    if (plan.estimates()) packForEstimates(call, vectors, packed, dim, count);
    if (plan.method == Method::Multiply)
      call.launch(packUnitVectors, divideUp(count, tileSide) * (tileSide / groupRows), searchThreads, 0, vectors,
                  packed, dim, plan.depth, count);
  }

  void searchSlab(int firstRow, int rows, int firstQuery, int count) const {
    const float *someRows = db + size_t(firstRow) * dim, *someQueries = queries + size_t(firstQuery) * dim;
    int* indices = outIndices + size_t(firstQuery) * topK;
    float* best = outScores + size_t(firstQuery) * topK;
    const int groups = divideUp(rows, groupRows);
    const auto scoreBatches = [&](int blocks) {
      call.launch(batchScores, blocks, batchThreads, 0, someQueries, someRows, scores, peaks, crowded, dim, rows, count,
                  plan.rows, inFours);
    };
    switch (plan.method) {
    case Method::Stream:
      if (rows > 0)
        call.launch(streamScores, groups * count, searchThreads, 0, someQueries, someRows, scores, peaks, dim, rows,
                    count, plan.rows, inFours);
      break;
    case Method::Batch: scoreBatches(divideUp(groups * divideUp(count, rowLanes), batchThreads / 32)); break;
    case Method::Multiply:
      call.launch(multiplyScores, dim3(divideUp(count, tileSide), divideUp(rows, tileSide)), searchThreads, 0,
                  reinterpret_cast<const float4*>(unitQueries), reinterpret_cast<const float4*>(unitRows), scores,
                  peaks, plan.depth, count, plan.rows);
      break;
    case Method::Estimate:
    case Method::EstimatePacked:
      if (plan.packsRows())
        estimateFromPacked(call, unitQueries, unitRows, scores, peaks, crowded, dim, rows, count, plan.rows);
      else
        estimateFromFloats(call, unitQueries, someRows, scores, peaks, crowded, dim, rows, count, plan.rows);
      // A row costs far more to score by itself than in a batch, so that is done for only one in 16.
      call.launch(rescoreBest, count, searchThreads, 0, someQueries, db, scores, peaks, indices, best, crowded, dim,
                  firstRow, rows, plan.rows, topK, estimateError(dim), min(mostRescored, max(rows / 16, 4 * topK)),
                  inFours);
      scoreBatches(batchBlocks * multiprocessors);
      break;
    }
    call.launch(selectBest, count, searchThreads, 0, scores, peaks, indices, best, crowded, firstRow, rows, plan.rows,
                topK);
  }

  void run(int dbSize, int queryCount) const {
    int firstRow = 0;
    do { // An empty database takes one iteration too, which fills the outputs.
      const int rows = min(plan.rows, dbSize - firstRow);
      if (plan.packsRows()) pack(db + size_t(firstRow) * dim, unitRows, rows);
      for (int firstQuery = 0, count = 0; firstQuery < queryCount; firstQuery += count) {
        count = min(plan.queries, queryCount - firstQuery);
        if (firstRow == 0 || count < queryCount) pack(queries + size_t(firstQuery) * dim, unitQueries, count);
        searchSlab(firstRow, rows, firstQuery, count);
      }
      firstRow += rows;
    } while (firstRow < dbSize && !call.failed());
  }
};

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
  const int multiprocessors = call.multiprocessors();
  if (call.failed()) return call.status();

  const Plan plan = planSearch(dim, divideUp(dim, tileDepth) * tileDepth, db_size, n_queries, top_k, multiprocessors);
  Search{call, queries, db, out_indices, out_scores, dim, top_k, multiprocessors, plan}.run(db_size, n_queries);
  return call.status();
}
