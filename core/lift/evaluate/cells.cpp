#include "core/lift/evaluate/cells.h"

#include "core/base/walk.h"
#include "core/lift/terms/algebra.h"
#include "core/lift/terms/bits.h"

namespace tilescope::lift::symbolic {
namespace {

using namespace simt;

constexpr int64_t maxDynamicBytes = int64_t{256} << 10;
constexpr size_t maxCells = 1 << 21;

} // namespace

std::vector<int> narrowestAccesses(const Kernel& kernel) {
  std::vector<int> sizes(kernel.buffers.size());
  walk(kernel.region, [&](const Op& op) {
    if (!accessesMemory(op.code)) return;
    const int size = byteSize(kernel.accessType(op));
    if (sizes[op.target] == 0 || size < sizes[op.target]) sizes[op.target] = size;
  });
  return sizes;
}

Term overwritten(Terms& terms, Term mask, Term value, Term old) {
  const Node before = terms[old];
  if (mask == yes || !before.is(Opcode::Select)) return select(terms, mask, value, old);
  const auto [condition, chosen, otherwise] = before.operands;
  if (condition == mask) return select(terms, mask, value, otherwise);
  if (condition == negation(terms, mask)) return select(terms, condition, chosen, value);
  // The two arms of a branch inside another.
  const Node now = terms[mask];
  const Node then = terms[condition];
  if (now.is(Opcode::And) && then.is(Opcode::And) && now.operands[0] == then.operands[0] &&
      now.operands[1] == negation(terms, then.operands[1]))
    return select(terms, now.operands[0], select(terms, then.operands[1], chosen, value), otherwise);
  return select(terms, mask, value, old);
}

Cells::Cells(Terms& terms, int threads) : terms_(terms), threads_(threads) {
  const Kernel& kernel = terms.kernel();
  const std::vector<int> sizes = narrowestAccesses(kernel);
  buffers_.resize(sizes.size());
  const auto addBuffers = [&](MemorySpace space, bool isDynamic) {
    for (size_t number = 0; number < sizes.size(); ++number) {
      const Buffer& buffer = kernel.buffers[number];
      if (buffer.space != space || buffer.isDynamic != isDynamic || sizes[number] == 0) continue;
      const ScalarType type =
          byteSize(buffer.element) == sizes[number] ? buffer.element : integerOfBytes(sizes[number]);
      buffers_[number] = &addArea(std::max<int64_t>((isDynamic ? maxDynamicBytes : buffer.bytes) / sizes[number], 1),
                                  space == MemorySpace::Local ? threads
                                  : isDynamic                 ? 0
                                                              : 1,
                                  type, buffer.name);
    }
  };
  addBuffers(MemorySpace::Local, false);
  walk(kernel.region, [&](const Op& op) {
    if (!isLoop(op.code)) return;
    for (const ValueId argument : op.regions.front().arguments)
      arguments_[argument] = addArea(1, threads, kernel.typeOf(argument), kernel.values[argument].name).first;
  });
  privateCells_ = contents.size();
  addBuffers(MemorySpace::Shared, false);
  // It comes last, and grows as it is written.
  addBuffers(MemorySpace::Shared, true);
}

const Cells::Area& Cells::addArea(int64_t length, int copies, ScalarType type, const std::string& name) {
  const size_t first = contents.size();
  if (first + length * copies > maxCells) terms_.giveUp("is part of a block with too much local memory to follow");
  contents.resize(first + length * copies, undefined);
  return areas_[first] = {first, length, type, name};
}

size_t Cells::cellAt(const Area& area, int64_t piece, int thread) const {
  return area.first + (area.first < privateCells_ ? piece * threads_ + thread : piece);
}

Term Cells::readPieces(const Area& area, int64_t first, int count, int thread) {
  if (count > 1)
    return concat(terms_, readPieces(area, first, count / 2, thread),
                  readPieces(area, first + count / 2, count / 2, thread));
  const size_t cell = cellAt(area, first, thread);
  return first < 0 || first >= area.length || cell >= contents.size() ? undefined : contents[cell];
}

Term Cells::read(int buffer, int64_t index, ScalarType type, int thread) {
  const Area& area = *buffers_[buffer];
  const int count = type == area.type ? 1 : byteSize(type) / byteSize(area.type);
  return reinterpret(terms_, readPieces(area, index * count, count, thread), type);
}

std::span<Term> Cells::ofAllThreads(int buffer, int64_t index, ScalarType type) {
  const Area& area = *buffers_[buffer];
  if (area.first >= privateCells_ || byteSize(type) != byteSize(area.type) || index < 0 || index >= area.length)
    return {};
  return std::span(contents).subspan(cellAt(area, index, 0), threads_);
}

void Cells::write(int buffer, int64_t index, ScalarType type, int thread, Term mask, Term value) {
  const Area& area = *buffers_[buffer];
  const int count = type == area.type ? 1 : byteSize(type) / byteSize(area.type);
  if (index < 0 || (index + 1) * count > area.length) terms_.giveUp("may write past the end of '" + area.name + "'");
  for (int piece = 0; piece < count; ++piece) {
    const size_t cell = cellAt(area, index * count + piece, thread);
    if (cell >= contents.size()) contents.resize(cell + 1, undefined);
    const Term bits = count == 1 ? value : part(terms_, value, piece * bitWidth(area.type), area.type);
    contents[cell] = mask == yes ? bits : overwritten(terms_, mask, bits, contents[cell]);
  }
}

} // namespace tilescope::lift::symbolic
