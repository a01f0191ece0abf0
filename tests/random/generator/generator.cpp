#include "tests/random/generator/generator.h"

#include "tests/random/generator/collectives.h"
#include "tests/random/generator/hazards.h"
#include "tests/random/generator/layouts.h"
#include "tests/random/generator/networks.h"
#include "tests/random/generator/tiled.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::random {
namespace {

using enum Variable::Access;

constexpr std::array<Dim3, 10> rowBlocks{{{32, 1, 1},
                                          {64, 1, 1},
                                          {64, 1, 1},
                                          {128, 1, 1},
                                          {256, 1, 1},
                                          {96, 1, 1},
                                          {48, 1, 1},
                                          {100, 1, 1},
                                          {33, 1, 1},
                                          {7, 1, 1}}};
constexpr std::array<Dim3, 10> planeBlocks{{{8, 8, 1},
                                            {16, 16, 1},
                                            {32, 2, 1},
                                            {32, 3, 1},
                                            {5, 7, 1},
                                            {3, 32, 1},
                                            {12, 8, 1},
                                            {1, 40, 1},
                                            {17, 3, 1},
                                            {16, 4, 1}}};
constexpr std::array<Dim3, 7> otherBlocks{
    {{4, 4, 4}, {3, 5, 2}, {8, 2, 6}, {2, 1, 19}, {5, 3, 7}, {1, 1, 1}, {32, 32, 1}}};

class Generator {
public:
  explicit Generator(uint64_t seed) : dice_(seed), statements_(dice_, dice_.between(4, 16)) {
    kernel_.seed = seed;
    kernel_.name = "random_" + std::to_string(seed);
  }

  RandomKernel generate() {
    const Type hash = dice_.percent(60) ? unsignedType : wideTypes[3];
    kernel_.parameters = {{"a", anyWideType(dice_), "total"},
                          {"b", anyType(dice_), "total"},
                          {"out", hash, "total"},
                          {"g", anyType(dice_), "total"},
                          {"sums", wideTypes[dice_.pick({0, 1, 1, 3})], "8"}};
    std::vector<Node> functions;
    for (int count = dice_.pick({0, 0, 1, 1, 2}); count > 0; --count) functions.push_back(function());
    scope_.names.variables = {
        {"m", intType, Small, true}, {"p", unsignedType, Read, true}, {"i", intType, Small}, {"h", hash, Read}};
    scope_.names.arrays = {{"a", typeOf("a"), "total"}, {"b", typeOf("b"), "total"}};
    scope_.atomics = {atomicOn(dice_, "sums", typeOf("sums"))};
    const Node body = kernel_.seed % 4 == 3 ? hazardous()
                      : dice_.percent(25)   ? tiled()
                      : dice_.percent(25)   ? arranged()
                      : dice_.percent(25)   ? elementwise()
                                            : cooperative();

    std::string pointers;
    for (const Array& array : kernel_.parameters)
      pointers += fmt::format("{}{} *{}, ", array.name.size() == 1 && array.name != "g" ? "const " : "",
                              array.type.name, array.name);
    kernel_.tree = Node("$0__global__ void $1($2int total, int n, int width, int m, unsigned p) {\n$3\n}",
                        {Node::sequence(std::move(functions)), kernel_.name, pointers, body});
    return kernel_;
  }

private:
  Type typeOf(std::string_view parameter) const {
    return std::ranges::find(kernel_.parameters, parameter, &Array::name)->type;
  }

  Node function() {
    const Function function{dice_.fresh("f"), anyType(dice_)};
    const Variable x{"x", anyType(dice_), Write};
    const Variable y{"y", anyType(dice_), Write};
    const Scope scope{.names = {{x, y}, {}, scope_.names.functions}, .returning = "return h ^ $0;", .depth = 1};
    scope_.names.functions.push_back(function);
    return {"__device__ $0 $1($2 x, $3 y) {\nunsigned h = 1;\n$4return h ^ x ^ y;\n}",
            {function.type.name, function.name, x.type.name, y.type.name, Statements(dice_, 2).sequence(scope, 2)}};
  }

  /// The work for element `i`: declarations, what `middle` writes for their scope, and the store of their hash.
  Node work(const std::function<Node(const Scope&)>& middle) {
    Scope inner = scope_;
    std::vector<Node> declarations;
    for (int count = dice_.between(0, 3); count > 0; --count) declarations.push_back(statements_.declaration(inner));
    return {"$0 h = 1;\n$1$2\n$3out[i] $4 h;",
            {typeOf("out").name, Node::sequence(std::move(declarations)), middle(inner),
             statements_.digest(scope_, inner), dice_.pick({"=", "=", "+="})}};
  }

