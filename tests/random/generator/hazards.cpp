#include "tests/random/generator/hazards.h"

namespace tilescope::random {
namespace {

/// Each thread that passes this owns the `size` elements from `own`.
Node ownRows(int size, Node body) {
  return {"int i = blockIdx.x * blockDim.x + threadIdx.x;\nif (i >= n / $0) return;\nint own = i * $0;\n$1",
          {size, std::move(body)}};
}

/// The counter stays between 0 and 3.
Node shortLoop(Dice& dice, Node body) {
  return {"for ($0 j = $1; j < $2; $3) {\n$4\n}",
          {dice.pick({"int", "int", "long long"}),
           dice.pick({"0", "0", "0", "1", "m", "4", "(int)(a[i] & 3)", "i % 5"}),
           dice.pick({"0", "1", "min(m, 1)", "m", "m", "m - 1", "m / 2", "4", "(int)(b[i] & 3)", "min(i, m)"}),
           dice.pick({"++j", "++j", "j += 2"}), std::move(body)}};
}

Node emptyLoops(Dice& dice) {
  const Node store("$0out[own + $1] $2 $3;",
                   {dice.pick({"", "", "if (j < 1) ", "if (j < m - 2) ", "if (p & 1) "}),
                    dice.pick({"j", "j", "3 - j", "j / 4", "j % 2", "j - j"}), dice.pick({"=", "=", "^="}),
                    dice.pick({"7", "j", "a[own + j]", "a[i]", "h"})});
  const Node update(dice.pick({"h += a[own + j];", "h += 3;", "h = max(h, (unsigned)b[j]);", "h = a[own + j];",
                               "h += b[i];", "if (a[own + j] & 1) h = j;"}));
  return ownRows(5, {"unsigned h = p;\n$0\nout[own + 4] = h;",
                     {Node::sequence({shortLoop(dice, store), shortLoop(dice, update)})}});
}

Node wrappingCounters(Dice& dice) {
  const Node first(dice.pick({"(a[i] & 1) ? 2147483647 - (int)(b[i] & 3) : (int)(b[i] & 7)", "(int)a[i]",
                              "m < 2 ? 2147483647 : m", "(int)(p >> 1)"}));
  const Node loop(
      dice.pick({"for (int j = max(first, 0); j < min(n, 9); ++j) $0;", "for (int j = max(first, 0); j < m; ++j) $0;",
                 "for (int j = max(first, i - 2 < 0 ? 0 : i - 2); j < i; ++j) $0;",
                 "for (long long j = max(first, 1); j < min(n, 9); j += 2) $0;",
                 "for (long long k = first; k < (long long)first + m; ++k) { int j = k >> 31 & 1; $0; }",
                 "for (int j = i; j < min(i + (int)(p >> 2), min(n, 99)); ++j) $0;",
                 "for (int j = max(0, i % 9 - (int)(p >> 2)); j <= i % 9; ++j) $0;"}),
      {dice.pick({"h += b[j]", "h = max(h, (unsigned)b[j] | 1)", "++h"})});
  return ownRows(1, {"int first = $0;\nunsigned h = 0;\n$1\nout[i] = h;", {first, loop}});
}

Node skippedOverflow(Dice& dice) {
  const bool adds = dice.percent(60);
  const Node fits(adds ? "x <= 2147483647 - y" : "y == 0 || x <= 2147483647 / y");
  const Node guarded(dice.pick({"s = $0 ? x $1 y : 0;", "if ($0) s = x $1 y;", "s = ($0) && x $1 y > 99;",
                                "for (int j = 0; j < (($0) ? m : 0); ++j) s ^= (x $1 y) ^ j;",
                                "for (int j = 0; j < min(m, (int)($0)); ++j) out[i] ^= x $1 y;"}),
                     {fits, adds ? "+" : "*"});
  return ownRows(
      1, {"int x = $0, y = $1, s = 0;\n$2\nunsigned u = (unsigned)x $3 (unsigned)y;\nout[i] ^= s ^ $4;",
          {dice.pick({"max((int)a[i], 0)", "(int)(p >> 1)"}), dice.pick({"max((int)b[i], 0)", "(int)(p * 7 >> 1)"}),
           guarded, adds ? "+" : "*", dice.pick({"(u > 0x7fffffffu ? 5 : 0)", "u / 3", "(u >> 31)"})}});
}

/// A lane that has exited is named by no mask, and what is read from it is not used.
Node exitedLanes(Dice& dice) {
  const int width = dice.pick({32, 32, 8});
  const Node leaves(
      dice.pick({"i >= n", "i / WIDTH >= n / WIDTH", "(a[i / WIDTH] & 3) == 0", "threadIdx.x % WIDTH >= 5"}));
  const Node step(dice.pick({"unsigned other = __shfl_down_sync(live, v, by, WIDTH);\n"
                             "if (threadIdx.x % WIDTH + by < WIDTH && live >> (threadIdx.x % 32 + by) & 1) v += other;",
                             "unsigned other = __shfl_xor_sync(live, v, by, WIDTH);\n"
                             "v += live >> (threadIdx.x % 32 ^ by) & 1 ? other : 0;"}));
  const Node whole(dice.pick({"v += __shfl_xor_sync(~0u, v, by);", "v = max(v, __shfl_down_sync(~0u, v, by));"}));
  const bool leavesByWarps = dice.percent(40);
  return {"constexpr int WIDTH = $0;\nint i = blockIdx.x * blockDim.x + threadIdx.x;\n$1\nunsigned v = a[i] | 1;\n"
          "for (int by = WIDTH / 2; by > 0; by /= 2) {\n$2\n}\nif (threadIdx.x % WIDTH == 0) out[i] = v;",
          {width,
           leavesByWarps ? Node(dice.pick({"if (i / 32 >= n / 32) return;", "if (a[i / 32] & 1) return;"}))
                         : Node("unsigned live = __ballot_sync(~0u, !($0));\nif ($0) return;", {leaves}),
           leavesByWarps ? whole : step}};
}

/// A thread comes back to its own elements, and to no other thread's.
Node overwritingStrides(Dice& dice) {
  return {"int threads = gridDim.x * blockDim.x, ring = threads * $0;\n"
          "for (int e = blockIdx.x * blockDim.x + threadIdx.x; e < n; e += threads) out[$1] = a[e] ^ e;",
          {dice.pick({"1", "(m + 1)"}),
           dice.pick({"e % ring", "e - e / ring * ring", "e < ring ? e : e - ring", "e", "(unsigned)e % ring",
                      "n - 1 - e", "e / ring * (m & 1) * ring + e % ring"})}};
}

Node orderedFills(Dice& dice, int threads) {
  const auto slot = [&] { return dice.pick({"j", "j + 1", "j + 4", "2 * j", "7 - j", "j / 2", "(j + 2) % 4"}); };
  const Node array(dice.pick({"s[t]", "s[t]", "mine", "(out + own)"}));
  return {"__shared__ unsigned s[$0][8];\nunsigned mine[8];\nint t = threadIdx.x, i = blockIdx.x * blockDim.x + t, own "
          "= i * 8;\n"
          "bool isInside = i < n / 8;\nfor (int j = 0; j < 8; ++j) s[t][j] = mine[j] = j;\n"
          "if (isInside || $4)\nfor (int j = 0; j < 4; ++j) {\n$1[$2] = a[i] + j * 1u;\n$1[$3] = "
          "b[j];\n}\n__syncthreads();\n"
          "if (isInside)\nfor (int j = 0; j < 8; ++j) out[own + j] ^= s[$0 - 1 - t][j] * 3 + mine[j];",
          {threads, array, slot(), slot(), array.text.front() == '(' ? "false" : "true"}};
}

Node oddStrides(Dice& dice) {
  const auto stride = [&] { return dice.pick({"m", "m - 2", "1", "3", "-m", "2 - m"}); };
  if (dice.percent(50))
    return ownRows(40, {"int down = $0, across = $1;\nfor (int r = 0; r < $2; ++r)\nfor (int c = 0; c < $3; ++c)\n"
                        "out[own + 20 + r * down + c * across] = a[own + r * 3 + c];",
                        {stride(), stride(), dice.pick({"2", "min(m, 3)"}), dice.pick({"3", "m / 2 + 1"})}});
  return {"int r = blockIdx.x, c = threadIdx.x, pitch = $0;\n"
          "if (r < min(n / 32, 4) && c < 9) out[r * 9 + c] = a[12 + r * pitch + c];",
          {stride()}};
}

Node wideIndices(Dice& dice) {
  const Node frame(dice.pick({"size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;\nif (i < (size_t)n) $0",
                              "for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < (long long)n * 1; i += "
                              "(long long)gridDim.x * blockDim.x) $0",
                              "for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < min((unsigned)n, p); i += "
                              "gridDim.x * blockDim.x) $0",
                              "long long row = (long long)blockIdx.x * (m + 70);\nif (row + m + 70 <= n)\n"
                              "for (long long i = row + threadIdx.x; i < row + m + 70; i += blockDim.x) $0"}));
  return {frame.text,
          {dice.pick({"out[i] = a[i] ^ b[n - 1 - i];", "out[i] += a[i / (m + 1)];", "atomicAdd(sums + i % 8, 1);",
                      "out[i] = (unsigned)i * 2654435761u % (p | 1);"})}};
}

/// None of them fails.
Node asserts(Dice& dice) {
  const auto place = [&](const char* always, const char* whereReached) {
    return Node(dice.pick({"", "assert($0);", "assert($1);"}), {always, whereReached});
  };
  return ownRows(4, {"$0\nunsigned h = 0;\nfor (int j = 0; j < m; ++j) {\n$1\nif (j < m - 1) {\n$2\n}\nh += a[own + "
                     "j];\n}\nout[i] = h;",
                     {place("m <= 4", "own + 3 < n"), place("m > 0", "own + j < n && (a[own + j] | 1) != 0"),
                      place("m > 1", "j < 3")}});
}

} // namespace

Node hazard(Dice& dice, int threads) {
  switch (dice.between(0, 10)) {
  case 0:
  case 1:
  case 2: return emptyLoops(dice);
  case 3: return wrappingCounters(dice);
  case 4: return skippedOverflow(dice);
  case 5: return exitedLanes(dice);
  case 6: return overwritingStrides(dice);
  case 7: return orderedFills(dice, threads);
  case 8: return oddStrides(dice);
  case 9: return wideIndices(dice);
  default: return asserts(dice);
  }
}

} // namespace tilescope::random
