#pragma once

#include "core/emit/launcher.h"
#include "core/emit/woven_kernels.h"

namespace tilescope::emit {

using Instantiations = std::vector<const KernelToEmit*>;

/// The kernels, in order, with the instantiations that can share a launcher gathered at the place of their first.
std::vector<Instantiations> gatherInstantiations(const std::vector<KernelToEmit>& kernels);

/// The first member, with the template's parameters in place of the arguments that vary.
KernelToEmit standInFor(const Instantiations& all, const Members& members, const Variation& variation);

/// What to call a kernel that several members share: the template's name, and what only they have in common.
std::string nameOf(const WovenKernel& kernel, const Instantiations& all, const Variation& variation);

/// The decorator and the docstring of `model`, which is its first part, printed, around the woven code.
Lines printWoven(const WovenKernel& kernel, const std::string& name, const Lines& model);

/// The statement with which a shared launcher settles its template arguments. `known` names the set of instantiations.
std::string choiceOfInstantiation(const Instantiations& all, const Variation& variation, const ParameterNames& names,
                                  const std::string& known);

} // namespace tilescope::emit
