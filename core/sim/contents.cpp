#include "core/sim/contents.h"

#include "core/sim/numbers.h"
#include "core/sim/random.h"

namespace tilescope::sim {
namespace {

uint64_t elementAt(const Contents& contents, uint64_t position) {
  const auto whole = [&](uint64_t value) {
    return isFloat(contents.type) ? encodeFloat(contents.type, static_cast<double>(value)) : value;
  };
  const uint64_t random = randomBits(contents.seed, position);
  if (contents.favoursSmall) {
    const uint64_t draw = randomBits(~contents.seed, position) % 12;
    if (draw < 6) return whole(draw < 3 ? 0 : draw - 2);
  }
  switch (contents.kind) {
  case Contents::Kind::Fill: return contents.first;
  case Contents::Kind::Reals: {
    const double value = contents.low + (contents.high - contents.low) * (static_cast<double>(random >> 11) * 0x1p-53);
    return encodeFloat(contents.type, contents.hasOutliers && random % 8 == 0 ? 4 * value : value);
  }
  case Contents::Kind::Integers:
    return contents.first + (contents.span == UINT64_MAX ? random : random % (contents.span + 1));
  case Contents::Kind::Offsets: return position == 0 ? 0 : position * contents.span + random % (contents.span + 1);
  case Contents::Kind::Permutation:
    return position / 32 * 32 + (position * 13 + randomBits(contents.seed, position / 32)) % 32;
  case Contents::Kind::Sorted: return whole(position / 2);
  }
  return 0;
}

} // namespace

void extendContents(std::vector<uint8_t>& memory, const Contents& contents, int64_t bytes) {
  for (uint64_t position = memory.size() / byteSize(contents.type); std::ssize(memory) < bytes; ++position)
    appendBits(memory, contents.type, elementAt(contents, position));
}

} // namespace tilescope::sim