  void addVariables(std::initializer_list<Variable> variables) {
    scope_.names.variables.insert(scope_.names.variables.end(), variables);
  }

  Node tiled() {
    Tiled bodies(dice_, typeOf("a"), typeOf("b"));
    const int kind = dice_.between(0, 3);
    if (kind < 2) {
      kernel_.block = {dice_.pick({32, 64, 128}), 1, 1};
      return bodies.rows(static_cast<int>(kernel_.block[0]));
    }
    const std::array<int, 2> sides{dice_.pick({4, 8, 8, 16, 6}), dice_.pick({4, 8, 8, 5})};
    kernel_.block = {sides[0], sides[1], 1};
    kernel_.hasGridRows = true;
    return kind == 2 ? bodies.staged(sides[0], sides[1]) : bodies.product(sides[0], sides[1]);
  }

  Node arranged() {
    const int threads = dice_.pick({32, 32, 64, 128});
    kernel_.block = {threads, 1, 1};
    switch (dice_.between(0, 6)) {
    case 0: return segmentedScan(dice_, threads);
    case 1: return writtenOut(dice_);
    case 2: return halves(dice_);
    case 3:
    case 4: return windows(dice_);
    default: return exchangeNetwork(dice_, threads);
    }
  }

  Node hazardous() {
    kernel_.block = {dice_.pick({32, 64, 96, 128}), 1, 1};
    return hazard(dice_, static_cast<int>(kernel_.block[0]));
  }

  Node elementwise() {
    addVariables(
        {{"a[i]", typeOf("a")},
         {"b[i]", typeOf("b")},
         {dice_.pick({"(i > 0 ? a[i - 1] : 0)", "(i + 2 < n ? a[i + 2] : 1)", "a[total - 1 - i]"}), typeOf("a")},
         {"g[i]", typeOf("g"), Write}});
    if (dice_.percent(50)) scope_.names.arrays.clear();
    if (dice_.percent(30)) scope_.returning = "out[i] = h ^ $0;\nreturn;";
    const char* frame = nullptr;
    if (dice_.percent(30)) {
      kernel_.block = dice_.from(planeBlocks);
      kernel_.hasGridRows = true;
      addVariables({{"col", intType, Small}, {"row", intType, Small}});
      frame = "int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;\n"
              "if (col < width && row < n / width) {\nint i = row * width + col;\n$0\n}";
    } else {
      kernel_.block = dice_.from(rowBlocks);
      if (dice_.percent(20)) addVariables({{"(int)threadIdx.x", intType, Small}, {"blockIdx.x", unsignedType}});
      frame = dice_.pick(
          {"int i = blockIdx.x * blockDim.x + threadIdx.x;\nif (i < n) {\n$0\n}",
           "int i = blockIdx.x * blockDim.x + threadIdx.x;\nif (i >= n) return;\n$0",
           "int i = blockIdx.x * blockDim.x + threadIdx.x;\nif (i > 2 && i <= n - 2) {\n$0\n}",
           "for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {\n$0\n}"});
    }
    return {frame, {work([&](const Scope& scope) { return statements_.sequence(scope, 6); })}};
  }

  Node cooperative() {
    const bool isPlainReduction = dice_.percent(20);
    const int shape = isPlainReduction ? 0 : dice_.between(0, 9);
    kernel_.block = shape < 5 ? dice_.from(rowBlocks) : shape < 8 ? dice_.from(planeBlocks) : dice_.from(otherBlocks);
    kernel_.hasGridRows = !isPlainReduction && dice_.percent(30);
    const int threads = static_cast<int>(volume(kernel_.block));
    addVariables({{"t", intType, Small},
                  {"block", intType, Small, true},
                  {"u", unsignedType, Read, true},
                  {dice_.pick({"threadIdx.x", "threadIdx.y", "blockDim.x", "blockIdx.y", "gridDim.x"}), unsignedType},
                  {"a[i]", typeOf("a")},
                  {"b[i]", typeOf("b")}});
    std::vector<Array> idle{{"s", isPlainReduction ? anyWideType(dice_) : anyType(dice_), "T"}};
    std::vector<Node> memory{{"__shared__ $0 s[T];", {idle[0].type.name}}, "__shared__ unsigned bins[8];"};
    if (!isPlainReduction && dice_.percent(40)) {
      idle.push_back({"dynamic", anyType(dice_), "T"});
      memory.push_back({"extern __shared__ $0 dynamic[];", {idle.back().type.name}});
      kernel_.sharedBytes = int64_t{threads} * idle.back().type.bits / 8;
    }
    if (!isPlainReduction && dice_.percent(60)) {
      idle.push_back({"slice", typeOf("g"), "T"});
      memory.push_back({"$0 *slice = g + block * T;", {typeOf("g").name}});
    } else {
      addVariables({{"g[i]", typeOf("g"), Write}});
    }
    const Node body = work([&](const Scope& scope) {
      return isPlainReduction ? plainReduction({scope, idle}, threads) : phases({scope, idle}, threads);
    });
    return {"constexpr int T = $0;\nint t = $1;\nint block = $2;\nint i = block * T + t;\nunsigned u = p;\n$3$4",
            {threads,
             threads == kernel_.block[0] ? "threadIdx.x"
                                         : "(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x",
             kernel_.hasGridRows ? "blockIdx.y * gridDim.x + blockIdx.x" : "blockIdx.x",
             Node::sequence(std::move(memory)), body}};
  }

