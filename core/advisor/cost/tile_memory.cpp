#include "core/advisor/cost/tile_memory.h"

#include <cstring>

namespace tilescope::advisor {

int TileMemory::memoryOf(int argument) const {
  const tile::Argument& array = program_.arguments[argument];
  return array.kind == tile::Argument::Kind::Array ? array.parameter
                                                   : static_cast<int>(program_.parameters.size()) + argument;
}

uint8_t* TileMemory::elementAt(int argument, int64_t offset) {
  const int memory = memoryOf(argument);
  const auto lazy = launch_.arrays.find(memory);
  if (lazy != launch_.arrays.end() || memory >= std::ssize(program_.parameters))
    return pages_.try_emplace(memory, lazy != launch_.arrays.end() ? lazy->second : zeros_).first->second.at(offset);
  const std::vector<uint8_t>& given = launch_.launch.arguments[memory].memory;
  return &copies_.try_emplace(memory, given.empty() ? program_.parameters[memory].initial : given)
              .first->second.at(offset);
}

uint64_t TileMemory::read(int argument, int64_t offset) {
  uint64_t bits = 0;
  std::memcpy(&bits, elementAt(argument, offset), byteSize(program_.arguments[argument].dtype.scalar));
  return bits;
}

void TileMemory::write(int argument, int64_t offset, uint64_t bits) {
  std::memcpy(elementAt(argument, offset), &bits, byteSize(program_.arguments[argument].dtype.scalar));
}

} // namespace tilescope::advisor
