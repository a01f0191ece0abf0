#include "core/lift/row_read.h"

#include "core/analysis/prover.h"
#include "core/rewrite/reindexer.h"

#include <algorithm>
#include <bit>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;
using analysis::Polynomial;

constexpr size_t mostRows = 4;

/// A store to `base + stride * index(axis)`, as a load sees it.
struct Row {
  const Op* store;
  int axis;
  Polynomial base;
  /// Where along the axis the store writes the load's slot. Nothing if the load falls between its slots.
  std::optional<Polynomial> position;
};

std::optional<Row> rowOf(const Survey& survey, const Op& store, const Op& load) {
  const AxisSet threads = survey.kernel.axesOfKind(Axis::Kind::Thread);
  const AxisSet along = analysis::operandAxes(store, survey.axes) & (survey.loopAxes | threads);
  if (store.code != Opcode::Store || !std::has_single_bit(along)) return std::nullopt;
  if ((along & threads) != 0 &&
      (!accessesSpace(survey.kernel, store, MemorySpace::Shared) || (survey.controlOf(store) & threads) != 0))
    return std::nullopt;
  Row row{&store, std::countr_zero(along), Polynomial()};
  int64_t stride = 0;
  const Polynomial stored = survey.facts.polynomial(store.index());
  for (const auto& [monomial, coefficient] : stored.terms()) {
    if (std::ranges::none_of(monomial, [&](ValueId atom) { return survey.variesAlong(atom, along); }))
      row.base.add(monomial, coefficient);
    else if (monomial.size() == 1 && survey.facts.isDefinedBy(monomial.front(), Opcode::Index))
      stride += coefficient;
    else
      return std::nullopt;
  }
  if (stride < 1 || (stride > 1 && !survey.facts.isExact(load.index()))) return std::nullopt;
  const Polynomial offset = survey.facts.polynomial(load.index()) - row.base;
  Polynomial position;
  for (const auto& [monomial, coefficient] : offset.terms()) {
    if (!monomial.empty() && coefficient % stride != 0) return std::nullopt;
    position.add(monomial, coefficient / stride);
  }
  if (offset.constantTerm() % stride == 0) row.position = position;
  return row;
}

} // namespace

std::optional<ValueId> readLatestRow(Kernel& kernel, const Survey& survey, Builder& builder, const Op& load,
                                     const Writers& writers) {
  const Op& store = *writers.stores.front();
  const auto row = rowOf(survey, store, load);
  if (!row || !row->position || (survey.loopAxes & axisBit(row->axis)) == 0 ||
      !survey.facts.implies(load.predicate(), store.predicate()) ||
      survey.variesAlong(store.predicate(), axisBit(row->axis)))
    return std::nullopt;
  analysis::Prover prover(survey.kernel, survey.facts);
  const Polynomial form = prover.formOf(*row->position);
  prover.assume(load.predicate());
  if (!prover.showsAtLeast(form, 0) ||
      !prover.showsAtLeast(prover.formOf(survey.kernel.axes[row->axis].extent) - form, 1))
    return std::nullopt;
  return valueAt(kernel, survey, builder, store.operands[2], row->axis, buildPolynomial(builder, *row->position),
                 survey.axes[load.index()], load.predicate());
}

std::optional<ValueId> readAnyRow(Kernel& kernel, const Survey& survey, Builder& builder, const Op& load,
                                  const Writers& writers) {
  if (!writers.areAll || !accessesSpace(kernel, load, MemorySpace::Shared)) return std::nullopt;
  std::vector<Row> rows;
  for (const Op* store : writers.stores) {
    auto row = rowOf(survey, *store, load);
    const bool fillsSameSlots = row && survey.facts.isConstant(store->predicate(), 1) && row->base.asConstant();
    if (!row || (writers.loop != nullptr && !fillsSameSlots)) return std::nullopt;
    if (row->position) rows.push_back(std::move(*row));
  }
  if (rows.size() > mostRows) return std::nullopt;

  // A slot that no store has written holds no value to keep, so the earliest store may serve it.
  std::optional<ValueId> result;
  std::ranges::reverse(rows);
  for (const Row& row : rows) {
    const ValueId position = buildPolynomial(builder, *row.position);
    const ValueId extent = buildLaunchValue(builder, kernel, survey.kernel.axes[row.axis].extent);
    const ValueId inRow =
        allOf(builder, {load.predicate(), builder.apply(Opcode::SGe, {position, builder.integer(ScalarType::I32, 0)}),
                        builder.apply(Opcode::SLt, {position, extent})});
    const auto at = [&](ValueId value, ValueId guard) {
      return valueAt(kernel, survey, builder, value, row.axis, position, survey.axes[load.index()], guard);
    };
    const auto ran = at(row.store->predicate(), inRow);
    if (!ran) return std::nullopt;
    const ValueId wrote = builder.apply(Opcode::And, {inRow, *ran});
    const auto value = at(row.store->operands[2], wrote);
    if (!value) return std::nullopt;
    result = result ? builder.apply(Opcode::Select, {wrote, *value, *result}) : *value;
  }
  return result;
}

} // namespace tilescope::lift
