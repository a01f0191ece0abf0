#include "core/analysis/axes.h"
#include "core/lift/keep_apart.h"
#include "core/lift/passes.h"
#include "core/lift/roller.h"
#include "core/rewrite/axis_edits.h"
#include "core/simt/fragments.h"

#include <algorithm>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;
using Layout = Roller::Layout;
using Members = Roller::Members;

class ProductRoller {
public:
  ProductRoller(Kernel& kernel, const Survey& survey, int lanes)
      : kernel_(kernel), survey_(survey),
        roller_(kernel, survey, lanes, [this](const Op& op, const Members& members, const Layout& layout) {
          return multiply(op, members, layout);
        }) {}

  bool run() {
    findElements();
    bool rolled = rollStoresIn(survey_.kernel.region);
    walk(survey_.kernel.region, [&](const Op& op) {
      for (const Region& nested : op.regions) rolled = rolled && rollStoresIn(nested);
    });
    if (rolled) roller_.finish();
    return rolled;
  }

private:
  /// Which of a lane's values of a sum this one is, or is computed from.
  struct Element {
    const Op* product;
    int number;
  };

  WarpProduct fragmentsOf(const Op& op) const {
    return productOf(op, kernel_.typeOf(op.operands[3]), static_cast<int>(*survey_.facts.constant(op.operands[1])));
  }

  void findElements() {
    const auto pass = [&](ValueId from, ValueId to) {
      if (elements_.contains(from)) elements_.emplace(to, elements_.at(from));
    };
    const auto visit = [&](const auto& self, const Region& region) -> void {
      for (const Op& op : region.ops) {
        for (const Region& nested : op.regions) self(self, nested);
        for (size_t at = 0; at < op.results.size(); ++at)
          if (op.code == Opcode::WarpMma)
            elements_[op.results[at]] = {&op, static_cast<int>(at)};
          else if (op.code == Opcode::For || op.code == Opcode::If)
            pass(op.regions.front().ops.back().operands[at], op.results[at]);
          else if (isPure(op.code))
            for (const ValueId operand : op.operands) pass(operand, op.result());
      }
    };
    visit(visit, survey_.kernel.region);
  }

  int axisFor(const std::string& name, int extent) {
    const auto [entry, isNew] = axes_.try_emplace({name, extent});
    if (isNew) entry->second = addAxis(kernel_, {name, Axis::Kind::Loop, 0, LaunchExpr::constant(extent)});
    return entry->second;
  }

  static Layout layoutOf(const Fragment& fragment, int rows, int columns) {
    Layout layout{{rows, columns}, {{}, {}}};
    for (int value = 0; value < std::ssize(fragment.values); ++value)
      for (int lane = 0; lane < warpSize; ++lane) {
        layout.coordinates[0].push_back(fragment.positionOf(lane, value) / fragment.columns);
        layout.coordinates[1].push_back(fragment.positionOf(lane, value) % fragment.columns);
      }
    return layout;
  }

  Layout layoutOfSum(const Fragment& sum) {
    return layoutOf(sum, axisFor("row", sum.rows), axisFor("column", sum.columns));
  }

  /// The stores of one fragment follow each other.
  bool rollStoresIn(const Region& region) {
    std::vector<const Op*> stores;
    for (const Op& op : region.ops) {
      const auto element = op.code == Opcode::Store ? elements_.find(op.operands[2]) : elements_.end();
      const auto isGathering = [&] {
        return std::ranges::any_of(stores, [](const Op* one) { return one != nullptr; });
      };
      if (element == elements_.end()) {
        if (isGathering() && !isPure(op.code)) return false;
        continue;
      }
      const auto [product, number] = element->second;
      if (!isGathering()) stores.assign(product->results.size(), nullptr);
      if (stores.size() != product->results.size() || std::exchange(stores[number], &op) != nullptr) return false;
      if (std::ranges::count(stores, nullptr) > 0) continue;
      if (!roller_.rollStores(std::exchange(stores, {}), layoutOfSum(fragmentsOf(*product).c))) return false;
    }
    return stores.empty();
  }

