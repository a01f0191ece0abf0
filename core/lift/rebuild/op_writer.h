#pragma once

#include "core/lift/rebuild/load_masks.h"
#include "core/lift/terms/integers.h"
#include "core/simt/builder.h"

namespace tilescope::lift::symbolic {

/// Writes terms as ops of a kernel. Each goes into the outermost region that has all it needs.
class OpWriter {
public:
  /// A region that is being written.
  struct Scope {
    Scope* outer = nullptr;
    int depth = -1; ///< Of its loop.
    simt::Region region;
    std::unordered_map<Term, simt::ValueId> values;
    Term iteration = none;
    int64_t step = 1; ///< The loop's counter is the iteration times this.
  };

  /// Gives the extent of an axis.
  using Extents = std::function<LaunchExpr(Term)>;

  OpWriter(Terms& terms, const Formula& formula, const LoadMasks& loads, simt::Kernel& kernel, ScalarType indexType,
           Extents extents)
      : terms_(terms), formula_(formula), loads_(loads), kernel_(kernel), indexType_(indexType),
        extents_(std::move(extents)) {}

  simt::ValueId write(Term term, Scope& scope);
  /// All that they read is read before the first of them happens.
  void write(const std::vector<Effect>& effects, Scope& scope);

private:
  simt::Builder builderFor(Term term, Scope& scope);
  simt::ValueId build(Term term, Scope& scope);
  simt::ValueId buildOp(Term term, Scope& scope);
  simt::ValueId buildPolynomial(Term term, Scope& scope);
  simt::ValueId buildBits(Term term, Scope& scope);
  simt::ValueId buildReduction(Term term, Scope& scope);
  simt::ValueId indexOf(int buffer, Term address, ScalarType type, Scope& scope);
  /// After the variable that the source's access has as its index, if that counts the same elements.
  void nameIndex(simt::ValueId index, const simt::Op* access, int buffer, ScalarType type);
  int axisOf(Term variable, Term extent = none);
  /// `body` fills in the loop's region, and gives the next values of what it carries.
  simt::Op loopOf(Term iteration, Term count, const std::vector<simt::ValueId>& initial, Scope& scope,
                  const std::function<std::vector<simt::ValueId>(Scope&)>& body);
  simt::Op loopOf(int number, Scope& scope);

  Terms& terms_;
  const Formula& formula_;
  const LoadMasks& loads_;
  simt::Kernel& kernel_;
  ScalarType indexType_;
  Extents extents_;
  std::map<Term, int> axes_;
};

} // namespace tilescope::lift::symbolic
