// Estimates of cosines, from fp16 unit vectors on the tensor cores.
#pragma once

#include "../call.h"

namespace tile_cuda {

constexpr int estimateTile = 128; ///< Vectors are packed in tiles of this many. The last vector fills its tile.
constexpr int estimateStep = 32;  ///< They are padded with zeros to a multiple of this many elements.

/// No estimate is further than this from the fp32 score, and it is NaN only where that is.
///
/// Rounding both unit vectors to fp16 changes each term by at most 2^-10 of itself, and the terms' magnitudes add up to
/// at most 1. The tensor cores truncate as they add, which loses under 1.5 * 2^-23 a term. The rest of the second part
/// covers fp16's subnormals, the rounding of the lengths, and that of the fp32 score.
constexpr float estimateError(int dim) { return 0x1p-10f + (dim + 64) * 0x1p-22f; }

/// The floats that one packed vector takes up.
constexpr int packedFloats(int dim) { return divideUp(dim, estimateStep) * estimateStep / 2; }

void packForEstimates(Call& call, const float* vectors, float* packed, int dim, int count);

/// Writes scores[queries][pitch], and the peak of each 32 of them. It also zeroes `counter` for the next kernel, which
/// saves a launch.
void estimateFromPacked(Call& call, const float* packedQueries, const float* packedRows, float* scores, float* peaks,
                        int* counter, int dim, int rows, int queries, int pitch);

/// The same from rows that are not packed, which is faster if the queries are too few to repay packing them.
void estimateFromFloats(Call& call, const float* packedQueries, const float* db, float* scores, float* peaks,
                        int* counter, int dim, int rows, int queries, int pitch);

} // namespace tile_cuda
