#include "core/mapping/tile_trace.h"

#include "core/sim/tile/tile_launcher.h"
#include "core/sim/tile/tile_observer.h"

#include <algorithm>

namespace tilescope::mapping {
namespace {

constexpr int64_t maxSteps = 400'000'000;
constexpr int64_t maxElements = 8'000'000;

class Recorder : public sim::TileObserver {
public:
  Recorder(TileTrace& trace, const sim::Launch& launch) : trace_(trace), launch_(launch) {}

  void seeLaunch(const tile::Program& program, const Dim3& grid) override {
    trace_.grid = grid;
    for (const tile::Argument& argument : program.arguments)
      if (argument.kind == tile::Argument::Kind::Constant)
        trace_.constants[argument.name] =
            static_cast<int64_t>(sim::tiles::launchValue(program, launch_, argument.size));
  }

  void seeBlock(const Dim3& block) override { trace_.blocks.push_back({block}); }

  void seeAccess(const Access& access) override {
    trace_.usesScratch |= access.array.kind == tile::Argument::Kind::Scratch;
    if (access.array.kind != tile::Argument::Kind::Array) return;
    elements_ += std::ssize(access.offsets);
    if (elements_ > maxElements)
      throw sim::TileFailure{sim::TileFailure::Kind::TooLong, "it accesses too many elements to trace"};
    const tile::Opcode code = access.op.code;
    TileAccess described{.site = sites_.try_emplace(&access.op, sites_.size()).first->second,
                         .writes = tile::writesArray(code),
                         .isWholeTile = code == tile::Opcode::Load || code == tile::Opcode::Store,
                         .function = code == tile::Opcode::Atomic
                                         ? "ct.atomic_" + std::string(tile::info(access.op.combiner).name)
                                         : std::string(tile::info(code).python),
                         .unusedElements = std::ranges::count(access.offsets, -1),
                         .lines = userLines(access.op.origins)};
    if (described.unusedElements == std::ssize(access.offsets)) return;
    for (const tile::Dim& dimension : access.shape)
      if (dimension.extent > 1) described.shape.push_back(dimension.extent);
    if (described.shape.size() > 1) trace_.inMatrices.insert(access.array.parameter);
    const int bytes = byteSize(access.array.dtype.scalar);
    if (described.isWholeTile && !access.op.inWindow) noteRows(access.array.parameter, access.strides, bytes);
    trace_.blocks.back().accesses.push_back(
        {std::move(described), access.array.parameter, bytes, {access.offsets.begin(), access.offsets.end()}});
  }

private:
  void noteRows(int parameter, std::span<const int64_t> strides, int bytes) {
    int64_t& row = trace_.rowBytes[parameter];
    for (const int64_t stride : strides)
      if (stride > 1 && strides.size() > 1 && (row == 0 || stride * bytes < row)) row = stride * bytes;
  }

  TileTrace& trace_;
  const sim::Launch& launch_;
  std::map<const tile::Op*, int> sites_;
  int64_t elements_ = 0;
};

/// The rows and columns of a tile that lies along those of the array; zero for any other.
std::array<int64_t, 2> extentsOf(const TileTrace::Access& access, const Array& array) {
  const std::vector<int64_t>& shape = access.described.shape;
  if (!access.described.isWholeTile || shape.empty() || shape.size() > (array.isFlat ? 1 : 2) ||
      access.elementBytes != array.elementBytes || !array.shownRows.empty())
    return {};
  for (int64_t at = 0; at < std::ssize(access.offsets); ++at) {
    const int64_t inRectangle = access.offsets[0] + at / shape.back() * array.columns + at % shape.back();
    const bool staysInRow = array.isFlat || access.offsets[0] % array.columns + at % shape.back() < array.columns;
    if (access.offsets[at] >= 0 && (access.offsets[at] != inRectangle || !staysInRow)) return {};
  }
  return {shape.size() == 2 ? shape.front() : 1, shape.back()};
}

} // namespace

double TileTrace::paddingShare() const {
  double unused = 0, all = 0;
  for (const Block& block : blocks)
    for (const Access& access : block.accesses) {
      if (!access.described.isWholeTile) continue;
      unused += static_cast<double>(access.described.unusedElements);
      all += static_cast<double>(access.offsets.size());
    }
  return all > 0 ? unused / all : 0;
}

TileTrace traceTiles(const tile::Program& program, sim::Launch launch, const std::stop_token& stop) {
  TileTrace trace;
  Recorder recorder(trace, launch);
  if (const auto failure = sim::observeTiles(program, launch, recorder, {.maxSteps = maxSteps, .stop = stop}))
    trace.failure = failure->message;
  return trace;
}

void addTiles(const TileTrace& trace, Mapping& mapping) {
  mapping.tileGrid = trace.grid;
  mapping.usesScratch = trace.usesScratch;
  // A kernel with grid barriers is launched several times, and its blocks are then taken together by their indices.
  std::map<Dim3, size_t> places;
  for (const TileTrace::Block& block : trace.blocks) {
    const auto [place, isNew] = places.try_emplace(block.index, mapping.tileBlocks.size());
    if (isNew) mapping.tileBlocks.push_back({block.index});
    for (size_t axis = 0; axis < 3; ++axis)
      mapping.tileGrid[axis] = std::max(mapping.tileGrid[axis], block.index[axis] + 1);
    for (const TileTrace::Access& access : block.accesses) {
      const auto array = std::ranges::find(mapping.arrays, access.parameter, &Array::parameter);
      if (array == mapping.arrays.end()) continue;
      TileAccess added = access.described;
      added.array = static_cast<int>(array - mapping.arrays.begin());
      added.extents = extentsOf(access, *array);
      for (const int64_t offset : access.offsets)
        for (int byte = 0; offset >= 0 && byte < access.elementBytes; byte += array->elementBytes)
          if (const int64_t cell = array->cellOf((offset * access.elementBytes + byte) / array->elementBytes);
              cell >= 0)
            added.cells.push_back(static_cast<int32_t>(cell));
      if (!added.cells.empty()) mapping.tileBlocks[place->second].accesses.push_back(std::move(added));
    }
  }
}

} // namespace tilescope::mapping
