// Batched thin SVD by one-sided Jacobi rotations. The columns of a tall A are rotated in pairs until they are
// orthogonal, and those of the identity with them: that leaves U S and V. A wide matrix is transposed first.
//
// A warp has one pair of columns. A block has 1 to 32 matrices, whose elements are interleaved, so a warp reads
// consecutive words whatever the shape. With 32 small matrices a lane has one to itself, and needs no shuffles.
#include "call.h"

#include <cfloat>

namespace tile_cuda {

constexpr int maxColumns = 32;
// A squared length that counts as zero, once the largest element is about 1.
constexpr float negligible = 0x1p-60f;

// A block's working copy. Each column holds one of A, one of V, its singular value and a spare number.
struct Columns {
  float* words;
  int length, count; // Of A's columns.
  int slots;         // The number of matrices: a power of two.

  __host__ __device__ int pitch() const { return (length + count + 2) * slots; }
  __device__ float* operator[](int column) const { return words + column * pitch(); }
  __device__ float& at(int column, int row, int slot) const { return words[column * pitch() + row * slots + slot]; }
  __device__ int ownSlot() const { return threadIdx.x & (slots - 1); }
  __device__ float& value(int column, int slot) const { return at(column, length + count, slot); }
  __device__ float& spare(int column) const { return at(column, length + count + 1, ownSlot()); }

  // Over the lanes that have the same matrix.
  template <class... Floats>
  __device__ void sum(Floats&... x) const {
#pragma unroll 1
    for (int distance = 16; distance >= slots; distance /= 2) ((x += __shfl_xor_sync(~0u, x, distance)), ...);
  }

  __device__ float dot(int p, int q) const {
    float total = 0;
    for (int i = threadIdx.x % 32; i < length * slots; i += 32) total += (*this)[p][i] * (*this)[q][i];
    sum(total);
    return total;
  }

