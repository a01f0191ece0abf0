#pragma once

#include "core/frontend/worker/ssa/choices.h"
#include "core/frontend/worker/ssa/variables.h"

namespace tilescope::frontend {

/// Loads and stores through a pointer, whether it leads into a buffer or into an object held in SSA values.
class Memory {
public:
  /// Bytes of an object that are not in its cells: an array in a struct.
  struct Table {
    int64_t offset;
    int64_t bytes;
    Pointer buffer;
  };

  Memory(Writer& writer, Variables& variables, simt::Kernel& kernel)
      : writer_(writer), variables_(variables), kernel_(kernel), choices_(writer, kernel) {}

  /// A new object that holds zeros. The layout must outlive it. If it `chooses`, its pointers may change their buffer.
  Pointer addObject(const Layout& layout, const std::string& name, bool chooses, std::vector<Table> tables = {});
  int objectWith(int cell) const;
  /// The same place, in the table's buffer if it lies in one.
  Pointer throughTable(const Pointer& pointer) const;
  Choices& choices() { return choices_; }
  Data load(const Pointer& pointer, const Layout& layout, bool isVolatile = false);
  void store(const Pointer& pointer, const Layout& layout, const Data& data, bool isVolatile = false);
  /// Completes an atomic op, whose operands so far are its values, and gives its result.
  ValueId atomic(const Pointer& pointer, simt::Op op);
  /// An i1 that holds unless the pointer is null.
  ValueId isPresent(const Pointer& pointer);

private:
  struct Object {
    const Layout* layout;
    int firstCell;
    std::vector<Table> tables;
  };
  /// The two cells that stand for a pointer's own, in an object that chooses.
  struct Choice {
    int set;
    int which;
    int index;
  };
  /// A cell that shares bytes with an access, and how many bytes after the access's first it starts.
  struct Overlap {
    int cell;
    const Leaf* leaf;
    int64_t start;
  };

  simt::Op access(Opcode code, const Pointer& pointer, const Leaf& leaf, bool isVolatile);
  /// Lifting removes the variable, and then the value is all that is left of it.
  void nameAfterSharedScalar(ValueId stored, int buffer);
  bool holdsAddresses(const Pointer& container) const;
  Pointer pointerIn(const Pointer& container, ValueId bits, int64_t unit);
  ValueId bitsFor(const Pointer& container, const Pointer& pointer);
  std::vector<Overlap> overlaps(const Pointer& pointer, const Leaf& leaf) const;
  Datum readCells(const Pointer& pointer, const Leaf& leaf);
  void writeCells(const Pointer& pointer, const Leaf& leaf, const Datum& datum);
  ValueId shifted(ValueId value, int64_t bytes, ScalarType to);

  Writer& writer_;
  Variables& variables_;
  const simt::Kernel& kernel_;
  Choices choices_;
  std::map<int, Choice> choiceCells_;
  std::vector<Object> objects_;
};

} // namespace tilescope::frontend
