#pragma once

#include "core/emit/emitter.h"

#include <map>

namespace tilescope::emit {

/// The source's device functions that are worth a Python function: those that a module's kernels call in several
/// places, and whose inlined copies are all still one and the same elementwise expression.
class DeviceFunctions {
public:
  explicit DeviceFunctions(const std::vector<KernelToEmit>& kernels);

  /// With calls in place of their copies. It computes what it did, by the same ops. The `yield` of such a function has
  /// the whole definition as its origin.
  tile::Program withCalls(tile::Program program, const SourceNotes* notes);

private:
  using Place = std::tuple<int, int, int>;

  struct Reused {
    int expression;
    tile::Function function;            ///< From the first copy.
    std::map<int, std::string> callees; ///< By the targets of its calls.
  };

  /// A number that functions share if they compute the same by the same ops.
  int expressionOf(const tile::Function& function, const tile::Program& program);
  static void prepare(Reused& reused, const tile::Program& program, const SourceNotes& notes);

  std::map<std::string, int> expressions_;
  std::map<Place, Reused> reused_;
};

} // namespace tilescope::emit