  __device__ void scale(int column, float factor) const {
    for (int i = threadIdx.x % 32; i < length * slots; i += 32) (*this)[column][i] *= factor;
  }
};

// Slots past `present` repeat the last matrix.
__device__ __forceinline__ void loadMatrices(const Columns& work, const float* matrices, int rows, int cols,
                                             int present) {
  for (int i = threadIdx.x; i < work.slots * rows * cols; i += blockDim.x) {
    const int slot = i / (rows * cols), element = i % (rows * cols), row = element / cols, col = element % cols;
    const float x = matrices[min(slot, present - 1) * rows * cols + element];
    work.at(rows >= cols ? col : row, rows >= cols ? row : col, slot) = x;
  }
  for (int column = threadIdx.x / 32; column < work.count; column += blockDim.x / 32)
    for (int row = threadIdx.x % 32 / work.slots; row < work.count; row += 32 / work.slots)
      work.at(column, work.length + row, work.ownSlot()) = row == column;
  __syncthreads();
}

// Divides each matrix by a power of two near its largest element, so that no square overflows, and returns that.
__device__ __forceinline__ float removeScale(const Columns& work) {
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  for (int column = warp; column < work.count; column += blockDim.x / 32) {
    float peak = 0;
    for (int i = lane; i < work.length * work.slots; i += 32) peak = fmaxf(peak, fabsf(work[column][i]));
    for (int distance = 16; distance >= work.slots; distance /= 2)
      peak = fmaxf(peak, __shfl_xor_sync(~0u, peak, distance));
    if (lane < work.slots) work.spare(column) = peak;
  }
  __syncthreads();
  float peak = FLT_MIN;
  for (int column = 0; column < work.count; ++column) peak = fmaxf(peak, work.spare(column));
  const int exponent = min(__float_as_int(peak) >> 23, 253);
  for (int column = warp; column < work.count; column += blockDim.x / 32)
    work.scale(column, __int_as_float((254 - exponent) << 23));
  __syncthreads();
  return __int_as_float(exponent << 23);
}

// Makes two columns orthogonal, or returns false if they are so already.
__device__ __forceinline__ bool rotate(const Columns& work, float* __restrict__ left, float* __restrict__ right,
                                       float tolerance) {
  float pp = 0, pq = 0, qq = 0;
  for (int i = threadIdx.x % 32; i < work.length * work.slots; i += 32) {
    const float x = left[i], y = right[i];
    pp += x * x, pq += x * y, qq += y * y;
  }
  work.sum(pp, pq, qq);
  if (!(fminf(pp, qq) > negligible && fabsf(pq) * rsqrtf(pp * qq) > tolerance)) return false;

  const float cotangent = __fdividef(qq - pp, 2 * pq); // Of twice the angle.
  const float tangent = copysignf(__fdividef(1, fabsf(cotangent) + sqrtf(1 + cotangent * cotangent)), cotangent);
  const float cosine = rsqrtf(1 + tangent * tangent), sine = tangent * cosine;
  // As a correction to the old values, so that a rounded cosine does not stretch them.
  const float halfTangent = __fdividef(sine, 1 + cosine);
  for (int i = threadIdx.x % 32; i < (work.length + work.count) * work.slots; i += 32) {
    const float x = left[i], y = right[i];
    left[i] = x - sine * (y + halfTangent * x);
    right[i] = y + sine * (x - halfTangent * y);
  }
  return true;
}

// A sweep is a round-robin tournament: one column stays, the others go round, and an odd one sits out.
__device__ __forceinline__ void orthogonalise(const Columns& work, int maxSweeps, float tolerance) {
  const int warp = threadIdx.x / 32, rounds = blockDim.x / 16 - 1;
  int p = warp, q = rounds - warp;
  for (int sweep = 0; sweep < maxSweeps; ++sweep) {
    bool rotated = false;
    for (int round = 0; round < rounds; ++round) {
      if (max(p, q) < work.count) rotated |= rotate(work, work[p], work[q], tolerance);
      p = p + 1 == rounds ? 0 : p + 1;
      if (warp > 0) q = q + 1 == rounds ? 0 : q + 1;
      __syncthreads();
    }
    if (!__syncthreads_or(rotated)) break;
  }
}

// Splits each column into its length and a unit vector, or zeros.
__device__ __forceinline__ void normalise(const Columns& work, float unit) {
  for (int column = threadIdx.x / 32; column < work.count; column += blockDim.x / 32) {
    const float squares = work.dot(column, column), value = squares <= negligible ? 0 : sqrtf(squares) * unit;
    work.scale(column, value == 0 ? 0 : 1 / sqrtf(squares));
    if (threadIdx.x % 32 < work.slots) work.value(column, work.ownSlot()) = value;
  }
  __syncthreads();
}

// In each matrix where it `isMissing`, makes `column` a unit vector that is orthogonal to the others. It starts as the
// axis, among the first `count`, that they cover least; at least 1 / count of its square is then left.
__device__ __forceinline__ void complete(const Columns& work, int column, bool isMissing) {
  const int slot = work.ownSlot(), firstRow = threadIdx.x / work.slots, rowStep = blockDim.x / work.slots;
  for (int row = firstRow; row < work.count; row += rowStep) {
    float cover = 0;
    for (int other = 0; other < work.count; ++other) cover += work.at(other, row, slot) * work.at(other, row, slot);
    work.spare(row) = cover;
  }
  __syncthreads();
  int axis = 0;
  for (int row = 1; row < work.count; ++row)
    if (work.spare(row) < work.spare(axis)) axis = row;
  for (int row = firstRow; isMissing && row < work.length; row += rowStep) work.at(column, row, slot) = row == axis;
  __syncthreads();

  // The second pass of Gram-Schmidt removes what rounding left of the first.
  for (int pass = 0; pass < 2; ++pass) {
    for (int other = threadIdx.x / 32; other < work.count; other += blockDim.x / 32) {
      const float overlap = other == column ? 0 : work.dot(other, column);
      if (threadIdx.x % 32 < work.slots) work.spare(other) = overlap;
    }
    __syncthreads();
    for (int row = firstRow; isMissing && row < work.length; row += rowStep) {
      float shadow = 0;
      for (int other = 0; other < work.count; ++other) shadow += work.spare(other) * work.at(other, row, slot);
      work.at(column, row, slot) -= shadow;
    }
    __syncthreads();
  }
  if (threadIdx.x < 32) {
    const float squares = work.dot(column, column);
    if (isMissing) work.scale(column, 1 / sqrtf(fmaxf(squares, negligible)));
  }
  __syncthreads();
}

__device__ __forceinline__ void storeSorted(const Columns& work, float* u, float* s, float* vt, int rows, int cols,
                                            int present) {
  __shared__ int columnAt[32 * maxColumns]; // By slot, then by place.
  const int k = work.count;
  for (int i = threadIdx.x; i < present * k; i += blockDim.x) {
    const int slot = i / k, column = i % k;
    // Bits order as lengths do, and give a NaN a place too.
    const unsigned own = __float_as_uint(work.value(column, slot));
    int place = 0;
    for (int other = 0; other < k; ++other) {
      const unsigned theirs = __float_as_uint(work.value(other, slot));
      place += theirs > own || (theirs == own && other < column);
    }
    columnAt[slot * k + place] = column;
    s[slot * k + place] = __uint_as_float(own);
  }
  __syncthreads();
  const int uStart = rows >= cols ? 0 : work.length, vStart = work.length - uStart;
  for (int i = threadIdx.x; i < present * rows * k; i += blockDim.x) {
    const int slot = i / k / rows;
    u[i] = work.at(columnAt[slot * k + i % k], uStart + i / k % rows, slot);
  }
  for (int i = threadIdx.x; i < present * k * cols; i += blockDim.x)
    vt[i] = work.at(columnAt[i / cols], vStart + i % cols, i / cols / k);
}

// The block has a warp for every two columns.
__device__ __forceinline__ void decompose(const Columns& work, const float* matrices, float* u, float* s, float* vt,
                                          int rows, int cols, int batch, int maxSweeps, float tolerance) {
  const size_t first = size_t(blockIdx.x) * work.slots;
  const int present = min(work.slots, batch - int(first)), k = work.count;
  loadMatrices(work, matrices + first * rows * cols, rows, cols, present);
  const float unit = removeScale(work);
  orthogonalise(work, maxSweeps, tolerance);
  normalise(work, unit);
  for (int column = 0; column < k; ++column) {
    const bool isMissing = work.value(column, work.ownSlot()) == 0;
    if (__any_sync(~0u, isMissing)) complete(work, column, isMissing); // Every warp sees every matrix.
  }
  storeSorted(work, u + first * rows * k, s + first * k, vt + first * k * cols, rows, cols, present);
}

__global__ void __launch_bounds__(16 * maxColumns, 2)
    jacobiInShared(const float* __restrict__ matrices, float* __restrict__ u, float* __restrict__ s,
                   float* __restrict__ vt, int rows, int cols, int batch, int maxSweeps, float tolerance, int slots) {
  extern __shared__ float words[];
  const Columns work{words, max(rows, cols), min(rows, cols), slots};
  decompose(work, matrices, u, s, vt, rows, cols, batch, maxSweeps, tolerance);
}

// For a matrix that shared memory cannot hold.
__global__ void __launch_bounds__(16 * maxColumns, 2)
    jacobiInGlobal(const float* __restrict__ matrices, float* __restrict__ u, float* __restrict__ s,
                   float* __restrict__ vt, int rows, int cols, int batch, int maxSweeps, float tolerance,
                   float* workspace) {
  Columns work{workspace, max(rows, cols), min(rows, cols), 1};
  work.words += size_t(blockIdx.x) * work.count * work.pitch();
  decompose(work, matrices, u, s, vt, rows, cols, batch, maxSweeps, tolerance);
}

} // namespace tile_cuda

