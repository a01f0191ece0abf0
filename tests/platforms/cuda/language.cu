// The order of evaluation, conversions, and the choice among overloads.
#include "put.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <limits>
#include <stdint.h>

struct Pair {
  int a, b;
  __device__ Pair(int a = 0, int b = 0) : a(a), b(b) {}
  __device__ Pair& operator+=(int x) { return a += x, *this; }
  __device__ Pair& operator=(int x) { return a = x, *this; }
  __device__ Pair& operator<<(int x) { return a = a * 10 + x, *this; }
  __device__ int operator[](int x) const { return a * 10 + x; }
  __device__ int operator()(int x, int y) const { return a * 100 + x * 10 + y; }
  __device__ int with(int x) const { return a * 10 + x; }
};
__device__ void operator-=(Pair& p, int x) { p.a -= x; }
__device__ int operator*(Pair p, Pair q) { return p.a * 10 + q.a; }
__device__ int next(int& i) { return ++i; }
__device__ int digits(int a, int b, int c) { return a * 100 + b * 10 + c; }

__global__ void __launch_bounds__(1) order_that_cpp_fixes(int* out) {
  START;
  Pair p[4] = {1, 2, 3, 4};
  int v[4] = {1, 2, 3, 4}, i = zero;
  p[next(i)] += next(i); PUT(digits(p[1].a, p[2].a, i));
  i = zero; p[next(i)] -= next(i); PUT(digits(p[1].a, p[2].a, i));
  i = zero; p[next(i)] = next(i); PUT(digits(p[1].a, p[2].a, i));
  i = zero; p[i++] += v[i]; PUT(p[0].a);
  i = zero; p[next(i)].operator+=(next(i)); PUT(digits(p[1].a, p[2].a, i));
  i = zero; p[next(i)] = Pair(next(i), 0); PUT(digits(p[1].a, p[2].a, i));
  i = zero; v[next(i)] = next(i); PUT(digits(v[1], v[2], i));
  i = zero; v[next(i)] += next(i); PUT(digits(v[1], v[2], i));
  i = zero; PUT((Pair() << next(i) << next(i)).a);
  i = zero; PUT(p[next(i)][next(i)]);
  i = zero; PUT(p[next(i)].with(next(i)));
  i = zero; PUT(next(i) << next(i));
  i = zero; PUT((v + next(i))[next(i) - 2]);
  i = zero; PUT((i += 1, i + 0)[v + (i *= 2, i - 1)]);
  i = zero; Pair braced{next(i), next(i)}; PUT(braced.a * 10 + braced.b);
  __half h[3] = {1, 2, 3};
  i = zero; h[next(i)] += __half(next(i)); PUT(int(h[1]) * 10 + int(h[2]));
}

__global__ void __launch_bounds__(1) order_that_nvcc_chooses(int* out) {
  START;
  int i = zero;
  PUT(digits(next(i), next(i), next(i)));
  i = zero; PUT(digits(i++, i++, i++));
  i = zero; PUT(digits(i, next(i), i));
  i = zero; Pair made(next(i), next(i)); PUT(made.a * 10 + made.b);
  i = zero; PUT(Pair(next(i)) * Pair(next(i)));
  i = zero; PUT(Pair(5)(next(i), next(i)));
  i = zero; int2 two = make_int2(next(i), next(i)); PUT(two.x * 10 + two.y);
  i = zero; PUT(next(i) * 10 - next(i));
  i = zero; PUT(i + next(i));
  i = zero; PUT(next(i) + i);
  i = zero; PUT(i * 10 + next(i));
  i = zero; PUT(i < next(i));
  i = zero; i += next(i); PUT(i);
  i = zero; i = i + next(i); PUT(i);
  i = zero; PUT(max(next(i), 5 - 2 * next(i)));
  int* cell = out + 1000;
  *cell = zero; PUT(*cell + 10 * (atomicAdd(cell, 1) + 1)); *cell = -7;
}

