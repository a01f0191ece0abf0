// What the probes of the intrinsics table may use. nvcc and tilescope both read it.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuComplex.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/functional>
#include <cuda/pipeline>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda_pipeline.h>
#include <float.h>
#include <mma.h>
#include <type_traits>

namespace cg = cooperative_groups;
namespace wmma = nvcuda::wmma;

// Zeros, infinities, NaN, ties, subnormals, and the ends of each type's range. Neighbours are often opposites.
__device__ const double reals[64] = {
    0.0, -0.0, 1, -1, INFINITY, -INFINITY, NAN, 2, 0.5, -0.5, 1.5, -1.5, 2.5, -2.5, 0.1, -0.3,
    0.7, -0.999, 1.0001, 3.14159265358979, -7.25, 10.3, 26.5, -33.3, 88.7, -100.1, 448, 470, -1000.5, 2049, 57344, -61440,
    65504, 65520, -70000.7, 8388607.5, 16777217, 2147483647.5, -2147483648.6, 4294967296.0, 1e10, -9.3e18, 1.8e19, 1e30,
    3.4028234e38, -3.4028234e38, 1e300, -1.7976931348623157e308, 1e-3, -1e-4, 6e-8, -2.9e-8, 1e-10, 1e-20, 1.2e-38, -1e-40,
    1.4e-45, 1e-300, -4.9e-324, 0.49999997, 0.33333333333333331, 1.00390625, 1.00048828125, 0.9375};
__device__ const unsigned words[64] = {
    0, 1, 0xffffffff, 2, 0x7fffffff, 0x80000000, 0x80000001, 3, 5, 6, 7, 8, 15, 16, 31, 32,
    33, 63, 64, 100, 127, 128, 255, 256, 2049, 2051, 0x7fff, 0x8000, 0xffff, 65519, 65520, 0x10000,
    0x7fffff, 0x800000, 0xffffff, 0x1000001, 0x1000003, 0xfeffffff, 0xfffffffe, 0xffffff80, 0xffff8000, 0xfffff7ff, 0x7f7f7f7f, 0x80808080,
    0x7fff8000, 0x80007fff, 0x00ff00ff, 0xff00ff00, 0x55555555, 0xaaaaaaaa, 0x01020304, 0xfcfdfeff, 0x12345678, 0x9abcdef0, 0xdeadbeef, 0x3f800000,
    0x7f800000, 0x40490fdb, 0x7fffffc0, 0xffffff7f, 0x6b8b4567, 0x327b23c6, 0xc43c9869, 0x80017ffe};

// The thread's first, second or third operand. Some threads get the same one twice, and some two neighbours.
template <class T> __device__ T edge(int operand) {
  const int t = threadIdx.x;
  const int at = (operand == 0 ? t : operand == 2 ? t * 13 + 5 : t % 4 == 0 ? t : t % 4 == 1 ? t - 1 : t * 23 + 9) % 64;
  if constexpr (std::is_same_v<T, double>) return reals[at];
  else if constexpr (!std::is_integral_v<T>) return T(float(reals[at]));
  else if constexpr (sizeof(T) == 4) return words[at];
  else return at < 8 ? int(words[at]) * 0x100000001ull - at / 5 * words[at] : (unsigned long long)words[at] << 32 | words[at * 5 % 64];
}

template <class T> using Complex = std::conditional_t<sizeof(T) == 4, float2, double2>;
__device__ inline unsigned bitsOf(half2 pair) { return __half_as_ushort(pair.x) | unsigned(__half_as_ushort(pair.y)) << 16; }

// Each call fills a row of 64 values, and notes whether they are integers or which kind of float.
struct Results {
  unsigned long long* values;
  char* kinds;
  int row;

  __device__ void note(char kind, unsigned long long bits) {
    if (threadIdx.x == 0) kinds[row] = kind;
    values[row++ * 64 + threadIdx.x] = bits;
  }
  __device__ void operator()(float x) { note('f', __float_as_uint(x)); }
  __device__ void operator()(double x) { note('d', __double_as_longlong(x)); }
  __device__ void operator()(half x) { note('h', __half_as_ushort(x)); }
  __device__ void operator()(__nv_bfloat16 x) { note('b', __bfloat16_as_ushort(x)); }
  template <class T> __device__ void operator()(T x) {
    if constexpr (std::is_integral_v<T>) {
      note('i', sizeof(T) == 8 ? (unsigned long long)x : unsigned(x));
    } else {
      (*this)(x.x), (*this)(x.y);
      if constexpr (sizeof(T) > 2 * sizeof(x.x)) (*this)(x.z);
      if constexpr (sizeof(T) > 3 * sizeof(x.x)) (*this)(x.w);
    }
  }
};

