#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::sim {

/// Does what cuda.tile does: a float product becomes an fma with the sum or difference that is its only use.
void fuseProducts(tile::Body& body);

} // namespace tilescope::sim
