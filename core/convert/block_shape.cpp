#include "core/convert/block_shape.h"

#include "core/base/walk.h"
#include "core/convert/block_clues.h"
#include "core/host/examples.h"

#include <algorithm>
#include <bit>
#include <span>

namespace tilescope {
namespace {

constexpr int64_t defaultThreads = 256;
/// A program that tries out more blocks than these is converted for one of them.
constexpr size_t mostChosenBlocks = 3;
constexpr size_t mostSitesSolved = 4;

BlockChoice given(const std::vector<Dim3>& shapes, BlockOrigin origin) {
  BlockChoice choice{.origin = origin};
  for (const Dim3& shape : shapes) {
    if (const std::string fault = blockFault(shape); !fault.empty())
      throw Refusal({"E104",
                     {},
                     "block " + formatShape(shape) + " cannot be launched: " + fault,
                     "Choose a different block shape."});
    if (std::ranges::find(choice.shapes, shape) == choice.shapes.end()) choice.shapes.push_back(shape);
  }
  return choice;
}

/// A row of 33 or of 258 is one of 32 or of 256, with padding or a halo.
int64_t withoutPadding(int64_t room) {
  return room >= warpSize ? room / warpSize * warpSize : std::bit_floor(static_cast<uint64_t>(room));
}

/// Shares what is left of `threads` among the open dimensions, as evenly as powers of two allow.
void fillOpenDimensions(Dim3& shape, const std::vector<int>& open, int64_t threads) {
  if (open.size() == 1) shape[open.front()] = std::max<int64_t>(threads / volume(shape), 1);
  for (size_t turn = 0; open.size() > 1 && volume(shape) * 2 <= threads; ++turn) shape[open[turn % open.size()]] *= 2;
}

bool usesWarps(const simt::Kernel& kernel) {
  const auto isWarpOp = [](const simt::Op& op) { return info(op.code).effect == simt::Effect::WarpSync; };
  return std::ranges::any_of(kernel.region.ops, [&](const simt::Op& op) { return anyWithin(op, isWarpOp); });
}

/// The extents on which all launches of the kernel agree, and zero for the others.
Dim3 agreedExtents(const std::vector<frontend::LaunchSite>& sites) {
  Dim3 agreed = sites.empty() ? Dim3{} : sites.front().knownExtents;
  for (const frontend::LaunchSite& site : sites)
    for (int dimension = 0; dimension < 3; ++dimension)
      if (site.knownExtents[dimension] != agreed[dimension] || agreed[dimension] > maxBlockThreads)
        agreed[dimension] = 0;
  return agreed;
}

BlockChoice guess(const frontend::SourceKernel& kernel) {
  const BlockClues clues = findBlockClues(*kernel.kernel);
  const bool isBounded = kernel.launchBound.value_or(0) > 0;
  const int64_t most = isBounded ? std::min(*kernel.launchBound, maxBlockThreads) : maxBlockThreads;
  Dim3 shape{1, 1, 1};
  BlockOrigin origin = BlockOrigin::Default;
  std::vector<int> open;
  const Dim3 launched = agreedExtents(kernel.launchSites);
  for (int dimension = 0; dimension < 3; ++dimension) {
    const auto& [isUsed, stride, room, asserted, limit] = clues[dimension];
    if (room) origin = BlockOrigin::SharedArrays;
    if (launched[dimension] > 0) {
      shape[dimension] = launched[dimension];
    } else if (asserted) {
      shape[dimension] = *asserted;
      origin = std::min(origin, BlockOrigin::Indexing);
    } else if (stride && *stride <= room.value_or(maxBlockThreads)) {
      shape[dimension] = *stride;
      origin = std::min(origin, BlockOrigin::Indexing);
    } else if (room) {
      shape[dimension] = withoutPadding(*room);
    } else if (isUsed || (dimension == 0 && isBounded)) {
      open.push_back(dimension);
    }
    shape[dimension] = std::min(shape[dimension], most);
  }
  // Warp code in a block of several dimensions takes `threadIdx.x` for the lane.
  if (open.size() > 1 && open.front() == 0 && usesWarps(*kernel.kernel)) {
    shape[0] = warpSize;
    open.erase(open.begin());
  }
  fillOpenDimensions(shape, open, isBounded ? most : defaultThreads);
  for (int dimension = 0; dimension < 3; ++dimension)
    shape[dimension] = std::min(shape[dimension], clues[dimension].limit.value_or(maxBlockThreads));
  for (int dimension = 2; dimension >= 0; --dimension)
    while (shape[dimension] > 1 && (volume(shape) > most || !blockFault(shape).empty())) shape[dimension] /= 2;
  if (isBounded && (volume(shape) == most || origin == BlockOrigin::Default)) origin = BlockOrigin::LaunchBounds;
  return {{shape}, origin};
}

/// For a kernel whose launches all compute their blocks.
BlockChoice computed(const frontend::SourceKernel& kernel) {
  BlockChoice guessed = guess(kernel);
  const Dim3& wanted = guessed.shapes.front();
  const auto sites = std::span(kernel.launchSites).first(std::min(kernel.launchSites.size(), mostSitesSolved));
  std::vector<Dim3> fixed;
  for (const frontend::LaunchSite& site : sites)
    std::ranges::copy(host::fixedBlocksOf(site.launch), std::back_inserter(fixed));
  std::erase_if(fixed, [](const Dim3& block) { return !blockFault(block).empty(); });
  if (BlockChoice all = given(fixed, BlockOrigin::LaunchSite); !fixed.empty() && all.shapes.size() <= mostChosenBlocks)
    return all;
  if (!fixed.empty())
    return {{std::ranges::min(fixed, {}, [&](const Dim3& block) { return std::abs(volume(block) - volume(wanted)); })},
            BlockOrigin::HostCode};
  for (const frontend::LaunchSite& site : sites)
    if (const auto block = host::usualBlockOf(site.launch); block && blockFault(*block).empty())
      return {{*block}, BlockOrigin::HostCode};
  for (const frontend::LaunchSite& site : sites)
    if (const auto block = host::possibleBlockOf(site.launch, wanted); block && blockFault(*block).empty())
      return *block == wanted ? guessed : BlockChoice{{*block}, BlockOrigin::HostCode};
  return guessed;
}

} // namespace

BlockChoice chooseBlocks(const frontend::SourceKernel& kernel, const std::vector<Dim3>& asked,
                         const sim::LaunchFile* launchFile) {
  if (!asked.empty()) return given(asked, BlockOrigin::Option);
  if (launchFile && launchFile->block) return given({*launchFile->block}, BlockOrigin::LaunchFile);
  std::vector<Dim3> launched;
  for (const frontend::LaunchSite& site : kernel.launchSites)
    if (site.block && blockFault(*site.block).empty()) launched.push_back(*site.block);
  return launched.empty() ? computed(kernel) : given(launched, BlockOrigin::LaunchSite);
}

bool standsFor(const BlockChoice& blocks, const Dim3& block) {
  for (size_t at = 0; at < 3; ++at) {
    const BlockFreedom::Axis& axis = blocks.freedom.axes[at];
    const bool takesAny = axis.kind == BlockFreedom::Kind::Free || axis.enoughThreads.has_value();
    if (!takesAny && block[at] != blocks.shapes.front()[at]) return false;
  }
  return true;
}

} // namespace tilescope
