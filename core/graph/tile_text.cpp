#include "core/graph/tile_text.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::graph {

using namespace tile;

std::string typeText(const Type& type) {
  const bool isFitted = std::ranges::any_of(type.shape, &Dim::isFitted);
  std::string shape;
  for (const Dim& dim : type.shape)
    shape += (shape.empty() ? "" : isFitted ? " x " : "x") + (dim.isFitted ? dim.name : std::to_string(dim.extent));
  return fmt::format("{}{}{}{}", shape, shape.empty() ? "" : " ", type.dtype.isUnsigned ? "u" : "",
                     info(type.dtype.scalar).name);
}

std::string verbOf(const Op& op, const Program& program) {
  if (op.code == Opcode::Call) return program.functions[op.target].name;
  const bool combines = op.code == Opcode::Reduce || op.code == Opcode::Scan || op.code == Opcode::Atomic;
  return combines ? fmt::format("{} {}", info(op.code).name, info(op.combiner).name) : std::string(info(op.code).name);
}

Role roleOf(const Argument& array) { return array.kind == Argument::Kind::Scratch ? Role::Shared : Role::Global; }

} // namespace tilescope::graph
