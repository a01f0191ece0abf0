#include "core/convert/selection.h"

namespace tilescope {
namespace {

std::string withoutSpaces(std::string_view text) {
  std::string packed(text);
  std::erase(packed, ' ');
  return packed;
}

} // namespace

std::vector<size_t> kernelsNamed(const std::vector<frontend::SourceKernel>& kernels, std::string_view name) {
  const std::string packed = withoutSpaces(name);
  const size_t bracket = std::min(packed.find('<'), packed.size());
  std::string plain = packed.substr(0, bracket);
  plain.erase(0, plain.rfind(':') + 1);

  std::vector<size_t> found;
  for (size_t place = 0; place < kernels.size(); ++place) {
    const frontend::SourceKernel& kernel = kernels[place];
    if (kernel.name != plain) continue;
    if (bracket == packed.size() || packed.substr(bracket) == "<" + withoutSpaces(kernel.instantiation) + ">")
      found.push_back(place);
  }
  return found;
}

} // namespace tilescope
