#pragma once

#include "core/sim/launch/lazy_array.h"
#include "core/tile/ir/program.h"

namespace tilescope::advisor {

/// The arrays of a tile program at a launch of any size. Only the elements that are touched are made, and the launch
/// is left as it is.
class TileMemory {
public:
  /// Both must outlive it.
  TileMemory(const tile::Program& program, const sim::LazyLaunch& launch) : program_(program), launch_(launch) {}

  /// Numbers the memories: views of one parameter share its number, and the launcher's own arrays come after the
  /// parameters.
  int memoryOf(int argument) const;
  size_t memoryCount() const { return program_.parameters.size() + program_.arguments.size(); }
  /// `offset` counts bytes from the start of the memory.
  uint64_t read(int argument, int64_t offset);
  void write(int argument, int64_t offset, uint64_t bits);

private:
  uint8_t* elementAt(int argument, int64_t offset);

  const tile::Program& program_;
  const sim::LazyLaunch& launch_;
  sim::LazyArray zeros_;
  std::map<int, sim::Pages> pages_;
  std::map<int, std::vector<uint8_t>> copies_; ///< Of the arrays that the launch holds whole.
};

} // namespace tilescope::advisor
