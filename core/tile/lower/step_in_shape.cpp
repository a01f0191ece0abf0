#include "core/tile/lower/step_in_shape.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

constexpr int deepestStep = 32;

} // namespace

ValueId StepInShape::inShape(ValueId value, int depth) {
  if (const auto recomputed = recompute(value, depth)) return *recomputed;
  return builder_.reshape(beforeReshapes(value), shapeFor(value));
}

std::optional<ValueId> StepInShape::recompute(ValueId value, int depth) {
  const Op* op = builder_.definitionOf(value);
  if (op == nullptr || depth > deepestStep || builder_.typeOf(value).shape.empty()) return std::nullopt;
  if (const auto known = done_.find(value); known != done_.end()) return known->second;
  if (const ValueId source = beforeReshapes(value); source != value && builder_.typeOf(source).shape == shapeFor(value))
    return builder_.suggestName(source, builder_.nameOf(value));
  const auto isReached = [&](ValueId operand) { return recompute(operand, depth + 1).has_value(); };
  if (!isElementwise(op->code) || std::ranges::none_of(op->operands, isReached)) return done_[value] = std::nullopt;
  std::vector<ValueId> operands = op->operands;
  for (ValueId& operand : operands) operand = inShape(operand, depth + 1);
  return done_[value] = builder_.repeat(*op, std::move(operands), shapeFor(value));
}

ValueId StepInShape::beforeReshapes(ValueId value) const {
  const Op* op = builder_.definitionOf(value);
  return op != nullptr && op->code == Opcode::Reshape ? beforeReshapes(op->operands.front()) : value;
}

Shape StepInShape::shapeFor(ValueId value) const {
  Shape shape = builder_.typeOf(value).shape;
  if (shape.empty()) return shape;
  const bool isUniform = shape.back().extent == 1;
  shape.pop_back();
  for (const Dim& dim : split_) shape.push_back(isUniform ? Dim{} : dim);
  return shape;
}

} // namespace tilescope::tile
