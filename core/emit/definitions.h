#pragma once

#include "core/base/source_notes.h"
#include "core/emit/layout.h"
#include "core/emit/lines.h"
#include "core/emit/names.h"

namespace tilescope::emit {

/// The helper functions of one module, each printed once however many kernels call it.
class HelperPool {
public:
  /// `moduleNames` must outlive the pool.
  explicit HelperPool(Names& moduleNames) : moduleNames_(moduleNames) {}

  /// One for each function of a tidied program. Those that it never calls are not printed.
  std::vector<Helper> add(const tile::Program& program, const SourceNotes* notes = nullptr);
  const std::vector<Lines>& definitions() const { return definitions_; }

private:
  std::string define(const tile::Function& function, const std::vector<Helper>& earlier, const SourceNotes* notes);

  Names& moduleNames_;
  std::map<std::string, std::string> namesByText_;
  std::vector<Lines> definitions_;
};

struct KernelHeading {
  std::string name;
  std::string docstring;
  std::vector<int> sourceLines;
  const SourceNotes* notes = nullptr;
  bool isAlternative = false; ///< The kernel before it has the comment on the source's definition.
};

/// The `@ct.kernel` of a tidied program.
Lines printKernel(const tile::Program& plain, const KernelHeading& heading, const std::vector<Helper>& helpers);

/// Reserves the module-level names that kernels and helper functions use.
void reserveDeviceNames(Names& names);

} // namespace tilescope::emit
