#include "core/mapping/origins.h"

#include <algorithm>

namespace tilescope::mapping {
namespace {

using simt::Opcode;

int bytesIn(ScalarType type) { return std::max(bitWidth(type) / 8, 1); }

} // namespace

Origin Origins::ofBytes(const Bytes& bytes, int count) {
  if (std::count(bytes.begin(), bytes.begin() + count, bytes[0]) == count) return bytes[0];
  std::copy_n(bytes.begin(), count, packed_.emplace_back().bytes.begin());
  return packedFlag | (packed_.size() - 1);
}

Origins::Bytes Origins::bytesOf(Origin origin) const {
  if (origin >= packedFlag) return packed_[origin - packedFlag].bytes;
  Bytes bytes;
  bytes.fill(origin);
  return bytes;
}

NodeId Origins::wholeOfPacked(Origin origin) {
  auto& [bytes, whole] = packed_[origin - packedFlag];
  if (whole != 0) return whole;
  for (size_t at = 0; at < bytes.size(); ++at)
    if (at == 0 || bytes[at] != bytes[at - 1]) whole = flow_.join(whole, bytes[at]);
  return whole;
}

Origin Origins::guarded(Origin origin, NodeId condition) {
  if (condition == 0) return origin;
  if (origin < packedFlag) return flow_.join(origin, condition);
  const Bytes before = bytesOf(origin);
  Bytes after{};
  for (size_t at = 0; at < before.size(); ++at)
    after[at] = at > 0 && before[at] == before[at - 1] ? after[at - 1] : flow_.join(before[at], condition);
  return ofBytes(after, after.size());
}

Origin Origins::shifted(const sim::Instruction& shift, Origin origin, uint64_t amount) {
  const int count = bytesIn(shift.type);
  const Bytes before = bytesOf(origin);
  const int distance = static_cast<int>(std::min<uint64_t>(amount, 64)) * (shift.code == Opcode::Shl ? -1 : 1);
  const auto holderOf = [&](int bit) -> NodeId {
    if (bit >= 8 * count) return shift.code == Opcode::AShr ? before[count - 1] : 0;
    return bit < 0 ? 0 : before[bit / 8];
  };
  Bytes after{};
  for (int at = 0; at < count; ++at)
    after[at] = flow_.join(holderOf(8 * at + distance), holderOf(8 * at + 7 + distance));
  return ofBytes(after, count);
}

Origin Origins::bitwise(const sim::Instruction& instruction, const sim::Register* registers, const Origin* origins) {
  const auto [first, second, third, fourth] = instruction.in;
  const Bytes left = bytesOf(origins[first]), right = bytesOf(origins[second]);
  const int count = bytesIn(instruction.type);
  Bytes after{};
  for (int at = 0; at < count; ++at) {
    const auto isZero = [&](uint32_t place) { return (registers[place].bits >> (8 * at) & 0xff) == 0; };
    const bool isMaskedOff =
        instruction.code == Opcode::And && ((left[at] == 0 && isZero(first)) || (right[at] == 0 && isZero(second)));
    after[at] = isMaskedOff ? 0 : flow_.join(left[at], right[at]);
  }
  return ofBytes(after, count);
}

Origin Origins::ofResult(const sim::Instruction& instruction, const sim::Register* registers, const Origin* origins) {
  const auto [first, second, third, fourth] = instruction.in;
  // Operands that an instruction lacks name register 0, which holds a block index.
  if ((origins[first] | origins[second] | origins[third]) == 0) return 0;
  switch (instruction.code) {
  case Opcode::Bitcast: return origins[first];
  case Opcode::Select: return guarded(origins[registers[first].bits != 0 ? second : third], whole(origins[first]));
  case Opcode::Trunc: return ofBytes(bytesOf(origins[first]), bytesIn(instruction.resultType));
  case Opcode::ZExt: {
    Bytes bytes = bytesOf(origins[first]);
    std::fill(bytes.begin() + bytesIn(instruction.type), bytes.end(), 0);
    return ofBytes(bytes, bytesIn(instruction.resultType));
  }
  case Opcode::And:
  case Opcode::Or:
  case Opcode::Xor: return bitwise(instruction, registers, origins);
  case Opcode::Shl:
  case Opcode::LShr:
  case Opcode::AShr:
    return guarded(shifted(instruction, origins[first], registers[second].bits), whole(origins[second]));
  default: return join(join(origins[first], origins[second]), origins[third]);
  }
}

} // namespace tilescope::mapping