__global__ void __launch_bounds__(1) conversions(int* out) {
  START;
  const float big = 3e9f + zero, minus = -1.5f + zero, some = 300.7f + zero;
  PUT(int(big)); PUT(unsigned(minus)); PUT((unsigned char)some); PUT((signed char)some); PUT((unsigned char)minus);
  PUT(short(big)); PUT((unsigned short)minus); PUT(char(200 + zero)); PUT(int((unsigned long long)minus));
  PUT(bool(0.5f + zero)); PUT((1 + zero) << (33 + zero)); PUT((-8 + zero) >> (40 + zero)); PUT((-7 + zero) / 2); PUT((-7 + zero) % 2);
  unsigned char byte = 250 + zero; byte += 10.5f; PUT(byte);
  int whole = 7 + zero; whole *= 0.5; PUT(whole);
  whole = -7 + zero; whole /= 2u; PUT(whole);
  short narrow = -32768 + zero; narrow >>= 1u; PUT(narrow);
  bool flag = zero; flag += 2; flag &= 2; PUT(flag);
  enum Unsigned { A, B }; PUT(Unsigned(zero) - 1 < 0);
  PUT(sizeof(long)); PUT(sizeof(wchar_t)); PUT(sizeof(long double) >= 8); PUT(alignof(double4)); PUT(alignof(long2)); PUT(alignof(char4));
  PUT(alignof(short4)); PUT(alignof(float3)); PUT(alignof(__half2)); PUT(sizeof(1 ? 'a' : 'b'));
  PUT((unsigned char)__half(some)); PUT((signed char)__half(some)); PUT(short(__half(40000.f + zero))); PUT(unsigned(__half(minus)));
  PUT((unsigned char)__nv_bfloat16(some)); PUT(short(__nv_bfloat16(big))); PUT(bool(__half(-0.0f * (1 + zero))));
  BITS(__half(2049 + zero)); BITS(__half(1.00048828125 + 1e-12 + zero)); BITS(__nv_bfloat16(16842753 + zero));
}

__global__ void __launch_bounds__(1) overloads(int* out) {
  START;
  const float x = 2.5f + zero;
  const int n = -3 + zero;
  PUT(sizeof(pow(x, 2))); PUT(sizeof(pow(x, 2.0))); PUT(sizeof(pow(2, x))); PUT(sizeof(std::pow(x, n))); PUT(sizeof(pow(x, 2u)));
  PUT(sizeof(sqrt(n))); PUT(sizeof(fmax(x, 0))); PUT(sizeof(fabs(n))); PUT(sizeof(fma(x, x, 1))); PUT(sizeof(fmod(x, 2)));
  PUT(sizeof(rsqrt(x))); PUT(sizeof(exp10(x))); PUT(sizeof(copysign(x, 1.0))); PUT(sizeof(ldexp(x, 1))); PUT(sizeof(atan2(x, 1)));
  PUT(sizeof(max(x, 1.0))); PUT(sizeof(abs(x))); PUT(sizeof(abs(short(n)))); PUT(sizeof(abs(long(n)))); PUT(sizeof(round(x)));
  PUT(min(n, 2u)); PUT(max(n, 2u)); PUT(min(char(n), char(2))); PUT(int(min(long(n), 2ul))); PUT(int(2 * abs(-x)));
  PUT(isinf(-x / zero)); PUT(signbit(-x)); PUT(isnan(zero / float(zero))); PUT(__isinff(-x / zero)); PUT(__signbitf(-x) != 0);
  PUT(__popc(char(n))); PUT(__clz(short(n))); PUT(__ffs(1ull << 40 | zero)); PUT(__mul24(n, 1 << 23)); PUT(lround(-x)); PUT(lrint(x));
  PUT(sizeof(__shfl_sync(1, short(n), 0))); PUT(sizeof(warpSize)); PUT(threadIdx.x - 1 < 0); PUT(n / warpSize); PUT(n % blockDim.x);
  PUT(std::numeric_limits<__half>::is_specialized); PUT(std::numeric_limits<char>::is_signed); PUT(std::numeric_limits<const int>::digits);
}

__global__ void __launch_bounds__(1) macros(int* out) {
  START;
  PUT(__cplusplus); PUT(__GNUC__); PUT(CUDART_VERSION); PUT(__WORDSIZE); PUT(RAND_MAX);
#if __BYTE_ORDER == __BIG_ENDIAN || BYTE_ORDER == BIG_ENDIAN || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
  PUT(1);
#endif
#if UINTPTR_MAX > 0xffffffff && INTPTR_MAX == INT64_MAX && PTRDIFF_MAX == INT64_MAX && LONG_BIT == 64
  PUT(2);
#endif
#if CUDA_VERSION >= 11000
  PUT(3);
#endif
#if defined(__clang__) || defined(__CUDA__) || defined(__NVPTX__) || defined(__llvm__) || defined(__CUDACC_RTC__)
  PUT(4);
#endif
#if defined(__linux__) && defined(__x86_64__) && defined(__LP64__) && defined(__NVCC__) && defined(__GLIBC__)
  PUT(5);
#endif
#if defined(__CUDA_FP16_TYPES_EXIST__) && defined(__CUDA_BF16_TYPES_EXIST__) && !defined(__CUDA_FP8_TYPES_EXIST__)
  PUT(6);
#endif
#if defined(__cpp_concepts) || defined(__cpp_consteval) || defined(NDEBUG) || !defined(assert)
  PUT(7);
#endif
#ifndef FLT_MAX
#define FLT_MAX 1e30f
#endif
  BITS(FLT_MAX);
}
