// cuRAND's device functions for its two commonest generators, XORWOW and Philox. States have cuRAND's layout and give
// its numbers, so arrays of them may pass between original and converted kernels.
#pragma once

struct __ts_spare_normals {
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
};
struct curandStateXORWOW {
  unsigned d, v[5];
  __ts_spare_normals __spare;
  double boxmuller_extra_double;
};
struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned STATE;
  __ts_spare_normals __spare;
  double boxmuller_extra_double;
};
typedef curandStateXORWOW curandState, curandState_t, curandStateXORWOW_t;
typedef curandStatePhilox4_32_10 curandStatePhilox4_32_10_t;

// XORWOW is Marsaglia's xorshift on 160 bits, plus a counter.
struct __ts_xorshift {
  unsigned a, b, c, d, e;
  __TS_BOTH __ts_xorshift next() const {
    const unsigned mixed = a ^ a >> 2;
    return {b, c, d, e, e ^ e << 4 ^ mixed ^ mixed << 1};
  }
};
constexpr unsigned __ts_xorwow_stride = 362437;

// A step is linear over GF(2). So 2^i steps are x^(2^i) modulo its characteristic polynomial, with the step for x.
template <int count> struct __ts_jumps {
  unsigned long long words[count][3];
  __TS_BOTH constexpr __ts_jumps() : words{{2}} {
    constexpr unsigned long long modulus[3] = {0x861003000060001ull, 0xf3c003500062121ull, 0x100000f0eull};
    for (int i = 1; i < count; ++i) {
      const unsigned long long* half = words[i - 1];
      unsigned long long low = 0, middle = 0, high = 0;
      for (int bit = 2 * 159; bit >= 0; --bit) {
        high = high << 1 | middle >> 63, middle = middle << 1 | low >> 63;
        low = low << 1 | (bit % 2 == 0 ? half[bit / 128] >> bit / 2 % 64 & 1 : 0);
        if (high >> 32) low ^= modulus[0], middle ^= modulus[1], high ^= modulus[2];
      }
      words[i][0] = low, words[i][1] = middle, words[i][2] = high;
    }
  }
};
template <int count> constexpr __ts_jumps<count> curand_jumps{};

// Takes `times` * 2^`scale` steps.
template <int count = 67 + 64> __TS_BOTH void __ts_jump(curandState* state, unsigned long long times, int scale) {
  __ts_xorshift now{state->v[0], state->v[1], state->v[2], state->v[3], state->v[4]};
  for (; times != 0; times >>= 1, ++scale) {
    if (times % 2 == 0) continue;
    __ts_xorshift sum{};
    for (int bit = 0; bit < 160; ++bit, now = now.next())
      if (curand_jumps<count>.words[scale][bit >> 6] >> (bit & 63) & 1)
        sum = {sum.a ^ now.a, sum.b ^ now.b, sum.c ^ now.c, sum.d ^ now.d, sum.e ^ now.e};
    now = sum;
  }
  state->v[0] = now.a, state->v[1] = now.b, state->v[2] = now.c, state->v[3] = now.d, state->v[4] = now.e;
}
template <class = void> __TS_BOTH void skipahead(unsigned long long n, curandState* state) {
  __ts_jump(state, n, 0);
  state->d += __ts_xorwow_stride * unsigned(n);
}
template <class = void> __TS_BOTH void skipahead_sequence(unsigned long long n, curandState* state) { __ts_jump(state, n, 67); }
template <class = void>
__TS_BOTH void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset, curandState* state) {
  const unsigned low = 1099087573u * (unsigned(seed) ^ 0xaad26b49u), high = 2591861531u * (unsigned(seed >> 32) ^ 0xf7dcefddu);
  curandState fresh{6615241u + low + high, {123456789u + low, 362436069u ^ low, 521288629u + high, 88675123u ^ high, 5783321u + low}};
  skipahead_sequence(sequence, &fresh);
  skipahead(offset, &fresh);
  *state = fresh;
}
__TS_INLINE unsigned curand(curandState* state) {
  const __ts_xorshift now = __ts_xorshift{state->v[0], state->v[1], state->v[2], state->v[3], state->v[4]}.next();
  state->v[0] = now.a, state->v[1] = now.b, state->v[2] = now.c, state->v[3] = now.d, state->v[4] = now.e;
  return now.e + (state->d += __ts_xorwow_stride);
}

