// A GEMM's grid, epilogue and launches.

#include "tests/random/optimised/gemm_plan.h"

#include <algorithm>

namespace tilescope::random {
namespace {

class Gemm {
public:
  explicit Gemm(Choices& choices)
      : choices_(choices), plan_(choices),
        grid_(choices.word("grid", {"plane", "plane", "swapped", "flat", "grouped"})),
        hasPitches_(choices.sometimes("leading dimensions")) {}

  OptimisedKernel write() {
    constexpr const char* outline = R"(using In = $0;
using Acc = $1;
using Index = $2;
$3
__global__ void KERNEL(const In* A, const In* B, Acc* C, const Acc* bias, Index M, Index N, Index K, $4int alpha, int beta) {
const int t = $5;
$6
$7
$8
$9
})";
    const Engine engine = engineOf(plan_);
    const bool isPlanar = plan_.engine == "scalar" && choices_.sometimes("2D block");
    OptimisedKernel kernel{
        {outline,
         {plan_.input, plan_.accumulator, choices_.word("index", {"int", "int", "int", "unsigned", "size_t"}),
          constants(), hasPitches_ ? "Index ldA, Index ldB, Index ldC, " : "",
          isPlanar ? "threadIdx.y * ACROSS + threadIdx.x" : "threadIdx.x", position(), engine.accumulators,
          pipeline(plan_, engine.multiply), epilogue(engine)}},
        isPlanar ? Dim3{plan_.unitsAcross, plan_.unitsDown, 1} : Dim3{plan_.threads, 1, 1}};
    kernel.isGemm = true;
    kernel.launches = {launch(2, 1, plan_.stages + 2, false), launch(3, 2, 2, true), launch(1, 2, 3, true)};
    for (const int tiles : {0, 1, 2, 3, 4, 5, 7}) kernel.launches.push_back(launch(1, 1, tiles, tiles % 3 == 1));
    return kernel;
  }

private:
  Node constants() const {
    return {
        "constexpr int BM = $0, BN = $1, BK = $2, T = $3, STAGES = $4, DOWN = $5, ACROSS = $6, TM = $7, TN = $8;\n$9",
        {plan_.blockRows, plan_.blockColumns, plan_.depth, plan_.threads, plan_.stages, plan_.unitsDown,
         plan_.unitsAcross, plan_.tilesDown, plan_.tilesAcross, layouts(plan_)}};
  }

  Node position() {
    static const std::map<std::string, std::string> grids{
        {"plane", "const Index row0 = blockIdx.y * BM, column0 = blockIdx.x * BN;"},
        {"swapped", "const Index row0 = blockIdx.x * BM, column0 = blockIdx.y * BN;"},
        {"flat", "const Index across = (N + BN - 1) / BN;\n"
                 "const Index row0 = blockIdx.x / across * BM, column0 = blockIdx.x % across * BN;"},
        {"grouped", "const Index id = blockIdx.x, group = 2 * ((N + BN - 1) / BN), top = id / group * 2;\n"
                    "const Index height = min((M + BM - 1) / BM - top, Index(2));\n"
                    "const Index row0 = (top + id % group % height) * BM, column0 = id % group / height * BN;"}};
    const auto& [a, b] = plan_.operands;
    return Node::sequence({grids.at(grid_),
                           {hasPitches_ ? "" : "const Index ldA = $0, ldB = $1, ldC = N;",
                            {a.isAlongK ? "K" : "M", b.isAlongK ? "K" : "N"}},
                           plan_.splitsK
                               ? "const Index share = K / gridDim.z, first = blockIdx.z * share, last = first + share;"
                               : "const Index first = 0, last = K;",
                           plan_.guards == "all" || choices_.sometimes("tiles round up")
                               ? "const Index tiles = (last - first + BK - 1) / BK;"
                               : "const Index tiles = (last - first) / BK;"});
  }

