#pragma once

#include "core/simt/kernel.h"
#include "core/tile/ir/program.h"

#include <optional>
#include <span>

namespace tilescope {

/// The definition of the lifted form: there is no scratch memory and no sync, every reduction and scan is a tile
/// operation, a vector is one access, and no per-thread array is written out as scalars. Says on which line a
/// conversion first falls short of that, if it does. `programs` were made from `lowered`, and that from `source`.
std::optional<std::string> findUnliftedPart(const simt::Kernel& source, const simt::Kernel& lowered,
                                            std::span<const tile::Program> programs);

} // namespace tilescope
