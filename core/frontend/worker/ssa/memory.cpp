#include "core/frontend/worker/ssa/memory.h"

#include "core/frontend/worker/ssa/address.h"

#include <algorithm>

namespace tilescope::frontend {
namespace {

using Base = Pointer::Base;

constexpr int64_t widestAccessBytes = 16;

/// How many leaves from `first` on the GPU moves in one access.
size_t accessWidth(const Layout& layout, size_t first) {
  const std::vector<Leaf>& leaves = layout.leaves;
  const int64_t size = byteSize(leaves[first].type);
  for (int64_t bytes = std::min(layout.alignment, widestAccessBytes); bytes > size; bytes /= 2) {
    const size_t width = bytes / size;
    bool fits = leaves[first].offset % bytes == 0 && first + width <= leaves.size();
    for (size_t at = first + 1; fits && at < first + width; ++at)
      fits =
          leaves[at].type == leaves[first].type && !leaves[at].isPointer() && leaves[at].offset == leaves[at - 1].end();
    if (fits) return width;
  }
  return 1;
}

ScalarType bitsOf(ScalarType type) { return integerOfBytes(byteSize(type)); }

} // namespace

Pointer Memory::addObject(const Layout& layout, const std::string& name, bool chooses, std::vector<Table> tables) {
  Object object{&layout, 0, std::move(tables)};
  const auto nameOf = [&](const Leaf& leaf) {
    return name.empty() || layout.leaves.size() == 1 ? name : name + leaf.path;
  };
  for (const Leaf& leaf : layout.leaves) {
    const int cell = variables_.add(leaf, nameOf(leaf));
    if (&leaf == layout.leaves.data()) object.firstCell = cell;
  }
  for (const Leaf& leaf : layout.leaves)
    if (chooses && leaf.isPointer())
      choiceCells_[object.firstCell + static_cast<int>(&leaf - layout.leaves.data())] = {
          choices_.addSet(), variables_.add({ScalarType::I32}, name.empty() ? "" : nameOf(leaf) + "_array"),
          variables_.add({ScalarType::I64}, name.empty() ? "" : nameOf(leaf) + "_offset")};
  objects_.push_back(std::move(object));
  return {Base::Object, static_cast<int>(objects_.size()) - 1};
}

int Memory::objectWith(int cell) const {
  const auto has = [&](const Object& object) {
    return cell >= object.firstCell && cell < object.firstCell + std::ssize(object.layout->leaves);
  };
  return static_cast<int>(std::ranges::find_if(objects_, has) - objects_.begin());
}

Pointer Memory::throughTable(const Pointer& pointer) const {
  if (pointer.base != Base::Object || pointer.index != noValue) return pointer;
  for (const Table& table : objects_[pointer.id].tables)
    if (pointer.bytes >= table.offset && pointer.bytes < table.offset + table.bytes)
      return displaced(table.buffer, pointer.bytes - table.offset);
  return pointer;
}

/// The op still lacks its target, which Choices::append gives it.
simt::Op Memory::access(Opcode code, const Pointer& pointer, const Leaf& leaf, bool isVolatile) {
  requireKnownBase(pointer);
  if (pointer.base == Base::Object) throw NeedsMemory{pointer.id};
  if (pointer.base != Base::Buffer && pointer.base != Base::Chosen)
    writer_.refuse("this pointer is dereferenced, but does not point into any array here",
                   "Initialise the pointer to point into an array before it is used.");
  if (simt::writesMemory(code) && pointer.base == Base::Buffer &&
      kernel_.buffers[pointer.id].space >= simt::MemorySpace::Constant)
    writer_.refuse("'" + kernel_.buffers[pointer.id].name + "' is read-only, but is written here",
                   "Declare it __device__, or pass it as a pointer.");
  const ValueId index = indexIn(writer_, displaced(pointer, leaf.offset), byteSize(leaf.type));
  return {.code = code, .operands = {index, writer_.boolean(true)}, .isVolatile = isVolatile};
}

/// Whether pointers are kept there as addresses, because the host sees them.
bool Memory::holdsAddresses(const Pointer& container) const {
  if (container.base != Base::Buffer)
    writer_.refuse("a pointer is stored in or loaded from an array that is only chosen at run time",
                   "Access each array of pointers in its own branch.");
  return kernel_.buffers[container.id].parameter >= 0;
}

Pointer Memory::pointerIn(const Pointer& container, ValueId bits, int64_t unit) {
  return holdsAddresses(container) ? choices_.addresses().load(container.id, bits, unit)
                                   : choices_.unpack(choices_.setWithin(container.id), bits, unit);
}

ValueId Memory::bitsFor(const Pointer& container, const Pointer& pointer) {
  if (!holdsAddresses(container)) return choices_.pack(choices_.setWithin(container.id), pointer);
  choices_.addresses().store(container.id, pointer);
  return choices_.addressOf(pointer);
}

Data Memory::load(const Pointer& pointer, const Layout& layout, bool isVolatile) {
  Data data;
  while (data.size() < layout.leaves.size()) {
    const Leaf& leaf = layout.leaves[data.size()];
    const Pointer source = displaced(throughTable(displaced(pointer, leaf.offset)), -leaf.offset);
    if (source.base == Base::Object) {
      data.push_back(readCells(source, leaf));
      continue;
    }
    simt::Op op = access(Opcode::Load, source, leaf, isVolatile);
    for (size_t left = source == pointer && !leaf.isPointer() ? accessWidth(layout, data.size()) : 1; left > 0; --left)
      op.results.push_back(writer_.body().addValue({storedType(leaf.type)}));
    const std::vector<ValueId> results = op.results;
    choices_.append(std::move(op), source);
    for (const ValueId result : results)
      data.push_back(leaf.isPointer() ? Datum(pointerIn(source, result, leaf.pointeeUnit))
                                      : writer_.reinterpret(result, leaf.type));
  }
  return data;
}

void Memory::store(const Pointer& pointer, const Layout& layout, const Data& data, bool isVolatile) {
  for (size_t at = 0; at < layout.leaves.size();) {
    const Leaf& leaf = layout.leaves[at];
    const Pointer target = displaced(throughTable(displaced(pointer, leaf.offset)), -leaf.offset);
    if (target.base == Base::Object) {
      writeCells(target, leaf, data.at(at++));
      continue;
    }
    if (target != pointer && kernel_.buffers[target.id].parameter >= 0) throw NeedsMemory{pointer.id};
    simt::Op op = access(Opcode::Store, target, leaf, isVolatile);
    if (leaf.isPointer())
      op.operands.push_back(bitsFor(target, std::get<Pointer>(data.at(at++))));
    else
      for (const size_t end = at + (target == pointer ? accessWidth(layout, at) : 1); at < end; ++at)
        op.operands.push_back(writer_.reinterpret(std::get<ValueId>(data.at(at)), storedType(leaf.type)));
    if (target.base == Base::Buffer) nameAfterSharedScalar(op.operands.back(), target.id);
    choices_.append(std::move(op), target);
  }
}

void Memory::nameAfterSharedScalar(ValueId stored, int buffer) {
  const simt::Buffer& holder = kernel_.buffers[buffer];
  if (holder.space == simt::MemorySpace::Shared && holder.bytes == byteSize(writer_.typeOf(stored)))
    writer_.suggestName(stored, holder.name, holder.isUnsigned);
}

ValueId Memory::atomic(const Pointer& pointer, simt::Op op) {
  const ScalarType type = writer_.typeOf(op.operands.front());
  const simt::Op address = access(op.code, pointer, {type}, false);
  op.operands.insert(op.operands.begin(), address.operands.begin(), address.operands.end());
  const ValueId old = op.results.emplace_back(writer_.body().addValue({type}));
  choices_.append(std::move(op), pointer);
  return old;
}

ValueId Memory::isPresent(const Pointer& pointer) {
  requireKnownBase(pointer);
  const bool isChosen = pointer.base == Base::Chosen;
  const ValueId isSet =
      isChosen ? writer_.apply(Opcode::Ne, {pointer.which, writer_.constant(ScalarType::I32, 0)}) : pointer.isSet;
  const bool asksCaller = isChosen || (pointer.base == Base::Buffer && mayBeNull(kernel_, pointer.id));
  const ValueId base =
      asksCaller ? writer_.body().addValue({ScalarType::I1}) : writer_.boolean(pointer.base != Base::Null);
  if (asksCaller) choices_.append({.code = Opcode::Present, .results = {base}}, pointer);
  return isSet == noValue ? base : writer_.both(base, isSet);
}

/// The cells that hold the leaf's bytes: one that contains them all, or several that they contain.
std::vector<Memory::Overlap> Memory::overlaps(const Pointer& pointer, const Leaf& leaf) const {
  const Object& object = objects_[pointer.id];
  const std::vector<Leaf>& leaves = object.layout->leaves;
  const int64_t begin = pointer.bytes + leaf.offset;
  const int64_t end = pointer.bytes + leaf.end();
  std::vector<Overlap> found;
  int64_t covered = 0;
  for (auto held = std::ranges::upper_bound(leaves, begin, {}, &Leaf::end); held != leaves.end() && held->offset < end;
       ++held) {
    if (held->isPointer() != leaf.isPointer())
      writer_.refuse("memory that holds a pointer is reinterpreted as a number here, or the reverse",
                     "Store an array offset instead of the pointer.");
    covered += std::min(end, held->end()) - std::max(begin, held->offset);
    found.push_back({object.firstCell + static_cast<int>(held - leaves.begin()), &*held, held->offset - begin});
  }
  if (pointer.index != noValue || begin % byteSize(leaf.type) != 0 || covered != end - begin)
    throw NeedsMemory{pointer.id};
  return found;
}

/// A value's bytes as the integer `to`, moved up by `bytes` places, or down if that is negative.
ValueId Memory::shifted(ValueId value, int64_t bytes, ScalarType to) {
  value = writer_.reinterpret(value, bitsOf(writer_.typeOf(value)));
  if (bytes < 0) value = writer_.apply(Opcode::LShr, {value, writer_.constant(writer_.typeOf(value), -8 * bytes)});
  value = writer_.resize(value, to, true);
  return bytes > 0 ? writer_.apply(Opcode::Shl, {value, writer_.constant(to, 8 * bytes)}) : value;
}

Datum Memory::readCells(const Pointer& pointer, const Leaf& leaf) {
  ValueId bits = noValue;
  for (const Overlap& overlap : overlaps(pointer, leaf)) {
    if (const auto choice = choiceCells_.find(overlap.cell); choice != choiceCells_.end()) {
      const auto [set, which, index] = choice->second;
      const auto chosen = std::get<ValueId>(variables_.read(which));
      return choices_.pointerOf(set, chosen, std::get<ValueId>(variables_.read(index)), overlap.leaf->pointeeUnit);
    }
    const Datum held = variables_.read(overlap.cell);
    if (leaf.isPointer()) return held;
    const auto value = std::get<ValueId>(held);
    if (byteSize(overlap.leaf->type) == byteSize(leaf.type)) return writer_.reinterpret(value, leaf.type);
    const ValueId part = shifted(value, overlap.start, bitsOf(leaf.type));
    bits = bits == noValue ? part : writer_.apply(Opcode::Or, {bits, part});
  }
  return writer_.reinterpret(bits, leaf.type);
}

void Memory::writeCells(const Pointer& pointer, const Leaf& leaf, const Datum& datum) {
  for (const Overlap& overlap : overlaps(pointer, leaf)) {
    if (const auto choice = choiceCells_.find(overlap.cell); choice != choiceCells_.end()) {
      const auto [set, which, index] = choice->second;
      variables_.write(which, choices_.admit(set, std::get<Pointer>(datum)));
      return variables_.write(index, indexIn(writer_, std::get<Pointer>(datum), overlap.leaf->pointeeUnit));
    }
    if (leaf.isPointer()) return variables_.write(overlap.cell, datum);
    const ScalarType held = overlap.leaf->type;
    auto value = std::get<ValueId>(datum);
    if (byteSize(held) != byteSize(leaf.type)) value = shifted(value, -overlap.start, bitsOf(held));
    if (byteSize(held) > byteSize(leaf.type)) {
      const uint64_t replaced = truncateBits(bitsOf(leaf.type), ~uint64_t{0}) << (-8 * overlap.start);
      const ValueId old = writer_.reinterpret(std::get<ValueId>(variables_.read(overlap.cell)), bitsOf(held));
      const ValueId kept = writer_.apply(Opcode::And, {old, writer_.constant(bitsOf(held), ~replaced)});
      value = writer_.apply(Opcode::Or, {kept, value});
    }
    variables_.write(overlap.cell, writer_.reinterpret(value, held));
  }
}

} // namespace tilescope::frontend
