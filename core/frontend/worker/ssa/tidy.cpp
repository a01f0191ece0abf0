#include "core/frontend/worker/ssa/tidy.h"

#include "core/base/walk.h"

#include "core/base/dead_code.h"
#include <unordered_set>

namespace tilescope::frontend {
namespace {

using namespace simt;

void replaceOperands(Body& body, std::unordered_map<ValueId, ValueId>& replacements) {
  std::unordered_set<ValueId> zeroOffsets;
  walk(body.region, [&](Op& op) {
    for (ValueId& operand : op.operands)
      while (replacements.contains(operand)) operand = replacements[operand];
    if (op.code == Opcode::Const && op.bits == 0 && body.typeOf(op.result()) == ScalarType::I64)
      zeroOffsets.insert(op.result());
    // A pointer that a loop only reads has gained an offset of zero there.
    if (op.code == Opcode::Add && zeroOffsets.contains(op.operands[0])) replacements[op.result()] = op.operands[1];
  });
}

/// The analyses report on what the source wrote, so its loads and its loops stay even where nothing uses them.
bool mustStay(const Op& op) { return isLoop(op.code) || (!isPure(op.code) && info(op.code).effect != Effect::Control); }

void renumber(Body& body) {
  std::vector<Value> values;
  std::vector<ValueId> numbers(body.values.size(), -1);
  const auto update = [&](std::vector<ValueId>& list) {
    for (ValueId& value : list) {
      if (numbers[value] < 0) {
        numbers[value] = static_cast<ValueId>(values.size());
        values.push_back(std::move(body.values[value]));
      }
      value = numbers[value];
    }
  };
  update(body.region.arguments);
  walk(body.region, [&](Op& op) {
    update(op.operands);
    update(op.results);
    for (Region& nested : op.regions) update(nested.arguments);
  });
  body.values = std::move(values);
}

} // namespace

void tidy(Body& body, std::unordered_map<ValueId, ValueId> replacements) {
  replaceOperands(body, replacements);
  removeDeadOps(body, mustStay);
  renumber(body);
}

void dropUnusedSymbols(Kernel& kernel, std::set<int> buffers) {
  const auto namesBuffer = [](const Op& op) { return accessesMemory(op.code) || op.code == Opcode::Present; };
  walk(kernel.region, [&](const Op& op) {
    if (namesBuffer(op)) buffers.erase(op.target);
  });
  for (auto buffer = buffers.rbegin(); buffer != buffers.rend(); ++buffer) {
    const int parameter = kernel.buffers[*buffer].parameter;
    kernel.buffers.erase(kernel.buffers.begin() + *buffer);
    kernel.parameters.erase(kernel.parameters.begin() + parameter);
    for (Buffer& other : kernel.buffers)
      if (other.parameter > parameter) --other.parameter;
    walk(kernel.region, [&](Op& op) {
      if (namesBuffer(op) ? op.target > *buffer : op.code == Opcode::Param && op.target > parameter) --op.target;
    });
  }
}

} // namespace tilescope::frontend
