#include "tests/random/optimised/optimised.h"

namespace tilescope::random {
namespace {

/// Takes in `STEP` keys from `j0` on.
Node onlineSoftmax(Choices& choices, const Node& isVisible) {
  constexpr const char* text = R"(float score[STEP], top = most;
for (int j = 0; j < STEP; ++j) {
const int key = k0 + j0 + j;
float dot = 0;
for (int d = 0; d < D; ++d) dot += q[d] * Ks[stage][j0 + j][d];
score[j] = $0 ? dot * 0.125f : -INFINITY;
top = fmaxf(top, score[j]);
}
const float rescale = expf(most - top);
total *= $1;
for (int d = 0; d < D; ++d) o[d] *= $2;
for (int j = 0; j < STEP; ++j) {
const float p = expf(score[j] - top);
total += p;
for (int d = 0; d < D; ++d) o[d] += p * Vs[stage][$3][d];
}
most = top;)";
  return {text,
          {isVisible, choices.errs("sum is not rescaled") ? "1.0f" : "rescale",
           choices.errs("one column is not rescaled") ? "d == 2 ? 1.0f : rescale" : "rescale",
           choices.errs("swapped values") ? "(j0 + j) ^ 1" : "j0 + j"}};
}

Node stage(const Node& first, const Node& buffer, bool isGuarded) {
  return {"for (int e = t; e < KEYS * D; e += T) {\nconst int key = $0 + e / D;\n"
          "Ks[$1][e / D][e % D] = $2 ? K[key * D + e % D] : 0.0f;\n"
          "Vs[$1][e / D][e % D] = $2 ? V[key * D + e % D] : 0.0f;\n}",
          {first, buffer, isGuarded ? "key < n" : "true"}};
}

} // namespace

OptimisedKernel attention(Choices& choices) {
  choices.planMistake(
      {"sum is not rescaled", "one column is not rescaled", "swapped values", "mask off by one", "stale prefetch"});
  constexpr const char* outline = R"(constexpr int T = $0, D = $1, KEYS = $2, STEP = $3;
__global__ void KERNEL(const float* Q, const float* K, const float* V, float* O, int queries, int n) {
__shared__ float Ks[2][KEYS][D + $4], Vs[2][KEYS][D];
const int t = threadIdx.x, query = blockIdx.x * T + t;
float q[D], o[D] = {}, most = -INFINITY, total = 0;
for (int d = 0; d < D; ++d) q[d] = $5 ? Q[query * D + d] : 0.0f;
const int end = $6;
$7
if ($5) for (int d = 0; d < D; ++d) O[query * D + d] = o[d] / total;
})";
  const int threads = choices.pick("queries of a block", {16, 32, 24});
  const int width = choices.pick("head size", {8, 16, 12});
  const int keys = choices.pick("keys of a tile", {8, 16, 4});
  const bool isGuarded = choices.often("guards");
  const bool isCausal = choices.often("causal");
  std::string isVisible = isGuarded ? "key < n" : "true";
  if (isCausal) isVisible += choices.errs("mask off by one") ? " && key <= query + 1" : " && key <= query";
  const Node consume{"for (int j0 = 0; j0 < KEYS; j0 += STEP) {\n$0\n}", {onlineSoftmax(choices, isVisible)}};
  const Node loop =
      choices.often("double buffer")
          ? Node{"if (end > 0) $0\nfor (int k0 = 0, stage = 0; k0 < end; k0 += KEYS, stage ^= 1) {\n__syncthreads();\n"
                 "if (k0 + $1 * KEYS < end) $2\n$3\n}",
                 {stage(0, 0, isGuarded), choices.errs("stale prefetch") ? 2 : 1,
                  stage("k0 + KEYS", "stage ^ 1", isGuarded), consume}}
          : Node{"for (int k0 = 0, stage = 0; k0 < end; k0 += KEYS) {\n$0\n__syncthreads();\n$1\n__syncthreads();\n}",
                 {stage("k0", 0, isGuarded), consume}};
  OptimisedKernel kernel{
      {outline,
       {threads, width, keys, choices.sometimes("one key at a time") ? 1 : keys, choices.pick("padding", {0, 1}),
        isGuarded ? "query < queries" : "true",
        isCausal && choices.often("stops at the diagonal") ? "min(n, int(blockIdx.x + 1) * T)" : "n", loop}},
      {threads, 1, 1}};
  for (const int tiles : {4, 0, 1, 2, 3, 5}) {
    const int shortfall = isGuarded && tiles > 0 ? tiles % 3 : 0;
    const int queries = 2 * threads - shortfall;
    const int n = tiles * keys - shortfall;
    kernel.launches.push_back(fmt::format(R"("grid": [2], "args": {{"queries": {}, "n": {}, {}, {}, {}, {}}})", queries,
                                          n, wholeNumbers("Q", queries * width), wholeNumbers("K", n * width),
                                          wholeNumbers("V", n * width), wholeNumbers("O", queries * width)));
  }
  return kernel;
}

} // namespace tilescope::random
