#pragma once

#include "core/simt/kernel.h"
#include "core/tile/ir/builder.h"

namespace tilescope::tile {

/// Adds a program's arguments as the lowering asks for them, each once.
class Arguments {
public:
  Arguments(const simt::Kernel& kernel, Program& program, Builder& builder)
      : kernel_(kernel), program_(program), builder_(builder) {}

  /// A scalar parameter in its own dtype.
  ValueId scalar(int parameter);
  ValueId isPresent(int parameter);
  /// An int32 or int64 that the launcher computes.
  ValueId size(const LaunchExpr& expr, const std::string& name, DType dtype = int32Type);
  ValueId constant(const LaunchExpr& value, const std::string& name);

  // These give the argument's index.
  int array(const simt::Buffer& buffer, const std::optional<View>& view, bool ordered);
  int scratch(const std::string& name, DType dtype, const LaunchExpr& count);

private:
  ValueId scalarArgument(Argument argument);

  const simt::Kernel& kernel_;
  Program& program_;
  Builder& builder_;
};

/// Drops the arguments that no op needs, and orders the rest: the source's parameters, then the launcher's own.
void tidyArguments(Program& program);

} // namespace tilescope::tile