  Node plainReduction(const BlockScope& scope, int threads) {
    const Node value(dice_.pick({"a[i]", "i < n ? a[i] : 0", "i < n ? $0 : 1"}),
                     {Expressions(dice_, scope.threads.names).any(1)});
    return Node::sequence(
        {Collectives(dice_, statements_, threads, true).reduction(scope, value),
         dice_.pick({"", "if (t == 0) out[block] = h;\nreturn;", "if (t == 0) atomicAdd(sums, h);\nreturn;"})});
  }

  Node phases(const BlockScope& scope, int threads) {
    std::vector<Node> lines;
    const bool someLeave = dice_.percent(15);
    Scope leaving = scope.threads;
    leaving.returning = "out[i] = h ^ $0;\nreturn;";
    if (someLeave) {
      // What a thread would have written is read all the same, so it must have a value.
      for (const Array& array : scope.idle) lines.emplace_back(array.name + "[t] = t;");
      lines.emplace_back("for (int k = t; k < 8; k += T) bins[k] = k;\n__syncthreads();");
      lines.push_back(
          {"if ($0) return;", {dice_.pick<Node>({"i >= n", "t % 5 == 3", "t >= T - T / 3", "(a[i] & 3) == 0"})}});
    }
    lines.push_back(Collectives(dice_, statements_, threads, !someLeave).sequence(scope, 6));
    if (dice_.percent(40)) lines.push_back(Statements(dice_, 4).sequence(leaving, 3));
    return Node::sequence(std::move(lines));
  }

  Dice dice_;
  Statements statements_;
  RandomKernel kernel_;
  Scope scope_;
};

std::string rangeOf(Type type) {
  const uint64_t largest = ~uint64_t{0} >> (64 - type.bits + (type.isSigned ? 1 : 0));
  return fmt::format("[{}, {}]", type.isSigned ? -static_cast<int64_t>(largest) - 1 : 0, largest);
}

} // namespace

std::string RandomKernel::launchFile(int blocks) const {
  Dice dice(~seed);
  const int rows = hasGridRows ? dice.between(2, 3) : 1;
  const int columns = (blocks + rows - 1) / rows;
  const int threads = static_cast<int>(volume(block));
  // `n` may be less than the grid covers, or more.
  const int total = (rows * columns + 1) * threads + 3;
  const int n = total - dice.between(0, 2 * threads);
  const int width = std::max(1, columns * static_cast<int>(block[0]) + dice.between(-3, 1));
  std::string arrays;
  for (const Array& array : parameters)
    arrays += fmt::format(",\n  \"{}\": {{\"count\": \"{}\", \"uniform\": {}}}", array.name, array.size,
                          dice.percent(25) ? "[0, 100]" : rangeOf(array.type));
  const int m = dice.pick({0, 1, 2, 3, 3, 4});
  const uint32_t p = 2654435761U * dice.between(0, 1000);
  return fmt::format(R"({{"format": 1, "kernel": "{}", "grid": [{}, {}], "block": [{}], "shared_bytes": {}, "seed": {},
 "args": {{"total": {}, "n": {}, "width": {}, "m": {}, "p": {}{}}}}}
)",
                     name, columns, rows, fmt::join(block, ", "), sharedBytes, seed, total, n, width, m, p, arrays);
}

RandomKernel generateKernel(uint64_t seed) { return Generator(seed).generate(); }

} // namespace tilescope::random
