// Each of these makes one call, and compares what it wrote with a reference that shares no code with the library.
#pragma once

#include "device_array.h"

#include <gtest/gtest.h>
#include <tile_cuda.h>

namespace tile_cuda {

/// Against libb2.
void checkHash(size_t stride, int count, size_t statesSkew = 0, size_t hashesSkew = 0);
void checkEmbed(int maxTokens, int count, size_t skew = 0);
void checkEvolve(int count, size_t skew = 0);

struct Found {
  std::vector<int> indices;
  std::vector<float> scores;
};

/// Against cosines in double, allowing for the rounding of float where two rows are as near as that.
Found checkSearch(const std::vector<float>& queries, const std::vector<float>& db, int dim, int topK, size_t skew = 0);
void checkRandomSearch(int dim, int rows, int queries, int topK, size_t skew = 0);
/// Random, but only 13 are different, since the reference is slow.
std::vector<float> repeatingVectors(size_t dim, size_t count);

/// The singular values against LAPACK's in double; also that U and Vt are orthonormal, and that they give the matrix.
void checkSvd(const std::vector<float>& matrices, int rows, int cols);
void checkRandomSvd(int rows, int cols, int batch);
/// Zeros, ones, a low-rank product, repeated columns, a row of zeros, graded columns, and huge and tiny elements.
std::vector<float> awkwardMatrices(int rows, int cols);

} // namespace tile_cuda
