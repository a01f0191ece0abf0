#pragma once

#include "core/simt/kernel.h"

namespace tilescope::advisor {

/// Writes values of a kernel as C expressions over the source's variables, for people. Casts are left out.
class Spelling {
public:
  /// The kernel must outlive it.
  explicit Spelling(const simt::Kernel& kernel);

  /// Its name if it has one: "row * K + k".
  std::string of(simt::ValueId value) const { return operand(value, 0, 0); }
  /// How it is computed, even if it has a name.
  std::string definitionOf(simt::ValueId value) const { return expression(value, 0, 0); }
  /// "tile[ty * 33 + tx]"
  std::string elementOf(const simt::Op& access) const { return element(access, 0); }

private:
  std::string operand(simt::ValueId value, int binding, int depth) const;
  std::string expression(simt::ValueId value, int binding, int depth) const;
  std::string element(const simt::Op& access, int depth) const;
  std::string call(std::string_view name, const simt::Op& op, int depth) const;

  const simt::Kernel& kernel_;
  std::vector<const simt::Op*> definitions_; ///< Null for the arguments of loops.
};

} // namespace tilescope::advisor
