#include "formulas.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace tile_cuda {
namespace {

double dot(const float* a, const float* b, int count, size_t step = 1) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += static_cast<double>(a[i * step]) * b[i * step];
  return sum;
}

double cosine(const float* a, const float* b, int dim) {
  const double lengths = std::sqrt(dot(a, a, dim) * dot(b, b, dim));
  return lengths == 0 ? 0 : dot(a, b, dim) / lengths;
}

/// NaN ranks below every cosine.
double rankOf(double score) { return std::isnan(score) ? -2 : score; }

void worsen(double& error, double difference) {
  error = std::isnan(difference) ? INFINITY : std::max(error, std::abs(difference));
}

} // namespace

std::vector<double> embedding(const int* tokens, int maxTokens) {
  std::vector<double> vector(64);
  for (int position = 0; position < maxTokens; ++position) {
    if (tokens[position] == 0) continue;
    uint32_t h = tokens[position] ^ position;
    for (int round = 0; round < 3; ++round) h = ((h >> 16) ^ h) * (round < 2 ? 0x45d9f3b : 1);
    for (int k = 0; k < 4; ++k)
      vector[(7 * position + ((h >> 4 * k) & 15)) % 64] += ((h >> 8 * k) & 0x7FFFFF) / 8388608.0 / maxTokens;
  }
  return vector;
}

double evolvedScore(double score, double reward, int wins, int total, double rate) {
  return score + rate * (reward * wins / total - 0.01 * score);
}

double searchError(const float* query, const std::vector<float>& db, int dim, int topK, const int* indices,
                   const float* scores) {
  const int rows = db.size() / dim, filled = std::min(rows, topK);
  std::vector<double> exact(rows), best(filled);
  for (size_t row = 0; row < exact.size(); ++row) exact[row] = rankOf(cosine(query, &db[row * dim], dim));
  std::partial_sort_copy(exact.begin(), exact.end(), best.begin(), best.end(), std::greater());
  const auto place = [&](int slot) { return std::pair(-rankOf(scores[slot]), indices[slot]); };
  double error = 0;
  for (int slot = 0; slot < filled; ++slot) {
    if (indices[slot] < 0 || indices[slot] >= rows || (slot > 0 && place(slot - 1) >= place(slot))) return INFINITY;
    worsen(error, rankOf(scores[slot]) - exact[indices[slot]]);
    worsen(error, exact[indices[slot]] - best[slot]);
  }
  for (int slot = filled; slot < topK; ++slot)
    if (indices[slot] != -1 || scores[slot] != -INFINITY) return INFINITY;
  return error;
}

double svdError(const float* a, const float* u, const float* s, const float* vt, int rows, int cols) {
  const int k = std::min(rows, cols);
  if (!std::is_sorted(s, s + k, std::greater()) || s[k - 1] < 0) return INFINITY;
  double error = 0;
  for (std::ptrdiff_t i = 0; i < k; ++i)
    for (std::ptrdiff_t j = 0; j <= i; ++j) {
      worsen(error, dot(u + i, u + j, rows, k) - (i == j));
      worsen(error, dot(vt + i * cols, vt + j * cols, cols) - (i == j));
    }
  for (int i = 0; i < rows * cols; ++i) {
    double product = 0;
    for (int j = 0; j < k; ++j) product += static_cast<double>(u[i / cols * k + j]) * s[j] * vt[j * cols + i % cols];
    if (product != a[i]) worsen(error, (product - a[i]) / s[0]);
  }
  return error;
}

} // namespace tile_cuda
