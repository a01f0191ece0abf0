#include "core/emit/layout.h"

#include "core/base/walk.h"

namespace tilescope::emit {

Layout::Layout(const tile::Body& body, const std::vector<Helper>& helpers)
    : body(body), helpers(helpers), definitions(body.values.size()), useCounts(body.values.size()),
      isInlined(body.values.size()), variables(body.values.size()) {
  walk(body.region, [&](const tile::Op& op) {
    for (const tile::ValueId result : op.results) definitions[result] = &op;
    for (const tile::ValueId operand : op.operands) ++useCounts[operand];
  });
}

const tile::Op* Layout::constantOf(tile::ValueId value) const {
  const tile::Op* op = definitions[value];
  return op != nullptr && op->code == tile::Opcode::Const ? op : nullptr;
}

} // namespace tilescope::emit
