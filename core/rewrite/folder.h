#pragma once

#include "core/analysis/facts.h"

namespace tilescope::rewrite {

/// Writes expressions through `make`.
class Arithmetic {
public:
  virtual ~Arithmetic() = default;
  virtual ScalarType typeOf(simt::ValueId value) const = 0;
  virtual simt::ValueId make(simt::Op op, ScalarType result) = 0;

  simt::ValueId constant(ScalarType type, uint64_t bits);
  simt::ValueId apply(simt::Opcode code, std::vector<simt::ValueId> operands);
  simt::ValueId cast(simt::Opcode code, simt::ValueId value, ScalarType to);
  simt::ValueId build(const analysis::Polynomial& polynomial);
};

/// What the simplifier's rules build with. Whatever they make is simplified in turn.
class Folder : public Arithmetic {
public:
  virtual const analysis::Facts& facts() const = 0;
};

/// Each gives a simpler value for a pure op's result, if it knows one.
std::optional<simt::ValueId> foldLogic(Folder& folder, const simt::Op& op);
std::optional<simt::ValueId> foldIndex(Folder& folder, const simt::Op& op);

} // namespace tilescope::rewrite
