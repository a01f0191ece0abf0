#pragma once

#include "core/tile/ir/opcode.h"
#include "core/tile/ir/type.h"

namespace tilescope::emit {

/// "ct.float32"
std::string dtypeText(tile::DType dtype);

/// Whether cuTile gives this dtype to a Python literal that stands alone.
bool isDefaultDType(tile::DType dtype);

/// The shortest Python literal from which cuTile gets exactly these bits, once it knows the dtype. `asBits` prefers
/// hex.
std::string literalText(tile::DType dtype, uint64_t bits, bool asBits = false);

/// The literal that leaves the other operand of Min, Max, And, Or or Xor unchanged.
std::string identityText(tile::Opcode combiner, tile::DType dtype);

} // namespace tilescope::emit
