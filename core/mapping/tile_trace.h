#pragma once

#include "core/mapping/mapping.h"
#include "core/sim/launch/launch.h"
#include "core/tile/ir/program.h"

#include <map>
#include <set>
#include <stop_token>

namespace tilescope::mapping {

/// What the blocks of a tile program access.
struct TileTrace {
  struct Access {
    TileAccess described; ///< Without its array and its cells.
    int parameter = 0;
    int elementBytes = 0;
    std::vector<int64_t> offsets; ///< For each element of the tile; -1 if it is padding or masked.
  };

  struct Block {
    Dim3 index{};
    std::vector<Access> accesses;
  };

  Dim3 grid{0, 0, 0};
  std::vector<Block> blocks;
  std::map<std::string, int64_t> constants; ///< As the launcher chose them: TM = 64.
  /// By parameter, the bytes in a row of its view; 0 if it is loaded or stored through a view of one dimension.
  std::map<int, int64_t> rowBytes;
  std::set<int> inMatrices; ///< The parameters that a tile of several dimensions accesses.
  bool usesScratch = false;
  std::string failure; ///< Why it did not run to its end.

  /// The share of the elements of all loaded and stored tiles that are padding.
  double paddingShare() const;
};

TileTrace traceTiles(const tile::Program& program, sim::Launch launch, const std::stop_token& stop);
/// Fills in the cuTile side of a mapping whose arrays have their shapes.
void addTiles(const TileTrace& trace, Mapping& mapping);

} // namespace tilescope::mapping