// Philox is ten rounds on a 128-bit counter. This adds to the counter, and makes its four numbers.
__TS_INLINE void __ts_philox(curandStatePhilox4_32_10* state, unsigned long long blocks, unsigned long long sequences) {
  const unsigned long long low = ((unsigned long long)state->ctr.y << 32 | state->ctr.x) + blocks;
  const unsigned long long high = ((unsigned long long)state->ctr.w << 32 | state->ctr.z) + sequences + (low < blocks);
  uint4 now = state->ctr = {unsigned(low), unsigned(low >> 32), unsigned(high), unsigned(high >> 32)};
  uint2 key = state->key;
  for (int round = 0; round < 10; ++round) {
    const unsigned long long first = 0xD2511F53ull * now.x, second = 0xCD9E8D57ull * now.z;
    now = {unsigned(second >> 32) ^ now.y ^ key.x, unsigned(second), unsigned(first >> 32) ^ now.w ^ key.y, unsigned(first)};
    key = {key.x + 0x9E3779B9u, key.y + 0xBB67AE85u};
  }
  state->output = now;
}
__TS_INLINE void skipahead(unsigned long long n, curandStatePhilox4_32_10* state) {
  const unsigned position = state->STATE + unsigned(n & 3);
  state->STATE = position & 3;
  __ts_philox(state, n / 4 + position / 4, 0);
}
__TS_INLINE void skipahead_sequence(unsigned long long n, curandStatePhilox4_32_10* state) { __ts_philox(state, 0, n); }
__TS_INLINE void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                             curandStatePhilox4_32_10* state) {
  *state = {{}, {}, {unsigned(seed), unsigned(seed >> 32)}, unsigned(offset & 3)};
  __ts_philox(state, offset / 4, sequence);
}
__TS_INLINE unsigned __ts_pick(uint4 four, unsigned at) { return at == 1 ? four.y : at == 2 ? four.z : at == 3 ? four.w : four.x; }
__TS_INLINE unsigned curand(curandStatePhilox4_32_10* state) {
  const unsigned number = __ts_pick(state->output, state->STATE);
  if (++state->STATE == 4) state->STATE = 0, __ts_philox(state, 1, 0);
  return number;
}
__TS_INLINE uint4 curand4(curandStatePhilox4_32_10* state) {
  const uint4 before = state->output;
  __ts_philox(state, 1, 0);
  const auto number = [&](unsigned at) { return __ts_pick(state->STATE + at < 4 ? before : uint4(state->output), state->STATE + at & 3); };
  return {number(0), number(1), number(2), number(3)};
}

// The distributions exclude 0 and include 1.
__TS_INLINE float __ts_uniform(unsigned bits) { return bits * 0x1p-32f + 0x1p-33f; }
__TS_INLINE double __ts_uniform(uint2 bits) { return (bits.x ^ (unsigned long long)bits.y << 21) * 0x1p-53 + 0x1p-54; }
__TS_INLINE float2 __ts_normals(uint2 bits) {
  const float radius = sqrtf(-2 * logf(__ts_uniform(bits.x))), angle = 6.2831855f * __ts_uniform(bits.y);
  return {radius * sinf(angle), radius * cosf(angle)};
}
__TS_INLINE uint4 __ts_four(curandState* state) { return {curand(state), curand(state), curand(state), curand(state)}; }
__TS_INLINE uint4 __ts_four(curandStatePhilox4_32_10* state) { return curand4(state); }

template <class State> __TS_BOTH float curand_uniform(State* state) { return __ts_uniform(curand(state)); }
__TS_INLINE double curand_uniform_double(curandState* state) { return __ts_uniform(uint2{curand(state), curand(state)}); }
__TS_INLINE double curand_uniform_double(curandStatePhilox4_32_10* state) { return (curand(state) + 1.0) * 0x1p-32; }
__TS_INLINE float4 curand_uniform4(curandStatePhilox4_32_10* state) {
  const uint4 bits = curand4(state);
  return {__ts_uniform(bits.x), __ts_uniform(bits.y), __ts_uniform(bits.z), __ts_uniform(bits.w)};
}
__TS_INLINE float4 curand_normal4(curandStatePhilox4_32_10* state) {
  const uint4 bits = curand4(state);
  const float2 first = __ts_normals({bits.x, bits.y}), second = __ts_normals({bits.z, bits.w});
  return {first.x, first.y, second.x, second.y};
}
template <class State> __TS_BOTH float2 curand_normal2(State* state) { return __ts_normals({curand(state), curand(state)}); }
template <class State> __TS_BOTH double2 curand_normal2_double(State* state) {
  const uint4 bits = __ts_four(state);
  const double radius = sqrt(-2 * log(__ts_uniform(uint2{bits.x, bits.y}))), angle = 2 * M_PI * __ts_uniform(uint2{bits.z, bits.w});
  return {radius * sin(angle), radius * cos(angle)};
}
// Normal numbers come in pairs, and the state keeps the second for the next call.
template <class T, class Make> __TS_BOTH T __ts_one_of_pair(int& hasSpare, T& spare, Make make) {
  hasSpare = hasSpare != 1;
  if (!hasSpare) return spare;
  const auto pair = make();
  spare = pair.y;
  return pair.x;
}
template <class State> __TS_BOTH float curand_normal(State* state) {
  return __ts_one_of_pair(state->__spare.boxmuller_flag, state->__spare.boxmuller_extra, [=] { return curand_normal2(state); });
}
template <class State> __TS_BOTH double curand_normal_double(State* state) {
  return __ts_one_of_pair(state->__spare.boxmuller_flag_double, state->boxmuller_extra_double,
                          [=] { return curand_normal2_double(state); });
}
