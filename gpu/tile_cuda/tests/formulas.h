// What the kernels must compute, plainly and in double. The tests and the benchmark both check against these.
#pragma once

#include <vector>

namespace tile_cuda {

/// The 64 elements for one record.
std::vector<double> embedding(const int* tokens, int maxTokens);
/// Before the clamp. The counters are those after the step.
double evolvedScore(double score, double reward, int wins, int total, double rate);

/// How far one query's scores are from the cosines of their rows, or those from the best cosines. Infinite if the
/// slots are out of order, or wrongly filled.
double searchError(const float* query, const std::vector<float>& db, int dim, int topK, const int* indices,
                   const float* scores);
/// How far U and Vt are from orthonormal, or U S Vt from `a` as a share of S[0]. Infinite unless S descends.
double svdError(const float* a, const float* u, const float* s, const float* vt, int rows, int cols);

constexpr double searchTolerance = 2e-6;
constexpr double svdTolerance = 5e-6;

} // namespace tile_cuda
