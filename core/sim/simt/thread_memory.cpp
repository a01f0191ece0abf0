#include "core/sim/simt/thread_memory.h"

#include "core/sim/simt/error_format.h"
#include "core/sim/simt/thread_arithmetic.h"
#include "core/sim/simt/thread_observer.h"
#include "core/simt/marks.h"

#include <bit>
#include <cstring>

namespace tilescope::sim {
namespace {

using simt::Opcode;

static_assert(std::endian::native == std::endian::little, "device memory is copied into registers byte for byte");

/// Each takes 48 bytes.
constexpr int64_t maxShadowPieces = 16'000'000;
/// Past these, a race is reported without asking whether its load is used.
constexpr size_t maxOverwrittenPieces = 100'000;
constexpr size_t maxOverwritesEach = 1000;
/// No memory is this large, and sizes computed from it do not overflow.
constexpr int64_t farElement = int64_t{1} << 48;

} // namespace

ThreadMemory::ThreadMemory(const simt::Kernel& kernel, const ThreadProgram& program, Launch& launch,
                           const ThreadOptions& options, ThreadOrder& order, Faults& faults, const Overwrites& foreseen)
    : program_(program), launch_(launch), options_(options), order_(order), faults_(faults), foreseen_(foreseen),
      spaces_(kernel.parameters.size()) {
  for (const simt::Buffer& buffer : kernel.buffers) {
    const size_t number = buffer.parameter >= 0 ? buffer.parameter : spaces_.size();
    if (buffer.parameter < 0) spaces_.emplace_back();
    Space& space = spaces_[number];
    space.buffer = &buffer;
    if (buffer.parameter >= 0) space.argument = &launch.arguments[number];
    if (space.isLocal()) locals_.push_back(number);
    if (options.lazyArrays != nullptr && options.lazyArrays->contains(buffer.parameter))
      space.pages.emplace(options.lazyArrays->at(buffer.parameter));
    space.findsRaces = options.findsRaces && (!space.pages || options.findsRacesInLazyArrays) && !space.isLocal();
    spaceOfBuffer_.push_back(number);
  }
  for (const Instruction& instruction : program.instructions) {
    if (!simt::accessesMemory(instruction.code)) continue;
    Space& space = spaces_[spaceOfBuffer_[instruction.target]];
    space.pieceShift = std::min(space.pieceShift, std::countr_zero(static_cast<unsigned>(byteSize(instruction.type))));
    space.isWritten |= simt::writesMemory(instruction.code);
  }
}

int64_t ThreadMemory::bytesOf(const Space& space) const {
  if (space.pages) return space.pages->bytes();
  if (space.argument != nullptr) return space.argument->isNull ? 0 : std::ssize(space.argument->memory);
  return space.buffer->isDynamic ? launch_.sharedBytes : space.buffer->bytes;
}

void ThreadMemory::beginBlock() {
  pendingCopies_.clear();
  for (size_t number = launch_.arguments.size(); number < spaces_.size(); ++number) {
    Space& space = spaces_[number];
    if (space.isLocal()) continue;
    std::ranges::fill(space.pieces, Piece{});
    std::ranges::fill(space.histories, History{});
  }
}

void ThreadMemory::suspendBlock(uint32_t block) {
  for (size_t number = launch_.arguments.size(); number < spaces_.size(); ++number)
    if (const Space& space = spaces_[number]; !space.isLocal()) suspended_[{block, number}] = {space.own, space.pieces};
}

void ThreadMemory::resumeBlock(uint32_t block) {
  for (size_t number = launch_.arguments.size(); number < spaces_.size(); ++number)
    if (const auto saved = suspended_.extract({block, number})) {
      std::ranges::copy(saved.mapped().first, spaces_[number].own.begin());
      std::ranges::copy(saved.mapped().second, spaces_[number].pieces.begin());
    }
}

int64_t ThreadMemory::beginThread(const Thread& thread) {
  int64_t cleared = 0;
  for (const size_t number : locals_) {
    Space& space = spaces_[number];
    const int64_t pieces = space.buffer->bytes >> space.pieceShift;
    shadow(space, ((thread.frame + 1) * pieces) << space.pieceShift, 0);
    std::fill_n(space.pieces.begin() + thread.frame * pieces, pieces, Piece{});
    cleared += pieces;
  }
  return cleared;
}

void ThreadMemory::shadow(Space& space, int64_t bytes, uint32_t pc) {
  const int64_t pieces = bytes >> space.pieceShift;
  if (pieces <= std::ssize(space.pieces)) return;
  shadowPieces_ += pieces - std::ssize(space.pieces);
  if (shadowPieces_ > maxShadowPieces) faults_.tooLong(pc, std::to_string(maxShadowPieces) + " written elements");
  space.pieces.resize(pieces);
  if (space.findsRaces) space.histories.resize(pieces);
  if (space.argument == nullptr)
    space.own.resize(bytes);
  else if (!space.pages)
    space.own.insert(space.own.end(), space.data() + space.own.size(), space.data() + bytes);
}

/// The shadow of a lazy array has only the pages that were touched.
int64_t ThreadMemory::firstPieceOf(Space& space, int64_t offset, uint32_t pc) {
  if (!space.pages) return offset >> space.pieceShift;
  constexpr int64_t pageBytes = 32;
  const auto [page, isNew] =
      space.shadowPages.try_emplace(offset / pageBytes, std::ssize(space.shadowPages) * pageBytes);
  if (isNew) shadow(space, page->second + pageBytes, pc);
  return (page->second + offset % pageBytes) >> space.pieceShift;
}

/// For an access past what has been touched so far, or before the start.
void ThreadMemory::extend(Space& space, const Thread& thread, int64_t element, int size) {
  const int width = program_.instructions[thread.pc].width;
  const bool isNear = element >= 0 && element < farElement;
  const int64_t end = isNear ? (element + width) * size : 0;
  if (end > bytesOf(space) && options_.grow && (space.argument != nullptr || space.buffer->isDynamic))
    options_.grow(space.argument != nullptr ? space.buffer->parameter : dynamicShared, end);
  if (!isNear || end > bytesOf(space)) {
    const int64_t elements = bytesOf(space) / size;
    faults_.outOfBounds(order_.access(thread.number, thread.pc), isNear ? std::max(element, elements) : element,
                        elements);
  }
  space.reach = end;
  if (space.hasShadow() && !space.isLocal() && !space.pages) shadow(space, end, thread.pc);
}

void ThreadMemory::access(Thread& thread) {
  const Instruction& instruction = program_.instructions[thread.pc];
  Register* const registers = thread.registers;
  if (options_.observer != nullptr) options_.observer->seeAccess(thread, instruction);
  const Register& index = registers[instruction.in[0]];
  const Register& predicate = registers[instruction.in[1]];
  const Taint steering = std::max(predicate.taint, predicate.bits != 0 ? index.taint : 0);
  if (isUndefined(steering))
    faults_.undefined(order_.access(thread.number, thread.pc), steering,
                      isUndefined(predicate.taint) ? "a branch condition" : "an address");
  if (steering != 0) thread.path = closeCall;
  if (predicate.bits == 0) {
    if (instruction.code != Opcode::Store) std::fill_n(registers + instruction.out, instruction.width, Register{});
    return;
  }

  Space& space = spaces_[spaceOfBuffer_[instruction.target]];
  const int size = (64 - instruction.unusedBits) / 8;
  const int64_t element = asSigned(index, instruction.hasNarrowIndex ? 32 : 0);
  if (element < 0 || element >= farElement || (element + instruction.width) * size > space.reach)
    extend(space, thread, element, size);
  int64_t offset = element * size;
  if (space.isLocal())
    offset += thread.frame * (space.buffer->bytes >> space.pieceShift << space.pieceShift);
  else if (instruction.width > 1 && std::has_single_bit(static_cast<unsigned>(instruction.width)) &&
           offset % std::min(instruction.width * size, 16) != 0)
    faults_.misaligned(order_.access(thread.number, thread.pc), element);

  for (int at = 0; at < instruction.width; ++at, offset += size) {
    if (instruction.code == Opcode::Load)
      registers[instruction.out + at] = read(space, thread, offset, size);
    else if (instruction.code == Opcode::Store && thread.isCopying && space.argument == nullptr && !space.isLocal())
      beginCopy(space, thread, offset, size, registers[instruction.in[2] + at]);
    else if (instruction.code == Opcode::Store)
      write(space, thread, offset, size, registers[instruction.in[2] + at]);
    else
      update(space, thread, offset, size);
  }
}

void ThreadMemory::beginCopy(Space& space, const Thread& thread, int64_t offset, int size, const Register& value) {
  pendingCopies_[thread.number].push_back({thread.pc, offset, value});
  write(space, thread, offset, size, {value.bits, 0, undefinedAt(thread.pc)});
}

void ThreadMemory::passCopyMark(Thread& thread, const simt::Op& mark) {
  using simt::Mark;
  const Mark kind = simt::markOf(mark);
  thread.isCopying = kind == Mark::Begin;
  if (kind < Mark::Commit || kind > Mark::WaitAll) return;
  std::vector<PendingCopy>& copies = pendingCopies_[thread.number];
  if (kind == Mark::Commit) {
    for (PendingCopy& copy : copies) ++copy.age;
    return;
  }
  Thread copier = thread;
  auto copy = copies.begin();
  for (; copy != copies.end() && (kind == Mark::WaitAll || copy->age > mark.target); ++copy) {
    const Instruction& store = program_.instructions[copier.pc = copy->pc];
    write(spaces_[spaceOfBuffer_[store.target]], copier, copy->offset, byteSize(store.type), copy->value);
  }
  copies.erase(copies.begin(), copy);
}

Register ThreadMemory::read(Space& space, const Thread& thread, int64_t offset, int size) {
  Register value;
  if (size == 4)
    std::memcpy(&value.bits, space.at(offset), 4);
  else
    std::memcpy(&value.bits, space.at(offset), size);
  if (!space.hasShadow()) return value;
  bool holdsInteger = false;
  const int64_t first = firstPieceOf(space, offset, thread.pc);
  for (int64_t at = first; at < first + (size >> space.pieceShift); ++at) {
    const Piece& piece = space.pieces[at];
    value.error = std::max(value.error, piece.error);
    holdsInteger |= piece.error == 0 && piece.type != ScalarType::I1 && isInteger(piece.type);
    value.taint =
        std::max(value.taint, piece.isSet || space.argument != nullptr ? piece.taint : undefinedAt(thread.pc));
    if (space.findsRaces) value.taint = std::max(value.taint, recordLoad(space, at, thread, offset / size));
  }
  if (holdsInteger) value.error = withoutFormat(value.error);
  return value;
}

void ThreadMemory::write(Space& space, const Thread& thread, int64_t offset, int size, const Register& value) {
  const Instruction& instruction = program_.instructions[thread.pc];
  if (space.argument != nullptr && isUndefined(value.taint))
    faults_.undefined(order_.access(thread.number, thread.pc), value.taint, "a store to '" + space.buffer->name + "'");

  uint64_t old = 0;
  std::memcpy(&old, space.at(offset), size);
  std::memcpy(space.at(offset), &value.bits, size);
  if (!space.hasShadow()) return;
  const int64_t first = firstPieceOf(space, offset, thread.pc);
  for (int64_t at = first; at < first + (size >> space.pieceShift); ++at) {
    Piece& piece = space.pieces[at];
    const bool changes = old != value.bits || isUndefined(value.taint) || (space.argument == nullptr && !piece.isSet);
    piece = {value.error, std::max(value.taint, thread.path), at == first ? instruction.type : ScalarType::I1, true};
    if (instruction.code == Opcode::Store && space.findsRaces) recordStore(space, at, thread, changes, offset / size);
  }
}

void ThreadMemory::update(Space& space, Thread& thread, int64_t offset, int size) {
  const Instruction& instruction = program_.instructions[thread.pc];
  order_.atomic(thread.number);
  const Register old = read(space, thread, offset, size);
  Register next = thread.registers[instruction.in[2]];
  if (instruction.code == Opcode::Atomic) {
    Instruction combine = instruction;
    combine.code = instruction.op->combiner;
    next = compute(combine, old, next, {}, 0);
  } else if (instruction.code == Opcode::AtomicCas) {
    const Taint taint = std::max(old.taint, next.taint);
    next = old.bits == next.bits ? thread.registers[instruction.in[3]] : old;
    next.taint = std::max(next.taint, taint);
  }
  write(space, thread, offset, size, next);
  thread.registers[instruction.out] = old;
}

Taint ThreadMemory::recordLoad(Space& space, int64_t piece, const Thread& thread, int64_t element) {
  History& history = space.histories[piece];
  const Access access = order_.access(thread.number, thread.pc);
  recordOther(history, access, thread.number);
  const bool isOrdered = order_.precedes(history.store, thread.number);
  if (isOrdered && foreseen_.empty()) return 0;
  const bool isPlain = program_.instructions[thread.pc].code == Opcode::Load;
  if (!isOrdered && isPlain) return faults_.racingLoad({history.store, access, element});
  if (!isOrdered) faults_.race({history.store, access, element});

  const auto found = foreseen_.find({&space - spaces_.data(), piece});
  if (!isPlain || found == foreseen_.end()) return 0;
  for (const auto& [store, blockHorizon, warpHorizon, gridHorizon] : found->second) {
    if (store.time < access.time || store.thread == access.thread) continue;
    const bool sameBlock = store.thread / maxBlockThreads == access.thread / maxBlockThreads;
    const bool sameWarp = store.thread / warpSize == access.thread / warpSize;
    if (sameBlock ? access.time >= (sameWarp ? warpHorizon : blockHorizon)
                  : space.argument != nullptr && access.time >= gridHorizon)
      return faults_.racingLoad({access, store, element});
  }
  return 0;
}

void ThreadMemory::recordOverwrite(const Space& space, int64_t piece, const Thread& thread, const Race& race) {
  if (!foreseen_.empty()) return;
  if (overwrites_.size() >= maxOverwrittenPieces) return faults_.race(race);
  std::vector<Overwrite>& stores = overwrites_[{&space - spaces_.data(), piece}];
  if (stores.size() >= maxOverwritesEach) return faults_.race(race);
  if (stores.empty() || stores.back().store.time != race.later.time || stores.back().store.thread != race.later.thread)
    stores.push_back({race.later, order_.blockHorizon(), order_.warpHorizon(thread.number), order_.gridHorizon()});
  faults_.overtakenLoad(race);
}

void ThreadMemory::recordStore(Space& space, int64_t piece, const Thread& thread, bool changes, int64_t element) {
  History& history = space.histories[piece];
  const Access access = order_.access(thread.number, thread.pc);
  if (!order_.precedes(history.store, thread.number)) {
    // Storing what is there already harms nobody, but the earlier store still races with any later change.
    if (changes)
      faults_.race({history.store, access, element});
    else
      recordOther(history, history.store, thread.number);
  }
  for (Access& other : history.others) {
    if (order_.precedes(other, thread.number)) continue;
    const Opcode code = program_.instructions[other.pc].code;
    if (simt::isAtomic(code) ? order_.atomicPrecedes(other, thread.number) : !changes) continue;
    if (code == Opcode::Load)
      recordOverwrite(space, piece, thread, {other, access, element});
    else
      faults_.race({other, access, element});
  }
  history.store = access;
}

void ThreadMemory::recordOther(History& history, const Access& access, int thread) {
  auto& [first, second] = history.others;
  if (order_.precedes(first, thread))
    first = access;
  else if (second.thread / warpSize == first.thread / warpSize || order_.precedes(second, thread))
    second = access;
}

uint64_t ThreadMemory::peek(int buffer, int64_t offset, int size) {
  uint64_t bits = 0;
  std::memcpy(&bits, spaces_[spaceOfBuffer_[buffer]].at(offset), size);
  return bits;
}

void ThreadMemory::undo() {
  for (Space& space : spaces_)
    if (space.argument != nullptr) std::ranges::copy(space.own, space.data());
}

void ThreadMemory::conclude(ThreadRun& run) const {
  for (const Space& space : spaces_) {
    if (space.buffer != nullptr && space.buffer->isDynamic) run.sharedReach = std::max(run.sharedReach, space.reach);
    if (run.footprints.size() == launch_.arguments.size()) continue;
    Footprint& footprint = run.footprints.emplace_back(Footprint{space.reach, 1 << space.pieceShift});
    footprint.pieces.reserve(space.pieces.size());
    for (const Piece& piece : space.pieces) footprint.pieces.push_back({piece.error, piece.type, piece.taint != 0});
  }
}

} // namespace tilescope::sim
