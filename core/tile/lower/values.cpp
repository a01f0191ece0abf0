#include "core/tile/lower/values.h"

#include "core/base/walk.h"
#include "core/tile/lower/arithmetic.h"

#include <algorithm>

namespace tilescope::tile {

Values::Values(const Source& source, Builder& builder, LaneBuilder& lanes, LowerOp lowerOp)
    : source_(source), builder_(builder), lanes_(lanes), lowerOp_(std::move(lowerOp)),
      lowered_(source.kernel.values.size()) {
  const auto noteMerged = [&](const std::vector<simt::ValueId>& values, const simt::Op& merger) {
    for (const simt::ValueId value : values) {
      const auto isNamesake = [&](simt::ValueId result) { return source.nameOf(result) == source.nameOf(value); };
      if (source.uses[value] == 1 && std::ranges::any_of(merger.results, isNamesake)) merged_.insert(value);
    }
  };
  walk(source.kernel.region, [&](const simt::Op& op) {
    if (op.code == simt::Opcode::Select) noteMerged(op.operands, op);
    for (const simt::Region& nested : op.regions) noteMerged(nested.ops.back().operands, op);
  });
}

Lanes Values::get(simt::ValueId value) {
  if (!isLowered(value)) {
    const Origins origins = builder_.origins;
    lowerOp_(*source_.definitions[value].op);
    builder_.origins = origins;
  }
  return lowered_[value];
}

void Values::set(simt::ValueId value, Lanes lowered) {
  if (!merged_.contains(value)) builder_.suggestName(lowered.id, source_.nameOf(value));
  lowered_[value] = lowered;
}

void Values::setResults(const simt::Op& op, const std::vector<ValueId>& results) {
  for (size_t at = 0; at < op.results.size(); ++at)
    set(op.results[at], {results[at], source_.tiledAxesOf(op.results[at])});
}

ValueId Values::fit(Lanes value, simt::ValueId variable) {
  value.id = builder_.convert(value.id, dtypeOf(source_.kernel.values[variable]));
  return lanes_.spread(value, source_.axes[variable]).id;
}

void Values::afreshAlong(simt::AxisSet axes, const std::function<void()>& lower) {
  std::vector<Lanes> outer = lowered_;
  for (size_t value = 0; value < lowered_.size(); ++value)
    if ((source_.axes[value] & axes) != 0) lowered_[value] = {};
  lower();
  lowered_ = std::move(outer);
}

} // namespace tilescope::tile
