#include "core/patterns/flow.h"

#include "core/analysis/axes.h"

#include "core/simt/views.h"
#include <algorithm>
#include <utility>

namespace tilescope::patterns {

using namespace simt;

bool Access::isIn(const Op* loop) const { return std::ranges::find(loops, loop) != loops.end(); }

Flow::Flow(const Kernel& kernel)
    : kernel_(kernel), axes_(analysis::inferAxes(kernel)), nodes_(kernel.values.size() + kernel.buffers.size()) {
  visit(kernel.region, {});
  markData();
  for (Node& node : nodes_)
    if (node.counter && isData(node.counter->step)) node.counter.reset();
}

void Flow::visit(const Region& region, const Access& context) {
  for (const Op& op : region.ops) {
    ops_.push_back(&op);
    for (const ValueId result : op.results)
      nodes_[result] = {.op = &op, .loop = context.loops.empty() ? nullptr : context.loops.back()};
    if (accessesMemory(op.code)) {
      Access& access = accesses_.emplace_back(context);
      access.op = &op;
      access.space = kernel_.buffers[op.target].space;
      access.guards.emplace_back(op.predicate(), true);
    }
    if (isLoop(op.code)) outerLoops_[&op] = context.loops.empty() ? nullptr : context.loops.back();
    for (const Region& nested : op.regions) {
      Access inner = context;
      if (isLoop(op.code))
        inner.loops.push_back(&op);
      else
        inner.guards.emplace_back(op.operands[0], &nested == &op.regions.front());
      for (const ValueId argument : nested.arguments) nodes_[argument] = {.op = &op, .loop = &op, .isCopy = true};
      values_.insert(values_.end(), nested.arguments.begin(), nested.arguments.end());
      visit(nested, inner);
    }
    values_.insert(values_.end(), op.results.begin(), op.results.end());
    linkResults(op);
  }
}

void Flow::linkResults(const Op& op) {
  if (isLoop(op.code)) return linkLoop(op);
  const ValueId contents = std::ssize(kernel_.values) + op.target;
  if (writesMemory(op.code) && !accesses_.back().isGlobal())
    std::ranges::copy(accesses_.back().written(), std::back_inserter(nodes_[contents].inputs));
  for (size_t place = 0; place < op.results.size(); ++place) {
    Node& node = nodes_[op.results[place]];
    if (accessesMemory(op.code)) {
      node.access = std::ssize(accesses_) - 1;
      node.inputs = {contents};
      node.isCopy = accesses_.back().isLocal();
      node.isData = !node.isCopy;
    } else if (op.code == Opcode::If) {
      node.inputs = {BranchView(op).yielded(true)[place], BranchView(op).yielded(false)[place]};
      node.isCopy = true;
    } else {
      node.inputs.assign(op.operands.begin() + (op.code == Opcode::Select ? 1 : 0), op.operands.end());
      node.isCopy = op.code == Opcode::Select || info(op.code).signature == Signature::Cast;
    }
  }
}

void Flow::linkLoop(const Op& loop) {
  const LoopView view(loop);
  if (view.isCounted()) {
    nodes_[view.counter()].inputs = {view.start()};
    nodes_[view.counter()].counter = Counter{&loop, view.start(), view.step()};
  }
  for (size_t place = 0; place < view.carried().size(); ++place) {
    nodes_[view.carried()[place]].inputs = {view.initial()[place], view.next()[place]};
    findCounter(loop, view.carried()[place], view.initial()[place], view.next()[place]);
  }
  for (size_t place = 0; place < loop.results.size(); ++place) {
    nodes_[loop.results[place]].inputs = {view.leaving()[place]};
    nodes_[loop.results[place]].isCopy = true;
  }
}

void Flow::findCounter(const Op& loop, ValueId argument, ValueId start, ValueId next) {
  if (!isInteger(kernel_.typeOf(argument))) return;
  for (const ValueId candidate :
       reach({next}, [&](ValueId value) { return value != argument && nodes_[value].isCopy; })) {
    const Op& op = definition(candidate);
    if (info(op.code).signature != Signature::IntBinary || loopOf(candidate) != &loop) continue;
    const auto isArgument = [&](ValueId value) {
      while (info(definition(value).code).signature == Signature::Cast) value = definition(value).operands[0];
      return value == argument;
    };
    if (!isArgument(op.operands[0]) && !isArgument(op.operands[1])) continue;
    if (op.code == Opcode::Sub && !isArgument(op.operands[0])) continue; // `side = 1 - side` only flips.
    Counter counter{&loop, start, op.operands[isArgument(op.operands[0]) ? 1 : 0]};
    switch (op.code) {
    case Opcode::Add:
    case Opcode::Sub:
      counter.motion = isArgument(counter.step) ? Counter::Motion::Doubles : Counter::Motion::Steps;
      break;
    case Opcode::Mul:
    case Opcode::Shl: counter.motion = Counter::Motion::Doubles; break;
    case Opcode::SDiv:
    case Opcode::UDiv:
    case Opcode::AShr:
    case Opcode::LShr: counter.motion = Counter::Motion::Halves; break;
    default: continue;
    }
    nodes_[argument].counter = counter;
  }
}

void Flow::markData() {
  std::vector<std::vector<ValueId>> users(nodes_.size());
  std::vector<ValueId> work;
  for (ValueId value = 0; value < std::ssize(nodes_); ++value) {
    for (const ValueId input : nodes_[value].inputs) users[input].push_back(value);
    if (nodes_[value].isData) work.push_back(value);
  }
  while (!work.empty()) {
    const ValueId value = work.back();
    work.pop_back();
    for (const ValueId user : users[value])
      if (!std::exchange(nodes_[user].isData, true)) work.push_back(user);
  }
}

void Flow::linkMemory(const std::function<std::vector<const Access*>(const Access&)>& feeders) {
  for (const Access& access : accesses_) {
    std::vector<ValueId> inputs = access.written();
    if (access.isLoad())
      for (const Access* write : feeders(access))
        std::ranges::copy(isAtomic(write->op->code) ? write->op->results : write->written(),
                          std::back_inserter(inputs));
    spend(inputs.size());
    for (const ValueId result : access.op->results) nodes_[result].inputs = inputs;
  }
}

std::vector<const Op*> Flow::loopsAround(ValueId value) const {
  std::vector<const Op*> loops;
  for (const Op* loop = loopOf(value); loop; loop = outerLoops_.at(loop)) loops.insert(loops.begin(), loop);
  return loops;
}

const Access* Flow::loadOf(ValueId value) const {
  const int access = nodes_[value].access;
  return access >= 0 && accesses_[access].isLoad() ? &accesses_[access] : nullptr;
}

std::optional<int64_t> Flow::constant(ValueId value) const {
  if (definition(value).code != Opcode::Const || !isInteger(kernel_.typeOf(value))) return std::nullopt;
  return signExtend(kernel_.typeOf(value), definition(value).bits);
}

bool Flow::variesByThread(ValueId value) const { return (axes_[value] & kernel_.axesOfKind(Axis::Kind::Thread)) != 0; }

void Flow::spend(size_t steps) const {
  constexpr size_t limit = 1'000'000;
  spent_ += steps;
  if (spent_ > limit) throw TooLarge();
}

ValueSet Flow::reach(std::vector<ValueId> work, const std::function<bool(ValueId)>& enters) const {
  ValueSet seen;
  while (!work.empty()) {
    const ValueId value = work.back();
    work.pop_back();
    spend(1);
    if (seen.insert(value).second && (value >= std::ssize(kernel_.values) || enters(value)))
      std::ranges::copy(nodes_[value].inputs, std::back_inserter(work));
  }
  seen.erase(seen.lower_bound(std::ssize(kernel_.values)), seen.end());
  return seen;
}

ValueSet Flow::sources(const std::vector<ValueId>& roots, const ValueSet& stops) const {
  return reach(roots, [&](ValueId value) { return !stops.contains(value); });
}

ValueSet Flow::copies(ValueId root, const std::function<bool(const Op&)>& alsoThrough) const {
  return reach({root},
               [&](ValueId value) { return nodes_[value].isCopy || (alsoThrough && alsoThrough(definition(value))); });
}

std::vector<const Access*> Flow::loadsAmong(const ValueSet& values) const {
  std::vector<const Access*> loads;
  for (const ValueId value : values)
    if (const Access* load = loadOf(value); load && !load->isLocal() && (loads.empty() || loads.back() != load))
      loads.push_back(load);
  return loads;
}

} // namespace tilescope::patterns
