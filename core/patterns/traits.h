#pragma once

#include "core/patterns/products.h"
#include "core/patterns/proofs.h"
#include "core/patterns/rotations.h"
#include "core/patterns/windows.h"

namespace tilescope::patterns {

/// A store or an atomic on global memory.
struct Output {
  const Access* access = nullptr;
  History history;                     ///< Of what it writes.
  std::vector<const Access*> operands; ///< The loads that it is computed from, without looking into memory.

  const simt::Op* op() const { return access->op; }
  bool isStore() const { return op()->code == simt::Opcode::Store; }
  /// An array was reduced, and its own elements are in the result too: `x[i] / sum`.
  bool appliesReductionBack() const { return (history.direct & history.reduced) != 0; }
};

/// An accumulation whose load sweeps a patch.
struct Sweep {
  const Accumulation* sum = nullptr;
  Window window;
};

/// What the matchers reason from. Nothing in it comes from a name.
struct Traits {
  Traits(const simt::Kernel& kernel, const Proofs& proved);
  Traits(const Traits&) = delete;
  Traits& operator=(const Traits&) = delete;

  Proofs proofs;
  Flow flow;
  Indexing indexing;
  std::vector<Accumulation> accumulations;
  std::vector<Exchange> exchanges;
  std::map<ValueId, Combining> reduced;
  Lineage lineage;
  std::vector<Product> products;
  std::vector<Rotation> rotations;
  std::vector<const simt::Op*> butterflies;
  std::vector<Output> outputs;
  std::vector<Sweep> sweeps;
  Neighbourhood neighbourhood; ///< The largest that goes into any store.

  // Each of these gives the first op that passes the test, or null.
  const simt::Op* firstOp(const std::function<bool(const simt::Op&)>& test) const;
  const simt::Op* firstOp(simt::Opcode code) const;
  const simt::Op* firstAccess(const std::function<bool(const Access&)>& test) const;
  const simt::Op* firstOutput(const std::function<bool(const Output&)>& test) const;
  /// The op that first gives data the mark.
  const simt::Op* firstMarked(Mark mark) const;
  const Exchange* firstExchange(const std::function<bool(const Exchange&)>& test) const;

  const Polynomial& indexOf(const Access& access) const { return indexing.of(access); }
  bool isIndirect(const Access& access) const { return indexing.usesData(indexing.atStart(indexOf(access))); }
  bool has(ValueId value, Mark mark) const { return lineage.of(value).has(mark); }
  /// The loads that the values are computed from, without looking into memory.
  std::vector<const Access*> loadsUnder(const std::vector<ValueId>& values) const;
  /// The loads of which the value is a plain copy, but for casts.
  std::vector<const Access*> copiedLoads(ValueId value) const { return flow.loadsAmong(flow.copies(value)); }
  /// The atoms of the access's index that are read from memory, with how far each moves it.
  std::map<ValueId, Polynomial> dataStrides(const Access& access) const;
  /// Whether a value from memory picks a row, within which something else picks the element.
  bool picksRow(const Access& access) const;
  /// Whether a loop around the access starts or ends where memory says.
  bool isInRaggedLoop(const Access& access) const;
};

} // namespace tilescope::patterns
