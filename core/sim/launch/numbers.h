#pragma once

#include "core/sim/launch/launch_file.h"

namespace tilescope::sim {

double asDouble(const Number& number);
/// The number that `bits` stand for.
Number decodeNumber(ScalarType type, bool isUnsigned, uint64_t bits);
/// Throws BadLaunchFile, with a message that starts with `where`, if the type cannot hold the number.
uint64_t encodeNumber(ScalarType type, bool isUnsigned, const Number& number, const std::string& where);
/// With as many digits as tell it from its neighbours.
std::string formatValue(ScalarType type, bool isUnsigned, uint64_t bits);

uint64_t loadBits(const std::vector<uint8_t>& memory, int64_t offset, ScalarType type);
void appendBits(std::vector<uint8_t>& memory, ScalarType type, uint64_t bits);

} // namespace tilescope::sim
