#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// `tile<128xf32>`. Unsigned integers, which Tile IR does not tell apart, are `ui32`.
std::string printType(const Type& type);

/// The IR as text, with types in Tile IR's spelling: `tile<128xf32>`, `tile<ptr<f32>>`, `tensor_view<?x?xf16, ...>`.
std::string printProgram(const Program& program, std::string_view name);

} // namespace tilescope::tile
