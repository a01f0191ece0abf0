#pragma once

#include "core/emit/shared_kernels.h"

namespace tilescope::emit {

/// One tile kernel for shared kernels that differ in a few statements. It has those under tests of a template's
/// constants, as the source has under `if constexpr`, and cuTile drops the other branches when it compiles.
struct WovenKernel {
  struct Part {
    const SharedKernel* kernel;
    /// What its launcher passes for each parameter. Where that is empty, it passes the program's next argument.
    Texts passed;
  };

  Members members;
  std::vector<Part> parts;
  Texts parameters;
  Lines body;
};

/// `texts` has each kernel's generalised text. Each kernel is a part of one result.
std::vector<WovenKernel> weaveKernels(const std::vector<SharedKernel>& kernels, const std::vector<Lines>& texts,
                                      const Variation& variation);

} // namespace tilescope::emit
