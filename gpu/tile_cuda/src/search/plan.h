#pragma once

namespace tile_cuda {

enum class Method {
  Stream,         ///< In fp32, reading the rows once for each query.
  Batch,          ///< In fp32, reading them once for 8 queries.
  Multiply,       ///< In fp32, as a GEMM of packed unit vectors.
  Estimate,       ///< In fp16, from the rows as they are.
  EstimatePacked, ///< In fp16, from packed rows.
};

/// How a search finds its scores, and how many at a time, so that the workspace stays small.
struct Plan {
  Method method;
  int rows;    ///< A whole number of tiles.
  int queries; ///< Likewise, for Multiply.
  int depth;   ///< The floats that a packed vector takes up, or 0 if none are packed.

  bool estimates() const { return method == Method::Estimate || method == Method::EstimatePacked; }
  bool packsRows() const { return method == Method::Multiply || method == Method::EstimatePacked; }
};

/// `multiplyDepth` is `dim` as Multiply pads it.
Plan planSearch(int dim, int multiplyDepth, int rows, int queries, int topK, int multiprocessors);

} // namespace tile_cuda