  std::optional<ValueId> multiply(const Op& op, const Members& members, const Layout& layout) {
    if (op.code != Opcode::WarpMma || members != op.results) return std::nullopt;
    const WarpProduct product = fragmentsOf(op);
    if (layout != layoutOfSum(product.c)) return std::nullopt;
    const int depth = axisFor("k", product.a.columns);
    const auto roll = [&](const Fragment& fragment, const Layout& where) {
      return roller_.roll({fragment.values.begin(), fragment.values.end()}, where);
    };
    const auto a = roll(product.a, layoutOf(product.a, layout.axes[0], depth));
    const auto b = roll(product.b, layoutOf(product.b, layout.axes[1], depth));
    const auto start = roll(product.c, layout);
    if (!a || !b || !start) return std::nullopt;
    Builder builder = roller_.after(op);
    const auto widen = [&](ValueId factor) { return builder.cast(Opcode::FConvert, factor, ScalarType::F32); };
    const ValueId terms = builder.apply(Opcode::FMul, {widen(*a), widen(*b)});
    const ValueId sum = builder.append({.code = Opcode::Reduce,
                                        .operands = {terms, builder.boolean(true)},
                                        .combiner = Opcode::FAdd,
                                        .axes = axisBit(depth)},
                                       ScalarType::F32);
    return builder.apply(Opcode::FAdd, {*start, sum});
  }

  Kernel& kernel_;
  const Survey& survey_;
  Roller roller_;
  std::map<ValueId, Element> elements_;
  std::map<std::pair<std::string, int>, int> axes_;
};

/// Takes the warps' own products out. Whether nothing needed them any more.
bool dropProducts(Kernel& kernel) {
  const int marker = addAxis(kernel, {"marker", Axis::Kind::Loop, 0, LaunchExpr::constant(2)});
  rewriteOps(kernel, [&](Builder& builder, Op& op) -> Replacement {
    if (op.code != Opcode::WarpMma) return std::nullopt;
    return std::vector(op.results.size(), builder.cast(Opcode::SIToF, builder.index(marker), ScalarType::F32));
  });
  removeDeadCode(kernel);
  return findOp(kernel.region, [&](const Op& op) { return op.code == Opcode::Index && op.target == marker; }) ==
         nullptr;
}

} // namespace

Outcome rollWarpProducts(Kernel& kernel) {
  // A sum in half rounds at each step, and a tile has no product of integers or of tf32 that is as fast.
  const auto isOfAnotherType = [&](const Op& op) {
    return op.code == Opcode::WarpMma &&
           (kernel.typeOf(op.result()) != ScalarType::F32 || byteSize(kernel.typeOf(op.operands[3])) != 2);
  };
  if (findOp(kernel.region, isOfAnotherType) != nullptr) return {false, "a warp's product is not of halves in float"};
  constexpr int axesOfAllShapes = 12;
  const std::vector<int> threads = analysis::threadAxesInOrder(kernel);
  if (threads.empty() || kernel.axes[threads.front()].extent.value % warpSize != 0 ||
      !hasRoomForAxes(kernel, axesOfAllShapes))
    return {false, "the warps do not lie along x"};
  Kernel trial = kernel;
  const int lanes =
      trial.axes[threads.front()].extent.is(warpSize) ? threads.front() : splitAxis(trial, threads.front(), warpSize);
  simplify(trial);
  predicateBranches(trial);
  simplify(trial);
  const Survey survey(trial);
  if (!ProductRoller(trial, survey, lanes).run() || !dropProducts(trial))
    return {false, "a fragment is used as more than a whole matrix"};
  simplify(trial);
  // Rows that overlapped would have been a race between the lanes. Saying so lets a sum be updated in place.
  keepPointsApart(trial, survey.written, trial.axesOfKind(Axis::Kind::Loop));
  kernel = std::move(trial);
  return {true, "fragments became matrices"};
}

} // namespace tilescope::lift
