#pragma once

#include "core/mapping/dataflow.h"
#include "core/sim/simt/thread_program.h"

#include <array>

namespace tilescope::mapping {

/// Where a register's value came from: one node, or a node for each byte. A word that holds two fp16 numbers has two,
/// so that unpacking it does not make each number depend on the other.
using Origin = uint32_t;

class Origins {
public:
  using Bytes = std::array<NodeId, 8>;

  explicit Origins(Dataflow& flow) : flow_(flow) {}

  /// Of a value that has the first `count` of these bytes.
  Origin ofBytes(const Bytes& bytes, int count);
  Bytes bytesOf(Origin origin) const;
  /// The node that all its bytes meet in.
  NodeId whole(Origin origin) { return origin < packedFlag ? origin : wholeOfPacked(origin); }
  NodeId join(Origin one, Origin other) { return flow_.join(whole(one), whole(other)); }
  /// The value, with each byte depending on `condition` too.
  Origin guarded(Origin origin, NodeId condition);
  /// Of the result of a lane-local instruction, given a thread's registers and their origins.
  Origin ofResult(const sim::Instruction& instruction, const sim::Register* registers, const Origin* origins);

private:
  static constexpr Origin packedFlag = Origin{1} << 31;

  struct Packed {
    Bytes bytes{};
    NodeId whole = 0; ///< Made when it is first needed.
  };

  NodeId wholeOfPacked(Origin origin);
  Origin shifted(const sim::Instruction& shift, Origin origin, uint64_t amount);
  Origin bitwise(const sim::Instruction& instruction, const sim::Register* registers, const Origin* origins);

  Dataflow& flow_;
  std::vector<Packed> packed_;
};

} // namespace tilescope::mapping
