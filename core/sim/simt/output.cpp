#include "core/sim/simt/output.h"

#include "core/sim/launch/numbers.h"

#include <cmath>

namespace tilescope::sim {

Output outputOf(const ThreadRun& run, const Launch& before, const Launch& after) {
  Output output;
  for (size_t number = 0; number < run.footprints.size(); ++number) {
    const Footprint& footprint = run.footprints[number];
    for (int64_t piece = 0; piece < std::ssize(footprint.pieces); ++piece) {
      const ScalarType type = footprint.pieces[piece].type;
      if (type == ScalarType::I1) continue;
      ++output.written;
      const int64_t offset = piece * footprint.pieceBytes;
      const uint64_t bits = loadBits(after.arguments[number].memory, offset, type);
      if (bits == loadBits(before.arguments[number].memory, offset, type)) continue;
      ++output.changed;
      const double value = isFloat(type) ? decodeFloat(type, bits) : 0;
      output.notNumbers += std::isnan(value) ? 1 : 0;
      output.infinities += std::isinf(value) ? 1 : 0;
    }
  }
  return output;
}

} // namespace tilescope::sim
