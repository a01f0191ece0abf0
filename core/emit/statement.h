#pragma once

#include "core/base/comments.h"
#include "core/emit/expression.h"

#include <set>

namespace tilescope::emit {

/// What the comment beside a statement tells.
struct Provenance {
  std::set<int> lines;
  std::vector<std::string> values; ///< Of the floats that are written as bits.
  std::set<int> collectiveLines;   ///< Those that a reduction or a scan has taken the place of.
  /// It accesses memory, or computes a float or a variable of the source. Others make indices and masks for those.
  bool isStep = false;

  void add(const Provenance& other) {
    lines.insert(other.lines.begin(), other.lines.end());
    values.insert(values.end(), other.values.begin(), other.values.end());
    collectiveLines.insert(other.collectiveLines.begin(), other.collectiveLines.end());
    isStep = isStep || other.isStep;
  }
};

/// `head`, then `expression`; a compound statement if it has a body.
struct Statement {
  std::string head;
  Expression expression;
  Provenance provenance;
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
  std::string commentAbove;
  std::vector<const Comments::Remark*> remarks; ///< The source's comments on what it stands for.

  bool isIf() const { return head == "if "; }
  bool hasElif() const { return otherwise.size() == 1 && otherwise[0].isIf(); }
};

using Statements = std::vector<Statement>;

} // namespace tilescope::emit
