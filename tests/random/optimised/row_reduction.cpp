#include "tests/random/optimised/optimised.h"

namespace tilescope::random {
namespace {

/// Runs `use` on each element `v` at `at` of the row, and then `afterPack` or `afterScalar`.
Node alongRow(Choices& choices, const Node& use, const Node& afterPack, const Node& afterScalar) {
  static const std::map<std::string, std::string> loops{
      {"packs", "for (Index p = t; p < n / V; p += T) {\n$0\n}"},
      {"elements", "for (Index e = t * V; e + V <= n; e += T * V) {\nconst Index p = e / V;\n$0\n}"},
      {"rounds",
       "for (Index base = 0; base < n / V; base += T) {\nconst Index p = base + t;\nif (p < n / V) {\n$0\n}\n}"},
      {"down", "for (int p = int(n / V) - 1 - t; p >= 0; p -= T) {\n$0\n}"}};
  static const std::map<std::string, std::string> tails{
      {"loop", "for (Index at = n / V * V + t + $1; at < n; at += T) {\n$0\n}"},
      {"branch", "if (t + $1 < n % V) {\nconst Index at = n - n % V + t;\n$0\n}"},
      {"one thread", "if (t == 0) for (Index at = n / V * V + $1; at < n; ++at) {\n$0\n}"},
      {"none", ""}};
  const Node pack{"__align__(16) In pack[V];\n*(Pack*)pack = ((const Pack*)x)[p];\nfor (int j = 0; j < V; ++j) {\n"
                  "const Index at = p * V + j;\nfloat v = pack[$0];\n$1\npack[j] = v;\n}\n$2",
                  {choices.errs("repeated element") ? "j == 1 ? 0 : j" : "j", use, afterPack}};
  return Node::sequence(
      {{loops.at(choices.word("loop", {"packs", "elements", "rounds", "down"})), {pack}},
       {tails.at(choices.word("tail", {"none", "loop", "loop", "branch", "one thread"})),
        {{"float v = x[at];\n$0\n$1", {use, afterScalar}}, choices.errs("tail off by one") ? 1 : 0}}});
}

/// Leaves the total of the row in the `acc` of all its threads.
Node acrossThreads(Choices& choices, int threads) {
  static const std::map<std::string, std::string> shuffles{
      {"xor", "for (int d = $0; d > 0; d >>= 1) acc = COMBINE(acc, __shfl_xor_sync(~0u, acc, $1));"},
      {"xor upwards", "for (int d = 1; d <= $0; d *= 2) acc = COMBINE(acc, __shfl_xor_sync(~0u, acc, $1));"},
      {"down", "for (int d = $0; d > 0; d /= 2) acc = COMBINE(acc, __shfl_down_sync(~0u, acc, $1));\n"
               "acc = __shfl_sync(~0u, acc, 0);"}};
  Node inWarp{shuffles.at(choices.word("shuffle", {"xor", "xor upwards", "down"})),
              {choices.errs("missing step") ? 8 : 16, choices.errs("wrong lane mask") ? "d == 4 ? 2 : d" : "d"}};
  if (threads == warpSize) return inWarp;
  return {"$0\n__shared__ float partial[T / 32];\nif (t % 32 == 0) partial[t / 32] = acc;\n__syncthreads();\n$1",
          {inWarp,
           {choices.often("second shuffle")
                ? "acc = t % 32 < T / 32 - $1 ? partial[t % 32] : START;\n$0"
                : "acc = START;\nfor (int w = $1; w < T / 32; ++w) acc = COMBINE(acc, partial[w]);",
            {inWarp, choices.errs("missing warp") ? 1 : 0}}}};
}

} // namespace

OptimisedKernel rowReduction(Choices& choices) {
  choices.planMistake({"missing step", "wrong lane mask", "missing warp", "repeated element", "tail off by one",
                       "start is no identity"});
  constexpr const char* outline = R"(using In = $0;
using Pack = $1;
using Index = $2;
$3
__global__ void KERNEL(In* in, const In* weight, In* out, float* totals, Index rows, Index n, Index pitch) {
const int t = threadIdx.x % T;
const Index row = blockIdx.x * (blockDim.x / T) + threadIdx.x / T;
if (row >= rows) return;
In* x = in + row * pitch;
float acc = START;
$4
$5
if (t == 0) totals[row] = acc;
$6
})";
  const bool isHalf = choices.often("fp16");
  const int bytes = choices.pick("bytes in a pack", {4, 8, 16, 16});
  const int vector = bytes / (isHalf ? 2 : 4);
  const int threads = choices.pick("threads of a row", {32, 32, 64, 96, 128});
  const int rowsOfBlock = threads == warpSize ? choices.pick("rows of a block", {1, 2, 4}) : 1;
  const bool isMaximum = choices.sometimes("maximum");
  const Node constants{"constexpr int T = $0, V = $1;\n#define COMBINE(a, b) $2\n#define START $3",
                       {threads, vector, isMaximum ? "fmaxf(a, b)" : "((a) + (b))",
                        choices.errs("start is no identity") ? "1.0f"
                        : isMaximum                          ? "-INFINITY"
                                                             : "0.0f"}};
  // The differences from a large centre add up exactly, but the elements themselves would not.
  const int centre = !isHalf && choices.sometimes("centred") ? 4'000'000 : 0;
  const Node term = centre != 0 ? Node{"v - $0.0f", {centre}}
                                : choices.word("term", {"v", "v * v", "v * float(weight[at])", "fabsf(v)"});
  const std::string second = choices.word("second pass", {"none", "out", "out", "in"});
  OptimisedKernel kernel{
      {outline,
       {isHalf ? "half" : "float", packOf(vector, bytes / vector),
        choices.word("index", {"int", "int", "unsigned", "size_t"}), constants,
        alongRow(choices, {"acc = COMBINE(acc, $0);", {term}}, "", ""), acrossThreads(choices, threads),
        second == "none" ? ""
                         : alongRow(choices, "v = v * float(weight[at]) - acc;",
                                    {"((Pack*)($0 + row * pitch))[p] = *(Pack*)pack;", {second}},
                                    {"$0[row * pitch + at] = v;", {second}})}},
      {int64_t{threads} * rowsOfBlock, 1, 1}};
  const int round = threads * vector;
  for (const int n : {2 * round - 1, 0, 1, vector, vector + 1, round - 1, round, round + 1, 2 * round, 3 * round + 3}) {
    const int pitch = (n + vector - 1) / vector * vector;
    const int rows = rowsOfBlock + 1;
    kernel.launches.push_back(
        fmt::format(R"("grid": [2], "args": {{"rows": {}, "n": {}, "pitch": {}, {}, {}, {}, {}}})", rows, n, pitch,
                    wholeNumbers("in", rows * pitch, centre), wholeNumbers("weight", n),
                    wholeNumbers("out", rows * pitch), wholeNumbers("totals", rows)));
  }
  return kernel;
}

} // namespace tilescope::random
