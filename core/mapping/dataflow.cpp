#include "core/mapping/dataflow.h"

#include <algorithm>

namespace tilescope::mapping {

NodeId Dataflow::join(NodeId one, NodeId other) {
  if (one == 0 || other == 0 || one == other) return std::max(one, other);
  nodes_.push_back({one, other});
  return nodes_.size() - 1;
}

NodeId Dataflow::addAccess(uint32_t access, NodeId source) {
  nodes_.push_back({access | accessFlag, source});
  return nodes_.size() - 1;
}

std::optional<uint32_t> Dataflow::accessAt(NodeId node) const {
  const uint32_t first = nodes_[node].first;
  return (first & accessFlag) != 0 ? std::optional(first & ~accessFlag) : std::nullopt;
}

std::vector<uint32_t> Dataflow::accessesBehind(NodeId node) const {
  std::vector<uint32_t> found;
  std::vector<bool> isSeen(node + 1);
  for (std::vector<NodeId> pending{node}; !pending.empty();) {
    const NodeId next = pending.back();
    pending.pop_back();
    if (next == 0 || isSeen[next]) continue;
    isSeen[next] = true;
    pending.push_back(nodes_[next].second);
    if (const auto access = accessAt(next))
      found.push_back(*access);
    else
      pending.push_back(nodes_[next].first);
  }
  return found;
}

std::vector<uint32_t> Dataflow::accessesAfter(std::span<const NodeId> nodes) const {
  std::vector<uint32_t> found;
  if (nodes.empty()) return found;
  std::vector<uint8_t> isReached(nodes_.size());
  for (const NodeId node : nodes) isReached[node] = 1;
  for (NodeId node = std::ranges::min(nodes); node < nodes_.size(); ++node) {
    const auto access = accessAt(node);
    isReached[node] |= isReached[nodes_[node].second] | (access ? 0 : isReached[nodes_[node].first]);
    if (access && isReached[node] != 0) found.push_back(*access);
  }
  return found;
}

} // namespace tilescope::mapping
