#pragma once

#include "core/run/protocol/requests.h"
#include "gpu/runner/driver.h"

namespace tilescope::runner {

class Nvrtc : public Library {
public:
  /// Looks on the loader's path, in the usual toolkits and in those given. Throws a Failure if there is none.
  explicit Nvrtc(const std::vector<std::string>& toolkits);

  struct Compiled {
    std::string log;
    std::string cubin; ///< Empty if it failed.
    std::vector<std::string> symbols;
  };

  std::string version() const;
  /// The folders of the toolkit's headers; none if only the library is installed.
  const std::vector<std::string>& includeFolders() const { return includeFolders_; }
  /// The first file is compiled, and may include the others by their names.
  Compiled compile(const std::vector<run::File>& files, const std::vector<std::string>& addresses,
                   std::vector<std::string> options) const;

private:
  std::vector<std::string> includeFolders_;
};

} // namespace tilescope::runner