  Node store() {
    static const std::map<std::string, std::string> stores{{"plain", "out = value;"},
                                                           {"added", "out += value;"},
                                                           {"scaled", "out = Acc(alpha) * value + Acc(beta) * out;"},
                                                           {"bias", "out = value + bias[column0 + c];"},
                                                           {"relu", "const Acc sum = value + bias[row0 + r];\n"
                                                                    "out = sum > Acc(0) ? sum : Acc(0);"}};
    const char* const guard = plan_.guards == "none"                  ? "true"
                              : choices_.errs("row guard off by one") ? "row0 + r + 1 < M && column0 + c < N"
                                                                      : "row0 + r < M && column0 + c < N";
    return {"if ($0) {\nAcc& out = C[(row0 + r) * ldC + column0 + c];\n$1\n}",
            {guard, plan_.splitsK
                        ? "atomicAdd(&out, value);"
                        : stores.at(choices_.word("epilogue", {"plain", "added", "scaled", "bias", "relu"}))}};
  }

  Node epilogue(const Engine& engine) {
    if (plan_.engine != "wmma" && !choices_.sometimes("staged epilogue")) return {engine.eachResult, {store()}};
    return {"__shared__ __align__(32) Acc Cs[BM][BN];\n$0\n__syncthreads();\nfor (int e = t; e < BM * BN; e += T) {\n"
            "const int r = e / BN, c = e % BN;\nconst Acc value = Cs[r][c];\n$1\n}",
            {{engine.eachResult, {"Cs[r][c] = value;"}}, store()}};
  }

  /// A ragged launch falls short of whole tiles wherever the kernel has guards, by as little as its vectors allow.
  std::string launch(int down, int across, int tiles, bool isRagged) const {
    const auto& [a, b] = plan_.operands;
    const int splits = plan_.splitsK ? 2 : 1;
    const auto shortfall = [&](bool isGuarded, int vector) { return isRagged && isGuarded ? vector : 0; };
    const int m = down * plan_.blockRows - shortfall(plan_.guards != "none", a.isAlongK ? 1 : a.vector);
    const int n = across * plan_.blockColumns - shortfall(plan_.guards != "none", b.isAlongK ? 1 : b.vector);
    const int alongK = std::max(a.isAlongK ? a.vector : 1, b.isAlongK ? b.vector : 1);
    const int k = splits * std::max(tiles * plan_.depth - shortfall(plan_.guards == "all", alongK), 0);
    const int gap = hasPitches_ ? 16 : 0;
    const int overrun = plan_.lookahead == "unguarded" ? plan_.stages * plan_.depth : 0;
    const auto pitch = [&](const Operand& operand, int size) { return (operand.isAlongK ? k : size) + gap; };
    const auto array = [&](const Operand& operand, int size) {
      return wholeNumbers(operand.name, operand.isAlongK ? size * pitch(operand, size) + overrun
                                                         : (k + overrun) * pitch(operand, size));
    };
    const std::string grid = grid_ == "plane"     ? fmt::format("{}, {}", across, down)
                             : grid_ == "swapped" ? fmt::format("{}, {}", down, across)
                                                  : fmt::format("{}, 1", down * across);
    const std::string pitches =
        hasPitches_ ? fmt::format(R"("ldA": {}, "ldB": {}, "ldC": {}, )", pitch(a, m), pitch(b, n), n + gap) : "";
    return fmt::format(
        R"("grid": [{}, {}], "args": {{"M": {}, "N": {}, "K": {}, {}"alpha": 2, "beta": -3, {}, {}, {}, {}}})", grid,
        splits, m, n, k, pitches, array(a, m), array(b, n), wholeNumbers("C", m * (n + gap)),
        wholeNumbers("bias", std::max(m, n)));
  }

  Choices& choices_;
  GemmPlan plan_;
  std::string grid_;
  bool hasPitches_;
};

} // namespace

OptimisedKernel gemm(Choices& choices) {
  choices.planMistake({"skipped tile", "repeated tile", "skipped turns", "skipped step", "repeated step",
                       "wrong swizzle", "wrong lane mask", "stale prefetch", "stage off by one",
                       "last stage off by one", "fixed last stage", "pointer stalls", "k guard off by one",
                       "row guard off by one"});
  return Gemm(choices).write();
}

} // namespace tilescope::random
