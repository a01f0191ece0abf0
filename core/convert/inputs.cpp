#include "core/convert/inputs.h"

namespace tilescope {

std::vector<std::string> inputsOf(const Conversion& conversion, const ConvertOptions& options) {
  std::vector<std::string> paths = conversion.files;
  paths.push_back(sim::launchPathBeside(conversion.files.front()));
  if (!options.launch) return paths;
  paths.push_back(options.launch->path);
  paths.insert(paths.end(), options.launch->arrayPaths.begin(), options.launch->arrayPaths.end());
  return paths;
}

} // namespace tilescope
