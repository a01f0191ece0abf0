#pragma once

#include "core/intrinsics/intrinsics.h"

#include <array>
#include <cstdint>
#include <map>

namespace tilescope::test {

constexpr int probeThreads = 64;

/// What the threads passed to one call of `put`.
struct ResultRow {
  char kind = 'i'; ///< Integers, or floats: f, d, h or b.
  std::array<uint64_t, probeThreads> values{};
};

using ResultRows = std::vector<ResultRow>;

/// For each entry: a line with its name, a line with the kind of each row, and then the rows. A row is one byte that
/// gives a width, and 64 little-endian values of that many bytes. Throws if the bytes end early.
std::map<std::string, ResultRows> parseRecording(std::string_view bytes);

/// The values that are not the recorded ones, a line for each. All NaNs are equal.
std::string differences(const intrinsics::Intrinsic& entry, const ResultRows& found, const ResultRows& recorded);

} // namespace tilescope::test
