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

Pointer Memory::addObject(const Layout& layout, const std::string& name) {
  Object object{&layout, 0};
  for (const Leaf& leaf : layout.leaves) {
    const int cell = variables_.add(leaf, name.empty() || layout.leaves.size() == 1 ? name : name + leaf.path);
    if (&leaf == layout.leaves.data()) object.firstCell = cell;
  }
  objects_.push_back(object);
  return {Base::Object, static_cast<int>(objects_.size()) - 1};
}

simt::Op Memory::access(Opcode code, const Pointer& pointer, const Leaf& leaf, bool isVolatile) {
  if (pointer.base == Base::Mixed) refuseMixedPointer(writer_);
  if (pointer.base == Base::Object) throw NeedsMemory{pointer.id};
  if (pointer.base != Base::Buffer)
    writer_.refuse("this pointer points to no data here", "Let it point into an array before it is used.");
  if (leaf.isPointer())
    writer_.refuse("a pointer is kept in memory here", "Keep offsets into one array instead of pointers.");
  if (simt::writesMemory(code) && kernel_.buffers[pointer.id].space == simt::MemorySpace::Constant)
    writer_.refuse("'" + kernel_.buffers[pointer.id].name + "' is constant, and is written here",
                   "Declare it __device__, or pass it as a pointer.");
  const ValueId index = indexIn(writer_, displaced(pointer, leaf.offset), byteSize(leaf.type));
  return {.code = code, .operands = {index, writer_.boolean(true)}, .target = pointer.id, .isVolatile = isVolatile};
}

Data Memory::load(const Pointer& pointer, const Layout& layout, bool isVolatile) {
  Data data;
  while (data.size() < layout.leaves.size()) {
    const Leaf& leaf = layout.leaves[data.size()];
    if (pointer.base == Base::Object) {
      data.push_back(readCells(pointer, leaf));
      continue;
    }
    simt::Op op = access(Opcode::Load, pointer, leaf, isVolatile);
    for (size_t left = accessWidth(layout, data.size()); left > 0; --left)
      op.results.push_back(writer_.body().addValue({storedType(leaf.type)}));
    const std::vector<ValueId> results = writer_.builder().append(std::move(op)).results;
    for (const ValueId result : results) data.emplace_back(writer_.reinterpret(result, leaf.type));
  }
  return data;
}

void Memory::store(const Pointer& pointer, const Layout& layout, const Data& data, bool isVolatile) {
  for (size_t at = 0; at < layout.leaves.size();) {
    const Leaf& leaf = layout.leaves[at];
    if (pointer.base == Base::Object) {
      writeCells(pointer, leaf, data.at(at++));
      continue;
    }
    simt::Op op = access(Opcode::Store, pointer, leaf, isVolatile);
    for (const size_t end = at + accessWidth(layout, at); at < end; ++at)
      op.operands.push_back(writer_.reinterpret(std::get<ValueId>(data.at(at)), storedType(leaf.type)));
    writer_.builder().append(std::move(op));
  }
}

ValueId Memory::atomic(const Pointer& pointer, simt::Op op) {
  const ScalarType type = writer_.typeOf(op.operands.front());
  const simt::Op address = access(op.code, pointer, {type}, false);
  op.operands.insert(op.operands.begin(), address.operands.begin(), address.operands.end());
  op.target = address.target;
  return writer_.builder().append(std::move(op), type);
}

ValueId Memory::isPresent(const Pointer& pointer) {
  if (pointer.base == Base::Mixed) refuseMixedPointer(writer_);
  const int parameter = pointer.base == Base::Buffer ? kernel_.buffers[pointer.id].parameter : -1;
  const bool isArgument = parameter >= 0 && kernel_.parameters[parameter].kind == Parameter::Kind::Pointer;
  const ValueId base = isArgument
                           ? writer_.builder().append({.code = Opcode::Present, .target = pointer.id}, ScalarType::I1)
                           : writer_.boolean(pointer.base != Base::Null);
  return pointer.isSet == noValue ? base : writer_.both(base, pointer.isSet);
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
      writer_.refuse("the bytes of a pointer are used as a number, or the reverse", "Keep an offset instead.");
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
