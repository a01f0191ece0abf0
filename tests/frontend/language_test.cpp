// Each sample is compiled twice, by the compiler of this test and by the front end, and the two must agree.
#include "tests/frontend/running.h"

namespace tilescope::test {
namespace {

void expectSameAsHost(const std::string& text, long (*onHost)(int, int)) {
  std::vector<int> xs;
  std::vector<int> ys;
  for (const int x : {-300, -9, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 11, 200})
    for (const int y : {-130, -3, 0, 1, 2, 3, 5, 8, 13}) {
      xs.push_back(x);
      ys.push_back(y);
    }
  const std::vector<long> results =
      map<long>("#define DEVICE __device__\ntypedef long Out; typedef int In;\n" + text, "f(x, y)", xs, ys);
  for (size_t at = 0; at < xs.size(); ++at) ASSERT_EQ(results[at], onHost(xs[at], ys[at])) << xs[at] << ", " << ys[at];
}

#define DEVICE
#define SAMPLE(name, ...)                                                                                              \
  namespace name {                                                                                                     \
  __VA_ARGS__                                                                                                          \
  }                                                                                                                    \
  TEST(Language, name) { expectSameAsHost(#__VA_ARGS__, name::f); }

// The samples are written as awkwardly as C++ allows.
// NOLINTBEGIN
// clang-format off
SAMPLE(Conversions, DEVICE long f(int x, int y) {
  unsigned char u = x; signed char s = y; short h = x * 200; unsigned short w = y; bool b = x;
  u += 250; s -= 100; h >>= 2; w *= 3; b |= y & 2; u++; --s; u /= 1.5f; h %= 7;
  float g = b; g += x; g /= 4; int t = g; t *= 1.5;
  return u + 3L * s + 5L * h + 7L * w + 11 * b + t + (unsigned(x) > 5u) + unsigned(x) / 3 + (long(x) << (y & 7)) +
         (unsigned(y) >> 3L) + ~u + -w + !g + (x < 0) * 2.5 + bool(0.25f * y) + 'a' + sizeof(h);
})

SAMPLE(ShortCircuits, DEVICE long f(int x, int y) {
  int n = 0;
  bool a = x > 0 && ++n < y, b = y == 0 || x / y > n++, c = (x & 1) ? n += 2, true : (n *= 3) > 1;
  x > y ? n++ : n--;
  int larger = x > y ? x : y;
  return a + 2 * b + 4 * c + 8 * n + 1000 * larger + (y ? x % y : -1);
})

SAMPLE(ForwardGoto, DEVICE long f(int x, int y) {
  long sum = 0; int i;
  if (x == 200) return -1;
  if (x < -5) goto second;
  if (y == 2) goto first;
  int late;
  for (i = 0; i < 6; ++i) {
    for (int j = 0; j < 4; ++j) { if (i + j == x) goto next; if (i * j == y) goto first; sum += j; }
    switch (i) { case 3: if (y > 7) goto done; break; case 4: goto next; }
    sum *= 2;
  next:;
  }
  { if (x & 1) goto over; return sum - 5; over: sum += 7; }
first: sum += 1000;
  if (y < 0) goto done;
second: late = x; sum += 10000 + late;
done: end: return sum;
  goto end;
})

SAMPLE(ChosenPointers, struct Span { int* data; int n; DEVICE ~Span() {} }; DEVICE long f(int x, int y) {
  int a[3] = {1, 2, 3}, b[3] = {x, y, 6}, lone = 9, other = 4;
  int *p = a, *q = b + 1, *last = nullptr;
  for (int i = 0; i < (x & 3); ++i) { if (last) *last += 5; *p += *q; last = p; int* t = p; p = q; q = t; }
  (y > 2 ? lone : other) += 10;
  Span spans[2] = {{a, 3}, {&lone, 1}};
  long sum = 0;
  for (int i = 0; i < spans[y & 1].n; ++i) sum += spans[y & 1].data[i];
  return sum + 100 * *p + 1000 * (p == a) + 10000 * (last != b + 1) + b[1] + other;
})

SAMPLE(InheritedConstructors, struct Base { int a, b; DEVICE Base(int x, const int& y) : a(x), b(y + 1) {} };
  struct Derived : Base { using Base::Base; int c = 5; };
  DEVICE long f(int x, int y) { Derived d(x, y); return d.a + 100 * d.b + 10000 * d.c; })

SAMPLE(BytesAndStrings, struct Pair { short x, y; }; DEVICE long f(int x, int y) {
  int a[8], b[8]; Pair s;
  memset(a, y, sizeof a); memset(b, 0, sizeof b); memset(&s, x, 3);
  a[1] = x;
  memcpy(b, a, (x & 7) * sizeof(int));
  const int twice = __extension__({ int t = x; t + t; });
  return long(b[1]) + b[4] + s.x + "tilescope"[y & 7] + twice;
})

SAMPLE(BreakAndContinue, DEVICE long f(int x, int y) {
  long sum = 0; int i, j = 0;
  for (i = 0; i < 10; ++i) {
    if (i == x) continue;
    for (j = 0;; j++) { if (j > i) break; if (j == y) { sum += 100; continue; } if (i + j == 9) { if (x & 1) break; sum++; } sum += j; }
    if (sum > 40 * y) break;
    sum *= 2;
  }
  return sum * 1000 + i * 20 + j;
})

SAMPLE(ReturnsFromLoops,
  DEVICE int find(int x, int y) {
    for (int i = 0; i < 5; ++i) { int j = 0; while (j < 4) { if (i * j == x) return i * 10 + j; if (++j == y) break; } if (i == y) return -i; }
    if (x < 0) { if (y < 0) return 77; x = 5; }
    return x + 1000;
  }
  DEVICE long f(int x, int y) { long sum = 0; for (int k = 0; k < 3; ++k) { sum = sum * 7 + find(x + k, y); if (sum < 0) return sum; } return sum + 1; })

SAMPLE(DoLoops, DEVICE long f(int x, int y) {
  int n = 0, m = 0;
  do { if (++n == x) continue; if (n == y) break; if (n + y == 17) return -m; m += n; } while (n < 6);
  do { if (x > 2) break; m += 100; if (y > 2) continue; m += 1000; } while (false);
  while (n-- > 2) m++;
  while (int left = 4 - n) { m += left; n++; }
  return m * 100 + n;
})

SAMPLE(Switches, enum class Kind : unsigned char { A = 1, B = 200 };
  DEVICE long f(int x, int y) {
    long r = 0;
    for (int i = 0; i < 3; ++i) {
      switch (x + i) {
        case 0: int kept; kept = 4; r += kept; [[fallthrough]];
        case 1: case 2: r += 10; if (y == 1) break; if (y == 2) continue; [[fallthrough]];
        default: kept = 3; r *= kept; break;
        case 5: { if (y == 3) return r - 1; switch (y) { case 5: r = 9; break; case 8: continue; } r += 7; } [[fallthrough]];
        case -2: r -= 50;
      }
      r++;
    }
    switch (Kind(x)) { case Kind::A: return r + 1; case Kind::B: return r + 2; }
    return r;
  })

SAMPLE(SwapsInALoop, DEVICE long f(int x, int y) {
  int a = x, b = y, c = 1, same = 5;
  for (int i = 0; i < y; ++i) { int t = a; a = b; b = c; c = t + same; same = same + 0; for (int j = 0; j < 2; ++j) { if (j == x) b += a; } }
  return a * 10000L + b * 100 + c;
})

SAMPLE(ReferencesAndPointersToLocals,
  DEVICE void exchange(int& a, int* b) { int t = a; a = *b; *b = t; }
  DEVICE int& first(int& a, int = 3) { return a; }
  DEVICE int scaled(const int& v, int by = 4) { return v * by; }
  DEVICE int scaled(float v) { return -v; }
  DEVICE void maybe(int* out) { if (out) *out += 1; }
  DEVICE long f(int x, int y) {
    int& r = x; int* p = &y; int** pp = &p;
    for (int i = 0; i < 3; ++i) if (r < **pp) exchange(r, p); else first(x) -= 2;
    maybe(nullptr); maybe(x > 0 ? &y : nullptr);
    return scaled(x + 1) + scaled(scaled(y, 2), 100) + scaled(2.0f * x);
  })

SAMPLE(ReturnedReferences,
  struct Pair { int a, b; };
  template <class T> DEVICE const T& larger(const T& a, const T& b) { return a > b ? a : b; }
  DEVICE Pair& pick(bool first, Pair& p, Pair& q) { if (first) return p; return q = {q.b, q.a}; }
  DEVICE long f(int x, int y) {
    Pair p{x, 1}, q{y, 2}, r = pick(x > y, p, q);
    constexpr int steps[2] = {3, -4};
    return larger(x, 3) * 1000 + r.a + 10 * q.b + [&](int i) { return steps[i]; }(x & 1);
  })

SAMPLE(PointerArithmetic, DEVICE long f(int x, int y) {
  int a[4][5] = {{1, 2}, {x, y, 3}}; short s[40] = {};
  int* end = &a[3][0] + 5; int* row; long sum = 0;
  for (int i = 0; i < 2; ++i) for (int j = 0; j < 2; ++j) if (j != y) { row = a[i + j]; row[4] += i + 1; }
  for (int* p = a[3]; p < end; p += 2) *p = end - p;
  int* q = a[1]; if (x > 0) q += 3; else q++;
  *q++ += 5; q[-1] *= 2; 1[q - 1] += 9;
  char* bytes = reinterpret_cast<char*>(s); *reinterpret_cast<short*>(bytes + 2 * (x & 15)) = 0x102; bytes[y & 31] += 3;
  for (auto& line : a) for (int v : line) sum = sum * 3 + v;
  for (short v : s) sum += sum / 8 + v;
  return sum + (q == a[1] + 2);
})

SAMPLE(PointerThatMayBeNull, DEVICE long f(int x, int y) {
  int a[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  const int* p = x > 0 ? a + (y & 3) : nullptr;
  long sum = 0;
  for (int i = 0; i < 3; ++i) if (p != nullptr) sum += *p++;
  return p ? sum + *p : -1;
})

SAMPLE(Structs,
  struct Base { char tag = 3; };
  struct Point : Base {
    int x, y = x + 1; double weight;
    DEVICE Point(int a) : x(a), weight(0.5) {}
    DEVICE Point(int a, int b) : Point(a) { y += b; }
    DEVICE Point operator+(const Point& o) const { return {x + o.x, y - o.y + tag}; }
    DEVICE Point& operator*=(int k) { x *= k; weight *= k; return *this; }
    DEVICE explicit operator bool() const { return x > y; }
    DEVICE static int unit() { return 2; }
  };
  struct Pair { int first; short second = first * 2; };
  DEVICE Pair pick(Pair a, Pair b) { if (a.first > b.first) return a; return b; }
  DEVICE long f(int x, int y) {
    Point p(x), q(y, 2), all[2] = {p, q};
    for (int i = 0; i < 3; ++i) { p = p + q; if (p) (q *= 2) *= Point::unit(); }
    all[x & 1] = x > y ? p : q;
    auto [a, b] = pick({x}, Pair{y, 7});
    Pair none{};
    return p.x + 3 * p.y + 5 * q.weight + all[0].y + all[1].tag + 100 * a + b + none.second;
  })

SAMPLE(MembersThatAreArrays,
  struct alignas(16) Pack { int v[4]; DEVICE int& operator[](int i) { return v[i]; } };
  DEVICE Pack shifted(Pack p, int by) { Pack r; for (int i = 0; i < 4; ++i) r[i] = p[(i + by) & 3]; return r; }
  DEVICE long f(int x, int y) { Pack p = {{x, y, 3}}; Pack q = shifted(shifted(p, x), 1); p.v[1] = 8; return q[0] + 10 * q[1] + 100 * q.v[y & 3] + p.v[1]; })

SAMPLE(Punning,
  union Word { unsigned all; float real; unsigned char bytes[4]; short halves[2]; };
  struct Two { short a, b; };
  DEVICE long f(int x, int y) {
    Word w{}; w.real = x * 0.5f; w.bytes[1] = y; Word v; v.all = x * 77777u; v.bytes[y & 3] ^= 5;
    Two t = __builtin_bit_cast(Two, w.all); double d; long l = x * 1234567890123L; memcpy(&d, &l, 8); int parts[2]; memcpy(parts, &d, sizeof d);
    return w.all + w.halves[1] + v.all * 3L + t.a + t.b + parts[y & 1];
  })

SAMPLE(Templates,
  template <int N> DEVICE int power(int x) { if constexpr (N == 0) return 1; else return x * power<N - 1>(x); }
  template <int (*F)(int), class... T> DEVICE int sumOf(T... v) { return (F(v) + ...); }
  template <class T> struct Traits { static constexpr T bias = 7; };
  DEVICE constexpr int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
  DEVICE int twice(int (*g)(int), int v) { return g(g(v)); }
  constexpr struct { int low, high; } limits{-4, 9};
  enum { Three = 3 };
  DEVICE long f(int x, int y) { return sumOf<power<2>>(x, y, Three) + factorial(5) * Traits<long>::bias + twice(&power<2>, y) + limits.high * x; })

SAMPLE(Lambdas,
  template <class F> DEVICE void repeat(int n, F body) { for (int i = 0; i < n; ++i) body(i); }
  struct Counter { int n; DEVICE int add(int k) { return [this, k] { return n += k; }(); } };
  DEVICE long f(int x, int y) {
    long sum = 0; int table[3] = {1, x, 3}; const int step = 2;
    auto frozen = [=](auto k) { return x * k + table[k % 3] + step; };
    auto next = [n = y]() mutable { return n++; };
    x = table[1] = 1000;
    repeat(y, [&](int i) { if (i == 2) return; sum += frozen(i) + next() + [&] { return x; }(); });
    Counter c{y}; c.add(3);
    return sum + c.add(4);
  })

SAMPLE(Tables,
  constexpr int primes[2][3] = {{2, 3, 5}, {7}};
  struct Entry { char c; double d; };
  DEVICE const Entry entries[2] = {{1, 2.5}, {-3, 8}};
  DEVICE long f(int x, int y) { static const short own[] = {4, -5}; char text[6] = "abc"; return primes[x & 1][unsigned(y) % 3] + own[y & 1] + entries[x & 1].c * entries[y & 1].d + text[x & 3]; })
// clang-format on
// NOLINTEND

} // namespace
} // namespace tilescope::test
