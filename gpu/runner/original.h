#pragma once

#include "core/run/protocol/requests.h"
#include "gpu/runner/driver.h"

#include <memory>

namespace tilescope::runner {

/// The source's kernel, loaded and bound to the arrays in an arena. Everything here throws Failure.
class Original {
public:
  /// The driver and the launch must outlive it.
  Original(const Driver& driver, const run::Request& request, DevicePointer arena, const std::vector<int64_t>& offsets);

  // The kernel's file-scope variables lie in its module, and the arena has a copy of each.
  void readVariables() const;
  void writeVariablesBack() const;
  void launch();

private:
  struct Variable {
    DevicePointer inModule;
    DevicePointer inArena;
    size_t bytes;
  };

  void bindVariable(const run::Argument& argument, DevicePointer inArena, std::string_view cubin);
  void bindParameter(const run::Argument& argument, DevicePointer inArena, bool startsOne);

  const Driver& driver_;
  const run::Launch& launch_;
  std::shared_ptr<void> module_;
  void* function_ = nullptr;
  std::vector<Variable> variables_;
  std::vector<std::vector<uint8_t>> parameters_;
};

} // namespace tilescope::runner
