#include "tests/random/generator/tiled.h"

namespace tilescope::random {

using enum Variable::Access;

/// Each column has the same thread in every loop, so a thread may read back what it wrote.
Node Tiled::alongRow(Node body) {
  return {dice_.pick({"for (int c = t; c < cols; c += STEP) {\n$0\n}", "for (int c = t; c < cols; c += STEP) {\n$0\n}",
                      "for (int k = 0; k < cols; k += STEP) {\nint c = k + t;\nif (c < cols) {\n$0\n}\n}",
                      "for (long long c = t; c <= cols - 1; c += STEP) {\n$0\n}",
                      "for (int c = t; c < cols - 2; c += STEP) {\n$0\n}",
                      "for (int c = t + STEP; c < cols; c += STEP) {\n$0\n}",
                      "for (int c = t; c < cols; c += 2 * STEP) {\n$0\n}",
                      "for (int c = t; c < min(cols, row + 3); c += STEP) {\n$0\n}"}),
          {std::move(body)}};
}

Node Tiled::rowValue() { return Expressions(dice_, names_).of(unsignedType, 1); }

Node Tiled::share(const std::string& name, const char* combiner) {
  if (owner_ == Owner::Thread || dice_.percent(10)) return "";
  if (owner_ == Owner::Warp)
    return {"for (int d = 16; d > 0; d /= 2) {\nunsigned x = $0, y = __shfl_xor_sync(0xffffffff, x, d);\n$0 = $1;\n}",
            {name, combiner}};
  return {"s[t] = $0;\n__syncthreads();\nfor (int d = T / 2; d > 0; d /= 2) {\nif (t < d) {\nunsigned x = s[t], y = "
          "s[t + d];\n"
          "s[t] = $1;\n}\n__syncthreads();\n}\n$0 = s[0];\n__syncthreads();",
          {name, combiner}};
}

Node Tiled::reduction(const std::string& name) {
  const char* combiner =
      dice_.pick({"x + y", "x + y", "x + y", "max(x, y)", "min(y, x)", "x ^ y", "x * (y | 1)", "x - y", "x * 3 + y"});
  const Node guard = dice_.percent(30) ? Node("if ($0) ", {Expressions(dice_, names_).condition(1)}) : Node("");
  const Node start(dice_.pick({"0", "0", "7", "p", "t"}));
  Node loop = dice_.percent(20)
                  ? Node("unsigned best = $1;\n$0 = 99;\n$2\n$0 += best;",
                         {name, start,
                          alongRow({"unsigned y = $0 % 5;\n$1if (y $2 best) {\nbest = y;\n$3 = c;\n}",
                                    {rowValue(), guard, dice_.pick({">", ">=", "<", "<="}), name}})})
                  : Node("$0 = $1;\n$2",
                         {name, start,
                          alongRow({"unsigned x = $0, y = $1;\n$2$0 = $3;", {name, rowValue(), guard, combiner}})});
  Node whole("unsigned $0;\n{\n$1\n}\n$2", {name, std::move(loop), share(name, combiner)});
  names_.variables.push_back({name, unsignedType});
  return whole;
}

Node Tiled::rows(int threads) {
  owner_ = dice_.pick({Owner::Block, Owner::Block, Owner::Warp, Owner::Warp, Owner::Thread});
  const int step = owner_ == Owner::Block ? threads : owner_ == Owner::Warp ? 32 : 1;
  names_.variables = {{"a[row * cols + c]", input_},
                      {"a[row * cols + c]", input_},
                      {"b[c]", other_},
                      {"(int)c", intType, Small},
                      {"row", intType, Small}};
  std::vector<Node> phases;
  for (int count = dice_.between(1, 3); count > 0; --count) {
    phases.push_back(reduction(dice_.fresh("v")));
    if (!dice_.percent(35)) continue;
    phases.push_back(alongRow({"g[row * cols + c] = $0;", {rowValue()}}));
    names_.variables.push_back({"(unsigned)g[row * cols + c]", unsignedType});
  }
  const std::string last =
      names_.variables[names_.variables.size() - (names_.variables.back().text.starts_with('v') ? 1 : 2)].text;
  const Node finish = dice_.percent(30)
                          ? Node("if (t == 0) out[row] $1 $0;", {last, dice_.pick({"=", "+="})})
                          : Node("for (int c = t; c < cols; c += STEP) out[row * cols + c] $0 $1 + $2 + c;",
                                 {dice_.pick({"=", "=", "+="}), last, rowValue()});
  return {"constexpr int T = $0, STEP = $1;\n__shared__ unsigned s[T];\nint t = threadIdx.x % STEP;\n"
          "int row = (blockIdx.x * T + threadIdx.x) / STEP, cols = $2;\nif (row >= total / cols) return;\n$3\n$4",
          {threads, step, dice_.pick({"m + 2 * STEP + 1", "m + 5", "STEP + 3", "2 * STEP"}),
           Node::sequence(std::move(phases)), finish}};
}

Node Tiled::fillTile(int across, int down, int halo) {
  const Node value(dice_.pick({"x >= 0 && x < width && y >= 0 && y < height ? a[y * width + x] : 0",
                               "x >= 0 && x < width && y >= 0 && y < height ? a[y * width + x] : 5",
                               "a[min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)]"}));
  const Node put("int x = x0 + i - $0, y = y0 + j - $0;\ns[j][i] = $1;", {halo, value});
  const int wide = across + 2 * halo;
  const int tall = down + 2 * halo;
  if (dice_.percent(35))
    return {"for (int e = ty * X + tx; e < $0 * $1; e += X * Y) {\nint j = e / $0, i = e % $0;\n$2\n}",
            {wide, tall, put}};
  if (dice_.percent(50) || 2 * halo > std::min(across, down))
    return {"for (int j = ty; j < $1; j += Y)\nfor (int i = tx; i < $0; i += X) {\n$2\n}", {wide, tall, put}};
  return Node::sequence({{"{\nint i = tx, j = ty;\n$0\n}", {put}},
                         {"if (tx < 2 * $1) {\nint i = tx + X, j = ty;\n$0\n}", {put, halo}},
                         {"if (ty < 2 * $1) {\nint i = tx, j = ty + Y;\n$0\n}", {put, halo}},
                         {"if (tx < 2 * $1 && ty < 2 * $1) {\nint i = tx + X, j = ty + Y;\n$0\n}", {put, halo}}});
}

Node Tiled::staged(int across, int down) {
  const int halo = dice_.between(0, 2);
  std::vector<Node> reads;
  for (int count = dice_.between(1, 3); count > 0; --count) {
    const Node row(dice_.pick({"ty + $0", "ty + $0", "ty + $0", "Y - 1 - ty", "tx % Y", "$0", "ty / 2"}),
                   {dice_.between(0, 2 * halo)});
    const Node column(dice_.pick({"tx + $0", "tx + $0", "tx + $0", "X - 1 - tx", "ty % X", "(tx + 1) % X"}),
                      {dice_.between(0, 2 * halo)});
    reads.push_back(dice_.percent(25) ? Node("for (int j = 0; j <= $0; ++j)\nfor (int i = 0; i <= $0; ++i) h += s[ty + "
                                             "j][tx + i] * (unsigned)b[j * 5 + i];",
                                             {2 * halo})
                                      : Node("h = h * 3 + s[$0][$1];", {row, column}));
  }
  const Node rewrite = dice_.percent(15) ? "if (tx == 1) s[ty][0] += 1;\n__syncthreads();\n" : "";
  return {
      "constexpr int X = $0, Y = $1;\n__shared__ unsigned s[Y + 2 * $2][X + 2 * $2 + $3];\n"
      "int tx = threadIdx.x, ty = threadIdx.y, x0 = blockIdx.x * X, y0 = blockIdx.y * Y, height = max(n / width, 1);\n"
      "if (width > total) return;\n$4\n__syncthreads();\n$5unsigned h = 1;\n$6\n"
      "if (x0 + tx < width && y0 + ty < height) out[(y0 + ty) * width + x0 + tx] = h;",
      {across, down, halo, dice_.between(0, 1), fillTile(across, down, halo), rewrite,
       Node::sequence(std::move(reads))}};
}

/// Small whole numbers, whose sums are exact in float32 in any order.
Node Tiled::product(int across, int down) {
  const Node left(dice_.pick({"(float)(a[r * depth + k] & 7)", "(float)(a[k * height + r] & 7)"}));
  const Node right(dice_.pick({"(float)(b[k * width + c] & 3)", "(float)(b[c * depth + k] & 3)"}));
  const Node update(dice_.pick({"sum += x * y", "sum += x * y", "sum = fmaf(x, y, sum)", "sum -= x * y", "sum += x + y",
                                "sum += x * y + 1", "if (x > y) sum += x * y", "sum = fmaxf(sum, x * y)"}));
  const Node direct(
      "if (r < height && c < width)\nfor (int k = $0; k < $1; ++k) {\nfloat x = $2, y = $3;\n$4;\n}",
      {dice_.pick({"0", "0", "1"}), dice_.pick({"depth", "depth", "min(depth, r)"}), left, right, update});
  const Node tiles(
      "__shared__ float left[Y][K], right[K][X];\nfor (int k0 = 0; k0 < depth; k0 += K) {\n"
      "for (int i = tx; i < K; i += X) {\nint k = k0 + i;\nleft[ty][i] = r < height && k < depth ? $0 : $3;\n}\n"
      "for (int i = ty; i < K; i += Y) {\nint k = k0 + i;\nright[i][tx] = c < width && k < depth ? $1 : $3;\n}\n"
      "__syncthreads();\nfor (int i = 0; i < $4; ++i) {\nfloat x = left[ty][i], y = "
      "right[i][tx];\n$2;\n}\n__syncthreads();\n}",
      {left, right, update, dice_.pick({"0", "0", "0", "1"}), dice_.pick({"K", "K", "K", "K - 1"})});
  return {"constexpr int X = $0, Y = $1, K = $2;\nint tx = threadIdx.x, ty = threadIdx.y, c = blockIdx.x * X + tx, r = "
          "blockIdx.y * Y + ty;\n"
          "int height = min(n / width, 40), depth = min(min(total / width, total / 40), 17 + m);\nfloat sum = $3;\n$4\n"
          "if (r < height && c < width) out[r * width + c] = (int)sum;",
          {across, down, dice_.pick({4, 8, 8, 12}), dice_.pick({"0", "0", "3"}), dice_.percent(35) ? direct : tiles}};
}

} // namespace tilescope::random
