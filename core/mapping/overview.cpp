#include "core/mapping/overview.h"

#include "core/mapping/wording.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

namespace tilescope::mapping {
namespace {

/// The runs of one op, in all tile blocks.
struct Site {
  std::vector<const TileAccess*> accesses;
  std::vector<int> blocks; ///< Of each.
  size_t cells = 0;
};

/// Stores first, and then those that access the most.
std::vector<Site> sitesOf(const Mapping& mapping, int array) {
  std::map<int, Site> byNumber;
  for (const TileBlock& block : mapping.tileBlocks)
    for (const TileAccess& access : block.accesses)
      if (access.array == array) {
        byNumber[access.site].accesses.push_back(&access);
        byNumber[access.site].blocks.push_back(static_cast<int>(&block - mapping.tileBlocks.data()));
        byNumber[access.site].cells += access.cells.size();
      }
  const auto all = std::views::values(byNumber);
  std::vector<Site> sites(all.begin(), all.end());
  std::ranges::sort(sites, std::greater(), [](const Site& site) {
    return std::tuple(site.accesses.front()->writes, site.cells, -site.accesses.front()->site);
  });
  return sites;
}

class Divider {
public:
  Divider(const Mapping& mapping, int number)
      : mapping_(mapping), number_(number), array_(mapping.arrays[number]), sites_(sitesOf(mapping, number)) {
    int64_t bottom = array_.rows(), right = array_.columns;
    for (const Site& site : sites_)
      for (const TileAccess* access : site.accesses) {
        bottom = std::max(bottom, access->cells.front() / array_.columns + access->extents[0]);
        right = std::max(right, access->cells.front() % array_.columns + access->extents[1]);
      }
    divided_.rows = static_cast<int>(std::min(bottom, 2 * array_.rows()));
    divided_.columns = static_cast<int>(std::min(right, 2 * array_.columns));
    const size_t size = static_cast<size_t>(divided_.rows) * divided_.columns;
    divided_.blocks = {std::vector<uint8_t>(size), std::vector<int32_t>(size)};
    for (int64_t cell = 0; cell < array_.cells(); ++cell) divided_.blocks.ground[placeOf(cell)] = Division::Untouched;
    divided_.tiles = divided_.blocks;
  }

  DividedArray run() && {
    addBlocks();
    for (const Site& site : sites_)
      for (size_t at = 0; at < site.accesses.size(); ++at) addTile(*site.accesses[at], site.blocks[at]);
    return std::move(divided_);
  }

private:
  int64_t placeOf(int64_t cell) const { return cell / array_.columns * divided_.columns + cell % array_.columns; }

  void addBlocks() {
    struct Uses {
      int block = 0;
      int count = 0; ///< By that block.
      int most = 0;  ///< By any.
    };
    std::vector<Uses> uses(array_.cells());
    for (int block = 0; block < std::ssize(mapping_.blocks); ++block)
      for (const Access& access : mapping_.accessesOf(block)) {
        if (access.array != number_ || access.cell < 0) continue;
        const int64_t place = placeOf(access.cell);
        divided_.blocks.ground[place] = Division::Accessed;
        if (access.writes != array_.isWritten) continue;
        Uses& own = uses[access.cell];
        own.count = std::exchange(own.block, block) == block ? own.count + 1 : 1;
        if (own.count > own.most) divided_.blocks.owners[place] = array_.isShared() ? 1 : block + 1;
        own.most = std::max(own.most, own.count);
      }
  }

  /// A loaded tile that mostly overlaps earlier ones gets no outline. Gathers have no shape in the array, so all those
  /// of a tile block share one.
  void addTile(const TileAccess& access, int block) {
    auto& [ground, owners] = divided_.tiles;
    for (const int32_t cell : access.cells) ground[placeOf(cell)] = Division::Accessed;
    const auto isFree = [&](int32_t cell) { return divided_.tiles.owners[placeOf(cell)] == 0; };
    if (access.isWholeTile && 2 * std::ranges::count_if(access.cells, isFree) < std::ssize(access.cells)) return;
    const int32_t owner = access.isWholeTile ? ++tiles_ : block + 1;
    for (const int32_t cell : access.cells)
      if (isFree(cell)) owners[placeOf(cell)] = owner;
    const int64_t top = access.cells.front() / array_.columns, left = access.cells.front() % array_.columns;
    for (int64_t row = top; row < std::min<int64_t>(top + access.extents[0], divided_.rows); ++row)
      for (int64_t column = left; column < std::min<int64_t>(left + access.extents[1], divided_.columns); ++column)
        if (const int64_t place = row * divided_.columns + column; ground[place] == Division::Outside) {
          ground[place] = Division::Padding;
          owners[place] = owner;
        }
  }

  const Mapping& mapping_;
  const int number_;
  const Array& array_;
  const std::vector<Site> sites_;
  DividedArray divided_;
  int32_t tiles_ = static_cast<int32_t>(mapping_.tileBlocks.size());
};

} // namespace

Overview overviewOf(Mapping mapping) {
  const Focus first = firstFocus(mapping);
  Overview overview{.product = productIn(mapping, first), .first = first, .change = describeChange(mapping, first)};
  for (int array = 0; array < std::ssize(mapping.arrays); ++array)
    overview.arrays.push_back(Divider(mapping, array).run());
  overview.mapping = std::move(mapping);
  return overview;
}

} // namespace tilescope::mapping
