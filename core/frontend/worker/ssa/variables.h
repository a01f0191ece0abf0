#pragma once

#include "core/frontend/worker/ssa/writer.h"

#include <functional>
#include <map>

namespace tilescope::frontend {

/// Builds structured SSA in one pass. Each leaf of a variable is a cell that is read and written freely; branches
/// yield, and loops carry, the cells that change within them.
class Variables {
public:
  using Code = std::function<void()>;
  /// When a branch becomes selects.
  enum class Flatten { Never, IfCheap, Always };

  explicit Variables(Writer& writer) : writer_(writer) {}

  /// A new cell that holds zero. The cells of one object are consecutive.
  int add(const Leaf& leaf, std::string name);
  /// A new i1 cell that holds true, and that its user keeps true at the start of every loop's body.
  int addFlag();
  Datum read(int cell);
  void write(int cell, const Datum& datum);
  ValueId flag(int cell) { return std::get<ValueId>(read(cell)); }
  /// What a flag was at the end of the last iteration of the innermost loop.
  ValueId flagOfLastIteration(int cell);

  void branch(ValueId condition, const Code& ifTrue, const Code& ifFalse, Flatten flatten);
  /// Runs `header`, and while the condition that it gives holds, `body` and `header` again.
  void loop(const std::function<ValueId()>& header, const Code& body);

  /// A cell that a loop reads has an argument before we know whether it changes. These did not.
  const std::unordered_map<ValueId, ValueId>& replacements() const { return replacements_; }

private:
  using Contents = std::map<int, Datum>;

  struct Cell {
    Leaf leaf;
    std::string name;
    bool isFlag = false;
    Datum content;
    size_t loopDepth = 0; ///< Where it was last written. Deeper loops see it through an argument.
  };
  struct Undo {
    int cell;
    Datum content;
    size_t loopDepth;
  };
  struct Carried {
    Datum entry;
    Datum argument;
  };
  struct OpenLoop {
    simt::Region* parent;
    Origin origin;
    std::map<int, Carried> cells;
  };
  class Join;

  Datum seenFrom(size_t loopDepth, int cell);
  ValueId newValue(int cell);
  Datum settle(int cell, Datum datum);
  const Carried& carry(OpenLoop& loop, int cell, const Datum& outside);
  bool leavesBase(int cell, const Datum& datum) const;
  Contents writtenSince(size_t mark, int cellCount) const;
  void undoTo(size_t mark);
  Contents closeLoop(simt::Op& loop, simt::Op& exit, const Contents& atExit, const Contents& next);

  Writer& writer_;
  std::vector<Cell> cells_;
  std::vector<Undo> journal_;
  std::vector<OpenLoop> loops_;
  std::unordered_map<ValueId, ValueId> replacements_;
};

} // namespace tilescope::frontend
