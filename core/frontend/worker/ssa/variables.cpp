#include "core/frontend/worker/ssa/variables.h"

#include "core/frontend/worker/ssa/address.h"

#include <algorithm>

namespace tilescope::frontend {
namespace {

using Base = Pointer::Base;

constexpr int maxCheapOps = 16;

bool isCheap(const simt::Region& region) {
  return std::ranges::all_of(region.ops, simt::isPure, &simt::Op::code) &&
         std::ranges::count_if(region.ops, [](const simt::Op& op) { return op.code != Opcode::Const; }) <= maxCheapOps;
}

/// The one value of a settled datum that can differ from iteration to iteration.
ValueId varyingPart(const Datum& datum) {
  const auto* pointer = std::get_if<Pointer>(&datum);
  if (pointer == nullptr) return std::get<ValueId>(datum);
  return pointer->base == Base::Buffer ? pointer->index : noValue;
}

Datum withVaryingPart(Datum datum, ValueId value) {
  if (auto* pointer = std::get_if<Pointer>(&datum))
    pointer->index = value;
  else
    datum = value;
  return datum;
}

/// Whether a loop can carry a cell from one settled content to the other.
bool differsOnlyInValue(const Datum& entry, const Datum& later) {
  const auto* first = std::get_if<Pointer>(&entry);
  if (first == nullptr) return true;
  const auto& second = std::get<Pointer>(later);
  if (first->base == Base::Object && first->sharesBaseWith(second) && *first != second) throw NeedsMemory{first->id};
  if (first->base == Base::Chosen) return *first == second;
  return first->sharesBaseWith(second) && first->isSet == second.isSet;
}

Pointer mixedIn(int cell) { return {Base::Mixed, cell}; }

} // namespace

/// Merges what the two arms of a branch left in the cells, through the results of an `if` or through selects.
class Variables::Join {
public:
  Join(Variables& variables, ValueId condition, std::vector<simt::Region> arms, bool isFlat)
      : variables_(variables), writer_(variables.writer_), isFlat_(isFlat),
        op_{.code = Opcode::If, .operands = {condition}, .regions = std::move(arms)} {
    if (!isFlat) return;
    for (simt::Region& arm : op_.regions)
      for (simt::Op& op : arm.ops) {
        // It now also runs where the source does not run it, and may overflow there.
        if (op.code != Opcode::SDiv) op.noSignedWrap = false;
        writer_.region().ops.push_back(std::move(op));
      }
  }

  Datum merge(int cell, const Datum& first, const Datum& second) {
    if (std::holds_alternative<ValueId>(first)) return mergeValues(std::get<ValueId>(first), std::get<ValueId>(second));
    return mergePointers(cell, {std::get<Pointer>(first), std::get<Pointer>(second)});
  }

  void finish() {
    if (isFlat_) return;
    for (int arm = 0; arm < 2; ++arm) inArm(arm, [&] { writer_.builder().yield(yields_[arm]); });
    writer_.builder().append(std::move(op_));
  }

private:
  void inArm(int arm, const Code& code) { writer_.within(isFlat_ ? writer_.region() : op_.regions[arm], code); }

  ValueId mergeValues(ValueId first, ValueId second) {
    const ValueId condition = op_.operands[0];
    const ScalarType type = writer_.typeOf(first);
    const auto known = writer_.constantOf(first);
    if (writer_.same(first, second)) return known ? writer_.constant(type, *known) : first;
    if (isFlat_ || (type == ScalarType::I1 && known && writer_.constantOf(second)))
      return writer_.select(condition, first, second);
    // Flags often move together, and one result serves them all.
    for (size_t at = 0; type == ScalarType::I1 && at < op_.results.size(); ++at)
      if (writer_.same(yields_[0][at], first) && writer_.same(yields_[1][at], second)) return op_.results[at];
    yields_[0].push_back(first);
    yields_[1].push_back(second);
    return op_.results.emplace_back(writer_.body().addValue({type}));
  }

  Pointer mergePointers(int cell, const std::array<Pointer, 2>& pointers) {
    const auto& [first, second] = pointers;
    if (first == second) return first;
    const bool oneIsNull = first.base == Base::Null || second.base == Base::Null;
    Pointer merged = first.base == Base::Null ? second : first;
    if (merged.base == Base::Null) return {};
    if (merged.base > Base::Function || (!oneIsNull && !first.sharesBaseWith(second))) return mixedIn(cell);
    if (merged.base == Base::Object && (merged.index != noValue || !oneIsNull)) throw NeedsMemory{merged.id};

    std::array<ValueId, 2> parts{};
    if (merged.base == Base::Buffer) {
      const int64_t unit = variables_.cells_[cell].leaf.pointeeUnit;
      for (int arm = 0; arm < 2; ++arm) inArm(arm, [&] { parts[arm] = indexIn(writer_, pointers[arm], unit); });
      merged = {Base::Buffer, merged.id, mergeValues(parts[0], parts[1]), unit};
    }
    if (oneIsNull || first.isSet != noValue || second.isSet != noValue) {
      for (int arm = 0; arm < 2; ++arm)
        inArm(arm, [&] {
          const Pointer& pointer = pointers[arm];
          parts[arm] = pointer.isSet != noValue ? pointer.isSet : writer_.boolean(pointer.base != Base::Null);
        });
      merged.isSet = mergeValues(parts[0], parts[1]);
    }
    return merged;
  }

