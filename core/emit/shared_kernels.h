#pragma once

#include "core/emit/lines.h"
#include "core/emit/variation.h"

#include <functional>

namespace tilescope::emit {

/// One tile kernel that stands for a program of each of several instantiations. Their texts differ only in the names
/// of variables, in hints, in dtypes that an array has, and in numbers that follow from a template argument.
struct SharedKernel {
  Members members;
  std::vector<const tile::Program*> programs;  ///< One for each member.
  tile::Program written;                       ///< What to print.
  std::vector<std::vector<std::string>> holes; ///< Of each line of code of `written`, as they were compared.

  /// For a number that varies, a formula. For a dtype, the array argument that has it.
  struct Filling {
    std::string formula;
    std::optional<size_t> array;
  };
  std::map<std::pair<size_t, size_t>, Filling> fillings; ///< By the line of code, and the hole in that.

  /// The template's parameters that it takes after the program's arguments.
  Texts constants(const Variation& variation) const;
  /// Makes the text of `written` serve all members.
  Lines generalised(const Lines& printed, const Variation& variation) const;
};

/// Those of a `def`, with their annotations.
Texts parametersIn(const std::string& definition);
std::string nameIn(const std::string& parameter);
/// The parameters of a printed kernel, and the names that it assigns.
std::set<std::string> variablesIn(const Lines& kernel);

using TrialPrinter = std::function<Lines(const tile::Program&, const KernelToEmit&)>;

/// Each program of each instantiation is in one of them.
std::vector<SharedKernel> shareKernels(const std::vector<const KernelToEmit*>& instantiations,
                                       const Variation& variation, const TrialPrinter& print);

} // namespace tilescope::emit
