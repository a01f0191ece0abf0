#pragma once

#include "core/frontend/frontend.h"

namespace tilescope {

inline bool namesInstantiation(std::string_view name) { return name.find('<') != std::string_view::npos; }

/// The places of the kernels that "NAME" or "NAME<64,float>" stands for. A plain name takes every instantiation.
std::vector<size_t> kernelsNamed(const std::vector<frontend::SourceKernel>& kernels, std::string_view name);

} // namespace tilescope
