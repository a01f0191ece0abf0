#pragma once

#include "core/lift/terms/terms.h"

namespace tilescope::lift::symbolic {

/// The address of an access to shared or local memory is not a constant.
struct UnknownElement : Obstacle {
  content::Set dependsOn = 0;
};

/// Gives a numbered cell to all that a block keeps between ops, other than SSA values: each piece of shared memory, and
/// for each thread each piece of its local arrays and each value that a loop carries.
class Cells {
public:
  using Contents = std::vector<Term>;

  Cells(Terms& terms, int threads);

  Contents contents;

  /// `index` is a constant, and counts elements of `type`.
  Term read(int buffer, int64_t index, ScalarType type, int thread);
  /// Only where `mask` holds.
  void write(int buffer, int64_t index, ScalarType type, int thread, Term mask, Term value);
  /// Empty unless the element is one whole cell in each thread.
  std::span<Term> ofAllThreads(int buffer, int64_t index, ScalarType type);
  size_t cellOf(simt::ValueId argument, int thread) const { return arguments_.at(argument) + thread; }
  Term& carried(simt::ValueId argument, int thread) { return contents[cellOf(argument, thread)]; }

  /// The thread that a cell belongs to, or -1 for shared memory.
  int ownerOf(size_t cell) const { return cell < privateCells_ ? static_cast<int>(cell % threads_) : -1; }
  size_t privateCells() const { return privateCells_; }
  ScalarType typeOf(size_t cell) const { return areaOf(cell).type; }
  const std::string& nameOf(size_t cell) const { return areaOf(cell).name; }

private:
  struct Area {
    size_t first = 0;
    int64_t length = 0; ///< For each thread, if it is private.
    ScalarType type = ScalarType::I32;
    std::string name;
  };

  const Area& areaOf(size_t cell) const { return std::prev(areas_.upper_bound(cell))->second; }
  const Area& addArea(int64_t length, int copies, ScalarType type, const std::string& name);
  size_t cellAt(const Area& area, int64_t piece, int thread) const;
  Term readPieces(const Area& area, int64_t first, int count, int thread);

  Terms& terms_;
  int threads_;
  size_t privateCells_ = 0;
  std::map<size_t, Area> areas_;
  std::vector<const Area*> buffers_;
  std::unordered_map<simt::ValueId, size_t> arguments_;
};

/// What a place holds after `value` is stored over `old` under a mask.
Term overwritten(Terms& terms, Term mask, Term value, Term old);

/// The narrowest access to each buffer, in bytes; 0 if it has none.
std::vector<int> narrowestAccesses(const simt::Kernel& kernel);

} // namespace tilescope::lift::symbolic