// `p` and `q` are tame numbers between 0.25 and 3. `cells` holds 256 scrambled words.
#define PROBE(name, Operand, ...)                                                                                      \
  __global__ void name(unsigned long long* values, char* kinds, Operand* cells) {                                      \
    typedef Operand T;                                                                                                 \
    Results put{values, kinds, 0};                                                                                     \
    const int t = threadIdx.x, lane = t % 32;                                                                          \
    const unsigned full = 0xffffffff;                                                                                  \
    const long long wide = edge<long long>(0);                                                                         \
    const T p = (t * 11 + 67) / 256.0f, q = (t * 37 % 64 * 11 + 71) / 256.0f;                                          \
    T x = edge<T>(0), y = edge<T>(1), z = edge<T>(2);                                                                  \
    int i = (t * 29 % 64 - 32) * (t % 3 == 0 ? 40 : t % 3 == 1 ? 5 : 1);                                               \
    __VA_ARGS__                                                                                                        \
  }

// An expression on the scalars x, y and z and the pairs a, b and c, in half and then in bfloat16.
#define IN(Scalar, Pair, ...)                                                                                          \
  {                                                                                                                    \
    const Scalar x = edge<Scalar>(0), y = edge<Scalar>(1), z = edge<Scalar>(2);                                        \
    const Pair a(x, y), b(y, z), c(z, x);                                                                              \
    put(__VA_ARGS__);                                                                                                  \
  }
#define both(...) IN(half, half2, __VA_ARGS__) IN(__nv_bfloat16, __nv_bfloat162, __VA_ARGS__)

// Each warp's matrices in shared memory. They hold small integers, so that every product is exact.
template <int M, int N, int K, class T, class Sum, class OrderA, class OrderB> struct Matrices {
  wmma::fragment<wmma::matrix_a, M, N, K, T, OrderA> a;
  wmma::fragment<wmma::matrix_b, M, N, K, T, OrderB> b;
  wmma::fragment<wmma::accumulator, M, N, K, Sum> c;
  typedef std::conditional_t<std::is_same_v<T, wmma::precision::tf32>, float, T> Factor;
  static constexpr bool byRows = std::is_same_v<OrderA, wmma::row_major>;

  template <int Count, class Element> __device__ static Element* fill(Element (&matrices)[Count], int modulus, int step) {
    for (int at = threadIdx.x; at < Count; at += 64) matrices[at] = Element(at * step % modulus - (sizeof(Element) == 1 ? 4 : 0));
    __syncthreads();
    return matrices + threadIdx.x / 32 * (Count / 2);
  }
  __device__ Sum* load(int modulus) {
    __shared__ __align__(32) Factor left[2 * M * K], right[2 * N * K];
    __shared__ __align__(32) Sum sums[2 * M * N];
    wmma::load_matrix_sync(a, fill(left, modulus, 3), byRows ? K : M);
    wmma::load_matrix_sync(b, fill(right, modulus, 5), std::is_same_v<OrderB, wmma::row_major> ? N : K);
    Sum* own = fill(sums, modulus, 2);
    wmma::load_matrix_sync(c, own, N, wmma::mem_row_major);
    return own;
  }
};

template <class Element> __device__ unsigned digest(const Element* elements, int count, int step = 1) {
  unsigned mixed = count;
  for (int at = 0; at < count; ++at) mixed = mixed * 257 + int(float(elements[at * step]));
  return mixed;
}

template <int M, int N, int K, class T, class Sum, class OrderA = wmma::row_major, class OrderB = wmma::col_major>
__device__ unsigned product() {
  Matrices<M, N, K, T, Sum, OrderA, OrderB> m;
  Sum* result = m.load(11);
  wmma::mma_sync(m.c, m.a, m.b, m.c);
  wmma::store_matrix_sync(result, m.c, m.byRows ? N : M, m.byRows ? wmma::mem_row_major : wmma::mem_col_major);
  __syncthreads();
  return digest(result + threadIdx.x % 32, M * N / 32, 32);
}

// Which elements each lane holds.
template <int M, int N, int K, class T, class Sum> __device__ uint3 layouts() {
  Matrices<M, N, K, T, Sum, wmma::row_major, wmma::col_major> m;
  m.load(127);
  return {digest(m.a.x, m.a.num_elements), digest(m.b.x, m.b.num_elements), digest(m.c.x, m.c.num_elements)};
}
