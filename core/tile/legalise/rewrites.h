#pragma once

#include "core/tile/ir/program.h"

// The workarounds that rewrite tile IR. Each keeps the program's meaning. legalise.cpp has their order and reasons.

namespace tilescope::tile {

/// A float constant that Python cannot write becomes a bitcast of an integer.
void makeFloatsFromBits(Program& program);
/// A float that is converted to 8 bits goes through int32, and is clamped there.
void clampToBytes(Program& program);
/// Gives the helpers `rintf` and `roundf` bodies that round by adding 2^23.
void roundByAddition(Program& program);
/// A `for` that accesses an ordered array becomes a `while`.
void useWhileLoops(Program& program);
/// Puts a sync between any two accesses to an ordered array of which one writes, on every path and around loops.
void insertSyncs(Program& program);
/// cuda.tile hoists a loop or a branch out of the enclosing loop if only its bounds, or a region nested deeper still,
/// use what that loop varies. Such an op gets an operand that varies too.
void pinRegions(Program& program);

} // namespace tilescope::tile