  Variables& variables_;
  Writer& writer_;
  bool isFlat_;
  simt::Op op_;
  std::array<std::vector<ValueId>, 2> yields_;
};

int Variables::add(const Leaf& leaf, std::string name) {
  if (leaf.isPointer() && !name.empty()) name += "_offset";
  cells_.push_back({leaf, std::move(name), false, leaf.isPointer() ? Datum(Pointer{}) : noValue, loops_.size()});
  return static_cast<int>(cells_.size()) - 1;
}

int Variables::addFlag() {
  cells_.push_back({{ScalarType::I1}, "", true, writer_.boolean(true), loops_.size()});
  return static_cast<int>(cells_.size()) - 1;
}

/// A cell's content within the outermost `loopDepth` open loops.
Datum Variables::seenFrom(size_t loopDepth, int cell) {
  Datum datum = cells_[cell].content;
  for (size_t depth = cells_[cell].loopDepth; depth < loopDepth && !cells_[cell].isFlag; ++depth)
    datum = carry(loops_[depth], cell, datum).argument;
  return datum;
}

Datum Variables::read(int cell) {
  const Datum datum = seenFrom(loops_.size(), cell);
  return datum == Datum(noValue) ? writer_.constant(cells_[cell].leaf.type, 0) : datum;
}

void Variables::write(int cell, const Datum& datum) {
  Cell& written = cells_[cell];
  journal_.push_back({cell, written.content, written.loopDepth});
  if (const auto* old = std::get_if<ValueId>(&written.content); old != nullptr && *old != noValue)
    writer_.notes.noteOverwritten(*old, written.name);
  written.content = datum;
  written.loopDepth = loops_.size();
  if (const ValueId value = varyingPart(datum); value != noValue)
    writer_.suggestName(value, written.name, written.leaf.isUnsigned);
}

ValueId Variables::flagOfLastIteration(int cell) {
  return std::get<ValueId>(carry(loops_.back(), cell, cells_[cell].content).argument);
}

ValueId Variables::newValue(int cell) {
  const Cell& holder = cells_[cell];
  return writer_.body().addValue({holder.leaf.type, holder.isFlag ? "running" : holder.name, holder.leaf.isUnsigned});
}

/// Makes the datum's varying part one value: a zero is written out, and a pointer counts in its cell's unit.
Datum Variables::settle(int cell, Datum datum) {
  const Leaf& leaf = cells_[cell].leaf;
  if (datum == Datum(noValue)) return writer_.constant(leaf.type, 0);
  if (auto* pointer = std::get_if<Pointer>(&datum); pointer != nullptr && pointer->base == Base::Buffer)
    *pointer = {Base::Buffer,     pointer->id, indexIn(writer_, *pointer, leaf.pointeeUnit),
                leaf.pointeeUnit, 0,           pointer->isSet};
  return datum;
}

const Variables::Carried& Variables::carry(OpenLoop& loop, int cell, const Datum& outside) {
  const auto [found, isNew] = loop.cells.try_emplace(cell);
  Carried& carried = found->second;
  if (isNew) {
    std::swap(writer_.origin, loop.origin);
    writer_.within(*loop.parent, [&] { carried.entry = settle(cell, outside); });
    std::swap(writer_.origin, loop.origin);
    const bool varies = varyingPart(carried.entry) != noValue;
    carried.argument = varies ? withVaryingPart(carried.entry, newValue(cell)) : carried.entry;
  }
  return carried;
}

/// Whether a pointer that was set outside the innermost loop now points elsewhere. No argument can carry that, so
/// the loop must not depend on the old content.
bool Variables::leavesBase(int cell, const Datum& datum) const {
  const auto* outside = std::get_if<Pointer>(&cells_[cell].content);
  return outside != nullptr && cells_[cell].loopDepth < loops_.size() &&
         !outside->sharesBaseWith(std::get<Pointer>(datum));
}

Variables::Contents Variables::writtenSince(size_t mark, int cellCount) const {
  Contents contents;
  for (size_t at = mark; at < journal_.size(); ++at)
    if (const int cell = journal_[at].cell; cell < cellCount) contents[cell] = cells_[cell].content;
  return contents;
}

void Variables::undoTo(size_t mark) {
  for (; journal_.size() > mark; journal_.pop_back()) {
    const Undo& undo = journal_.back();
    cells_[undo.cell].content = undo.content;
    cells_[undo.cell].loopDepth = undo.loopDepth;
  }
}

void Variables::branch(ValueId condition, const Code& ifTrue, const Code& ifFalse, Flatten flatten) {
  if (const auto known = writer_.constantOf(condition)) return *known != 0 ? ifTrue() : ifFalse();

  const auto cellCount = static_cast<int>(cells_.size());
  const size_t mark = journal_.size();
  std::vector<simt::Region> arms(2);
  std::array<Contents, 2> written;
  for (int arm = 0; arm < 2; ++arm) {
    writer_.within(arms[arm], arm == 0 ? ifTrue : ifFalse);
    written[arm] = writtenSince(mark, cellCount);
    undoTo(mark);
  }
  for (int arm = 0; arm < 2; ++arm)
    for (const auto& [cell, datum] : written[arm])
      if (!written[1 - arm].contains(cell))
        written[1 - arm][cell] = leavesBase(cell, datum) ? mixedIn(cell) : read(cell);

  const bool isFlat = flatten == Flatten::Always || (flatten == Flatten::IfCheap && std::ranges::all_of(arms, isCheap));
  Join join(*this, condition, std::move(arms), isFlat);
  for (const auto& [cell, datum] : written[0]) write(cell, join.merge(cell, datum, written[1][cell]));
  join.finish();
}

void Variables::loop(const std::function<ValueId()>& header, const Code& body) {
  const auto cellCount = static_cast<int>(cells_.size());
  const size_t mark = journal_.size();
  const auto settledContents = [&] {
    Contents contents = writtenSince(mark, cellCount);
    for (auto& [cell, datum] : contents) datum = settle(cell, datum);
    return contents;
  };

  simt::Op loop{.code = Opcode::Loop, .regions = {simt::Region{}}};
  simt::Op exit{.code = Opcode::ExitUnless};
  simt::Region& region = loop.regions.front();
  Contents atExit;
  Contents next;
  size_t exitPosition = 0;
  loops_.push_back({&writer_.region(), writer_.origin, {}});
  writer_.within(region, [&] {
    exit.operands = {header()};
    atExit = settledContents();
    exitPosition = region.ops.size();
    body();
    next = settledContents();
  });
  undoTo(mark);
  const Contents results = closeLoop(loop, exit, atExit, next);
  loops_.pop_back();

  exit.origins = region.ops.back().origins;
  region.ops.insert(region.ops.begin() + static_cast<ptrdiff_t>(exitPosition), std::move(exit));
  writer_.builder().append(std::move(loop));
  for (const auto& [cell, datum] : results) write(cell, datum);
}

/// Gives the loop its arguments, yield and results, and returns what the changed cells hold after it.
Variables::Contents Variables::closeLoop(simt::Op& loop, simt::Op& exit, const Contents& atExit, const Contents& next) {
  OpenLoop& open = loops_.back();
  simt::Region& region = loop.regions.front();
  std::vector<ValueId> yielded;
  Contents results;
  for (const auto& [cell, last] : next) {
    const bool wasRead = open.cells.contains(cell);
    if (!wasRead && leavesBase(cell, last)) {
      results[cell] = mixedIn(cell);
      continue;
    }
    const Carried& carried = carry(open, cell, seenFrom(loops_.size() - 1, cell));
    const Datum& leaving = atExit.contains(cell) ? atExit.at(cell) : carried.argument;
    if (!differsOnlyInValue(carried.entry, last) || !differsOnlyInValue(carried.entry, leaving)) {
      if (wasRead) throw NeedsChoice{cell};
      results[cell] = mixedIn(cell);
    } else if (varyingPart(last) != noValue && (last != carried.argument || leaving != carried.argument)) {
      loop.operands.push_back(varyingPart(carried.entry));
      region.arguments.push_back(varyingPart(carried.argument));
      yielded.push_back(varyingPart(last));
      exit.operands.push_back(varyingPart(leaving));
      results[cell] = withVaryingPart(carried.entry, loop.results.emplace_back(newValue(cell)));
      open.cells.erase(cell);
    }
  }
  for (const auto& [cell, carried] : open.cells)
    if (const ValueId argument = varyingPart(carried.argument); argument != noValue)
      replacements_[argument] = varyingPart(carried.entry);
  writer_.within(region, [&] { writer_.builder().yield(std::move(yielded)); });
  return results;
}

} // namespace tilescope::frontend
