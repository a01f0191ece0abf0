#pragma once

#include <cstdint>

namespace tile_cuda {

/// Each record is a, b, c, d, x and y.
void launchMix(uint64_t* records, int count);
/// `out` gets what each of the 32 lanes was given.
void launchDot(const float* a, const float* b, int count, float* out);
void launchSoftmax(float* values, int warps);

} // namespace tile_cuda
