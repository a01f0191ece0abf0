#include "core/simt/combiner.h"

#include "core/base/diagnostic.h"

#include <limits>

namespace tilescope::simt {
namespace {

std::optional<uint64_t> findIdentity(Opcode combiner, ScalarType type) {
  const uint64_t ones = truncateBits(type, ~uint64_t{0});
  switch (combiner) {
  case Opcode::Add:
  case Opcode::FAdd:
  case Opcode::Or:
  case Opcode::Xor:
  case Opcode::UMax: return 0;
  case Opcode::Mul: return 1;
  case Opcode::And:
  case Opcode::UMin: return ones;
  case Opcode::SMin: return ones >> 1;
  case Opcode::SMax: return (ones >> 1) + 1;
  case Opcode::FMul: return encodeFloat(type, 1.0);
  case Opcode::FMin:
  case Opcode::FMax: return encodeFloat(type, std::numeric_limits<double>::quiet_NaN());
  default: return std::nullopt;
  }
}

} // namespace

bool isCombiner(Opcode code) { return findIdentity(code, ScalarType::F32).has_value(); }

uint64_t identityOf(Opcode combiner, ScalarType type) {
  if (const auto identity = findIdentity(combiner, type)) return *identity;
  throw InternalError(std::string(info(combiner).name) + " is not a combiner");
}

} // namespace tilescope::simt
