#include "plan.h"
#include "estimates.h"

#include <algorithm>

namespace tile_cuda {
namespace {

constexpr int maxScores = 32 << 20, maxPacked = 16 << 20, maxWorkspace = 64 << 20; // In floats.

Method chooseMethod(int dim, int rows, int queries, int topK, int multiprocessors) {
  if (rows == 0 || dim == 0 || dim > maxPacked / estimateTile) return Method::Stream;
  const double rowsEach = static_cast<double>(rows) / multiprocessors;
  if (queries <= 8) { // A batch costs the same however full it is, and needs many rows to fill the GPU.
    const bool pays = (queries >= 4 && rowsEach >= 512) || (queries >= 7 && rowsEach >= 128);
    return pays && dim >= 128 ? Method::Batch : Method::Stream;
  }

  // Estimates must save enough to pay for scoring the best rows twice, and their error grows with dim.
  if (dim < 64 || dim > 4096 || rows < 64 * topK || rowsEach * dim * dim < 128 * 128 * 128) return Method::Multiply;
  return queries <= 256 ? Method::Estimate : Method::EstimatePacked;
}

int wholeTiles(int needed, int fitting = INT_MAX) {
  return estimateTile * std::min(divideUp(needed, estimateTile), fitting / estimateTile);
}

} // namespace

Plan planSearch(int dim, int multiplyDepth, int rows, int queries, int topK, int multiprocessors) {
  Plan plan{chooseMethod(dim, rows, queries, topK, multiprocessors), 0, 0, 0};
  if (plan.estimates()) {
    plan.depth = packedFloats(dim);
    plan.queries = std::min(queries, 1024);
    const int forEachRow = (plan.packsRows() ? plan.depth : 0) + plan.queries + divideUp(plan.queries, 32);
    const int mostRows = wholeTiles(rows, (maxWorkspace - wholeTiles(plan.queries) * plan.depth) / forEachRow);
    plan.rows = wholeTiles(divideUp(rows, divideUp(rows, mostRows)));
  } else if (plan.method == Method::Multiply) {
    plan.depth = multiplyDepth;
    plan.rows = wholeTiles(rows, std::min(maxPacked / plan.depth, maxScores / estimateTile));
    plan.queries = wholeTiles(queries, std::min(maxPacked / plan.depth, maxScores / plan.rows));
  } else {
    plan.rows = wholeTiles(std::max(rows, 1), 4 << 20);
    plan.queries = std::min(queries, maxScores / plan.rows);
  }
  return plan;
}

} // namespace tile_cuda
