#include "core/mapping/stepped_block.h"

#include "core/mapping/row_lengths.h"
#include "core/sim/launch/lazy_array.h"

#include <algorithm>
#include <fmt/format.h>
#include <numeric>
#include <ranges>
#include <set>

namespace tilescope::mapping {
namespace {

using advisor::LaneStep;
using advisor::Step;

constexpr int64_t mostSharedCells = 2048;
constexpr size_t mostGlobalCells = 1024;
constexpr int64_t mostColumns = 128;
constexpr size_t mostGlobalArrays = 8;

bool testsLoop(const Step& step) { return step.kind == Step::Kind::Branch && step.op != "if"; }

const LaneStep* laneOf(const Step& step, int thread) {
  const auto lane = std::ranges::lower_bound(step.lanes, thread, {}, &LaneStep::thread);
  return lane != step.lanes.end() && lane->thread == thread ? &*lane : nullptr;
}

/// The access may be of another type than the array.
auto elementsOf(const SteppedArray& array, const Step& step, const LaneStep& lane) {
  const int64_t first = lane.element * byteSize(step.type), end = first + int64_t{step.width} * byteSize(step.type);
  return std::views::iota(first / array.elementBytes, (end - 1) / array.elementBytes + 1);
}

/// Takes the rows and the columns that hold the elements, if they make a small matrix.
bool drawAsMatrix(const std::set<int64_t>& accessed, SteppedArray& array) {
  std::set<int64_t> rows, columns;
  for (const int64_t element : accessed) {
    rows.insert(element / array.rowLength);
    columns.insert(element % array.rowLength);
  }
  if (rows.size() < 2 || std::ssize(columns) > mostColumns || rows.size() * columns.size() > 2 * accessed.size())
    return false;
  array.columns = static_cast<int>(columns.size());
  for (const int64_t row : rows | std::views::take(mostGlobalCells / columns.size()))
    for (const int64_t column : columns) array.elements.push_back(row * array.rowLength + column);
  return true;
}

} // namespace

int SteppedArray::cellOf(int64_t element) const {
  const auto found = std::ranges::lower_bound(elements, element);
  return found != elements.end() && *found == element ? static_cast<int>(found - elements.begin()) : -1;
}

bool SteppedArray::isAccessedBy(const Step& step) const {
  return step.array == name && (step.space == simt::MemorySpace::Shared) == (shared >= 0) &&
         step.space != simt::MemorySpace::Local;
}

std::vector<int> SteppedArray::cellsOf(const Step& step, const LaneStep& lane) const {
  std::vector<int> cells;
  for (const int64_t element : elementsOf(*this, step, lane))
    if (const int cell = cellOf(element); cell >= 0) cells.push_back(cell);
  return cells;
}

std::string SteppedArray::nameOf(int cell) const {
  if (rowLength == 0) return fmt::format("{}[{}]", name, elements[cell]);
  return fmt::format("{}[{}][{}]", name, elements[cell] / rowLength, elements[cell] % rowLength);
}

SteppedBlock::SteppedBlock(const advisor::Inspection& inspection, advisor::BlockRecording recording)
    : recording_(std::move(recording)) {
  const std::vector<simt::Buffer>& buffers = inspection.kernel.buffers;
  for (int buffer = 0; buffer < std::ssize(buffers); ++buffer)
    if (buffers[buffer].space == simt::MemorySpace::Shared) addShared(inspection, buffer);
  for (int buffer = 0; buffer < std::ssize(buffers); ++buffer)
    if (buffers[buffer].parameter >= 0 && arrays_.size() < recording_.shared.size() + mostGlobalArrays)
      addGlobal(inspection, buffer);
  for (const advisor::Induction& induction : inspection.semantics.inductions) inductions_.push_back(induction.name);
}

void SteppedBlock::addShared(const advisor::Inspection& inspection, int buffer) {
  const advisor::SharedArray& shared = recording_.shared[arrays_.size()];
  SteppedArray array{
      .name = shared.name, .shared = static_cast<int>(arrays_.size()), .elementBytes = byteSize(shared.type)};
  const int64_t row = sharedRowBytes(inspection.kernel, inspection.launch->launch, inspection.sharedShapes, buffer) /
                      array.elementBytes;
  if (row > 1 && shared.elements % row == 0) array.rowLength = row;
  if (row <= mostColumns) array.columns = static_cast<int>(array.rowLength);
  array.title = array.rowLength == 0 ? fmt::format("Shared: {}[{}]", array.name, shared.elements)
                                     : fmt::format("Shared: {}[{}][{}]", array.name, shared.elements / row, row);
  array.elements.resize(std::min(shared.elements, mostSharedCells));
  std::iota(array.elements.begin(), array.elements.end(), 0);
  if (shared.elements > mostSharedCells) array.title += fmt::format(", the first {}", mostSharedCells);
  arrays_.push_back(std::move(array));
}

void SteppedBlock::addGlobal(const advisor::Inspection& inspection, int buffer) {
  const simt::Buffer& global = inspection.kernel.buffers[buffer];
  SteppedArray array{.name = global.name, .elementBytes = byteSize(global.element)};
  std::set<int64_t> accessed;
  for (const Step& step : recording_.steps)
    if (array.isAccessedBy(step) && accessed.size() < 8 * mostGlobalCells)
      for (const LaneStep& lane : step.lanes)
        for (const int64_t element : elementsOf(array, step, lane)) accessed.insert(element);
  if (accessed.empty()) return;
  const int64_t row =
      rowLengthsOf(inspection.kernel, inspection.launch->launch, buffer).byArgument / array.elementBytes;
  array.rowLength = row > 1 ? row : 0;
  if (array.rowLength == 0 || !drawAsMatrix(accessed, array))
    std::ranges::copy(accessed | std::views::take(mostGlobalCells), std::back_inserter(array.elements));
  array.title = "Global: " + array.nameOf(0);
  if (array.elements.size() > 1) array.title += " to " + array.nameOf(static_cast<int>(array.elements.size()) - 1);
  if (array.elements.back() < *accessed.rbegin()) array.title += ", and more";

  array.sightings.resize(array.elements.size());
  for (int number = 0; number < std::ssize(recording_.steps); ++number) {
    const Step& step = recording_.steps[number];
    for (int lane = 0; lane < std::ssize(step.lanes) && array.isAccessedBy(step); ++lane)
      for (const int cell : array.cellsOf(step, step.lanes[lane])) {
        // A step has only the first value of a vector, and only the old value of an atomic.
        const bool isKnown = step.kind != Step::Kind::Atomic && byteSize(step.type) == array.elementBytes &&
                             array.elements[cell] == step.lanes[lane].element;
        if (step.kind != Step::Kind::Load || array.sightings[cell].empty())
          array.sightings[cell].push_back({number, isKnown ? lane : -1});
      }
  }
  arrays_.push_back(std::move(array));
}

std::optional<std::string> SteppedBlock::valueOf(const SteppedArray& array, int cell, int step) const {
  const auto later = std::ranges::upper_bound(array.sightings[cell], step, {}, &SteppedArray::Sighting::step);
  if (later == array.sightings[cell].begin()) return std::nullopt;
  const auto [number, lane] = later[-1];
  return lane < 0 ? "" : recording_.steps[number].valueText(recording_.steps[number].lanes[lane]);
}

std::vector<Variable> SteppedBlock::variablesOf(int thread, int step) const {
  std::vector<Variable> ofLoops, others;
  std::set<std::string> seen;
  std::map<int, bool> isInLoop; // By the line of the loop's test.
  for (const Step& earlier : std::span(recording_.steps).first(step + 1) | std::views::reverse) {
    const LaneStep* const lane = laneOf(earlier, thread);
    if (lane == nullptr) continue;
    if (testsLoop(earlier)) isInLoop.try_emplace(earlier.range.line, lane->bits != 0);
    if (earlier.variable.empty() || !seen.insert(earlier.variable).second) continue;
    Variable variable{earlier.variable, earlier.valueText(*lane),
                      std::ranges::count(inductions_, earlier.variable) > 0};
    if (!variable.isOfLoop)
      others.push_back(std::move(variable));
    else if (!isInLoop.contains(earlier.range.line) || isInLoop.at(earlier.range.line))
      ofLoops.insert(ofLoops.begin(), std::move(variable));
  }
  std::ranges::move(others, std::back_inserter(ofLoops));
  return ofLoops;
}

int SteppedBlock::next(Landmark landmark, int step) const {
  const std::vector<Step>& steps = recording_.steps;
  std::vector<SourceRange> loops; // That the step is in.
  for (const Step& earlier : std::span(steps).first(step + 1)) {
    if (!testsLoop(earlier)) continue;
    loops.erase(std::ranges::find(loops, earlier.range), loops.end());
    if (std::ranges::any_of(earlier.lanes, &LaneStep::bits)) loops.push_back(earlier.range);
  }
  const auto found = std::find_if(steps.begin() + step + 1, steps.end(), [&](const Step& later) {
    if (landmark == Landmark::Line) return later.range.line != steps[step].range.line;
    if (landmark == Landmark::Barrier) return later.kind == Step::Kind::Barrier;
    return testsLoop(later) && (loops.empty() || std::ranges::count(loops, later.range) > 0);
  });
  return static_cast<int>(std::min(found - steps.begin(), std::ssize(steps) - 1));
}

} // namespace tilescope::mapping
