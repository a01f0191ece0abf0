#include "core/convert/selection.h"

#include <algorithm>

namespace tilescope {

std::vector<size_t> kernelsNamed(const std::vector<frontend::SourceKernel>& kernels, std::string_view name) {
  const std::string_view unqualified = name.substr(name.rfind(':') + 1);
  std::vector<size_t> found;
  for (size_t place = 0; place < kernels.size(); ++place) {
    const frontend::SourceKernel& kernel = kernels[place];
    if (namesInstantiation(name) ? std::ranges::count(kernel.requestedAs, name) > 0 : kernel.name == unqualified)
      found.push_back(place);
  }
  return found;
}

} // namespace tilescope
