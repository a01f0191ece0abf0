#include "core/analysis/affine_fit.h"

#include <algorithm>
#include <cmath>

namespace tilescope::analysis {
namespace {

constexpr double negligible = 1e-7;

struct Pivot {
  size_t column;
  std::vector<double> row; ///< The target comes last.
};

void eliminate(std::vector<double>& row, const Pivot& pivot) {
  const double factor = row[pivot.column];
  for (size_t at = 0; at < row.size(); ++at) row[at] -= factor * pivot.row[at];
}

} // namespace

/// Guesses by elimination in floating point, and then verifies in integers.
std::optional<std::vector<int64_t>> fitAffine(const std::vector<Samples>& features, const Samples& target) {
  const size_t count = features.size();
  std::vector<Pivot> pivots;
  std::vector<double> row(count + 1);
  for (size_t point = 1; point < target.size() && pivots.size() < count; ++point) {
    for (size_t at = 0; at < count; ++at) row[at] = static_cast<double>(features[at][point] - features[at][0]);
    row[count] = static_cast<double>(target[point] - target[0]);
    for (const Pivot& pivot : pivots) eliminate(row, pivot);
    const auto first =
        std::find_if(row.begin(), row.end() - 1, [](double value) { return std::abs(value) > negligible; });
    if (first == row.end() - 1) continue;
    Pivot found{static_cast<size_t>(first - row.begin()), row};
    for (double& value : found.row) value /= *first;
    for (Pivot& pivot : pivots) eliminate(pivot.row, found);
    pivots.push_back(std::move(found));
  }
  std::vector<int64_t> coefficients(count + 1);
  for (const Pivot& pivot : pivots) coefficients[pivot.column] = std::llround(pivot.row[count]);
  for (size_t point = 0; point < target.size(); ++point) {
    int64_t rest = target[point];
    for (size_t at = 0; at < count; ++at) rest -= coefficients[at] * features[at][point];
    if (point == 0) coefficients[count] = rest;
    if (rest != coefficients[count]) return std::nullopt;
  }
  return coefficients;
}

} // namespace tilescope::analysis
