#pragma once

#include "core/tile/lower/context.h"
#include "core/tile/lower/elements.h"

// One gather or scatter for all the members of a pack.

namespace tilescope::tile {

void loadPack(Context& context, const Pack& pack, const Address& address);
void storePack(Context& context, const Pack& pack, Lanes mask);

} // namespace tilescope::tile