cudaError_t tile_batch_svd(const float* matrices, float* U, float* S, float* Vt, int rows, int cols, int batch,
                           int max_iters, float tol, cudaStream_t stream) {
  using namespace tile_cuda;
  static_assert(maxColumns == TILE_SVD_MAX_SHORT_SIDE);
  Call call("tile_batch_svd", stream);
  call.requireRange("rows", rows, 0, TILE_SVD_MAX_LONG_SIDE);
  call.requireRange("cols", cols, 0, rows > maxColumns ? maxColumns : TILE_SVD_MAX_LONG_SIDE);
  call.requireRange("batch", batch);
  if (call.failed() || batch == 0 || rows == 0 || cols == 0) return call.status();
  call.requireRange("max_iters", max_iters, 1);
  call.require(tol >= 0, "tol must be at least 0");
  call.requirePointer("matrices", matrices);
  call.requirePointer("U", U);
  call.requirePointer("S", S);
  call.requirePointer("Vt", Vt);

  constexpr int sharedFloats = 11 << 10, workspaceFloats = 48 << 20;
  const int k = min(rows, cols), threads = 32 * divideUp(k, 2);
  const int floats = k * Columns{nullptr, max(rows, cols), k, 1}.pitch();
  const float tolerance = tol > 2 * FLT_EPSILON ? tol : 2 * FLT_EPSILON; // Rounding hides any smaller cosine.
  if (floats <= sharedFloats) {
    // Many matrices to a block make the least work, and few the shortest wait.
    const int blocksWanted = 2 * call.multiprocessors();
    int slots = 32;
    while (slots > 1 && (slots * floats > sharedFloats || divideUp(batch, slots) < blocksWanted)) slots /= 2;
    call.launch(jacobiInShared, divideUp(batch, slots), threads, slots * floats * sizeof(float), matrices, U, S, Vt,
                rows, cols, batch, max_iters, tolerance, slots);
    return call.status();
  }
  const int atOnce = min(batch, workspaceFloats / floats);
  float* workspace = call.borrow(size_t(atOnce) * floats);
  for (size_t first = 0; first < size_t(batch); first += atOnce) {
    const int count = min(atOnce, batch - int(first));
    call.launch(jacobiInGlobal, count, threads, 0, matrices + first * rows * cols, U + first * rows * k, S + first * k,
                Vt + first * k * cols, rows, cols, count, max_iters, tolerance, workspace);
  }
  return call.status();
}
