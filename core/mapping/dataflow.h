#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace tilescope::mapping {

/// A value that came from memory, or was computed from such values. Zero stands for all other values.
using NodeId = uint32_t;

/// Which values of a run were computed from which. A node is a memory access, or the meeting of two earlier nodes.
class Dataflow {
public:
  NodeId join(NodeId one, NodeId other);
  /// `source` is the value that the access stores, or what was last stored where it loads.
  NodeId addAccess(uint32_t access, NodeId source);

  /// Missing if the node is no access.
  std::optional<uint32_t> accessAt(NodeId node) const;
  NodeId sourceOf(NodeId access) const { return nodes_[access].second; }
  /// The accesses that a node depends on, and its own.
  std::vector<uint32_t> accessesBehind(NodeId node) const;
  /// The accesses that depend on any of these nodes, and their own.
  std::vector<uint32_t> accessesAfter(std::span<const NodeId> nodes) const;
  size_t size() const { return nodes_.size(); }

private:
  static constexpr uint32_t accessFlag = uint32_t{1} << 31;

  struct Node {
    uint32_t first = 0; ///< A node, or the flag and the number of an access.
    NodeId second = 0;
  };

  std::vector<Node> nodes_{1};
};

} // namespace tilescope::mapping
