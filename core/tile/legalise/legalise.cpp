#include "core/tile/legalise/legalise.h"

#include "core/tile/legalise/rewrites.h"

#include <variant>

namespace tilescope::tile {
namespace {

/// The oldest and the newest release in which a problem was seen. No later release is known to be free of it.
struct Versions {
  std::string_view first;
  std::string_view last;
};

constexpr Versions notAffected{};
constexpr Versions cudaTile19{"1.9.0", "1.9.0"};
constexpr Versions tileiras135{"13.5.37", "13.5.79"};

using Rewrite = void (*)(Program&);

/// A workaround that needs what only the SIMT kernel or its schedule shows. This names the function that follows it.
struct FollowedBy {
  std::string_view function;
};

struct Workaround {
  std::string_view problem;
  Versions cudaTile;
  Versions tileiras;
  std::variant<Rewrite, FollowedBy> remedy;
};

// The rewrites run in this order. Syncs are placed once the loops have their final form, and pinning comes last,
// because it must see every op of a loop.
constexpr Workaround workarounds[] = {
    {"Every Python float is rounded to float32, and Python can write only one NaN.", cudaTile19, notAffected,
     makeFloatsFromBits},
    {"A float that is converted to 8 bits saturates only at 16 bits.", notAffected, tileiras135, clampToBytes},
    {"ct.floor is eight times slower than an addition, and rintf and roundf are built on it.", notAffected, tileiras135,
     roundByAddition},
    {"The barrier between a store and a load is left out in the last iteration of a `for` (ordering rule 3).",
     notAffected, tileiras135, useWhileLoops},
    {"The barrier between a store and a load is left out inside an `if` (ordering rule 1).", notAffected, tileiras135,
     insertSyncs},
    {"A loop or a branch is hoisted out of a loop that it depends on, and then fails to compile.", cudaTile19,
     notAffected, pinRegions},

    // Wrong results.
    {"A load that is broadcast moves past a later store (ordering rule 2).", notAffected, tileiras135,
     FollowedBy{"accessOperand in lower/elements.cpp"}},
    {"A tile with fewer elements than the block has threads is loaded again after a store has overwritten it.",
     notAffected, tileiras135, FollowedBy{"loadsToHold in ir/small_tiles.cpp"}},
    {"Accesses keep their order only within one argument, so a written array must be exactly one.", cudaTile19,
     notAffected, FollowedBy{"findAffineAccesses in lower/affine_access.cpp"}},
    {"A divisor is taken to be nonzero in every lane, masked or not, and tests that say otherwise are dropped.",
     notAffected, tileiras135, FollowedBy{"Arithmetic::nonZeroDivisor in lower/arithmetic.cpp"}},
    {"ct.max and ct.min of nothing but NaN can give an infinity.", cudaTile19, notAffected,
     FollowedBy{"keepsNan in lower/collectives.cpp"}},
    {"A float product is fused into the sum that is its only use, even where the source forbids it.", cudaTile19,
     notAffected, FollowedBy{"Arithmetic::unfused in lower/arithmetic.cpp"}},
    {"Arithmetic on constants is folded by Python's rules, not by the GPU's.", cudaTile19, notAffected,
     FollowedBy{"OpPrinter::opaque in emit/op_printer.cpp"}},

    {"A tile that lies wholly outside its array is undefined.", cudaTile19, tileiras135,
     FollowedBy{"placeOf in lower/tile_accesses.cpp"}},

    // Slow code, or slow compiling.
    {"`//` by a power of two does not become a shift.", notAffected, tileiras135,
     FollowedBy{"quotientByPositive in lower/arithmetic.cpp"}},
    {"A sort whose steps are reshaped to one dimension and back is 2.5 times slower.", notAffected, tileiras135,
     FollowedBy{"StepInShape in lower/step_in_shape.cpp"}},
    {"ct.extract at a run-time position in a long tile takes minutes to compile.", notAffected, tileiras135,
     FollowedBy{"pick in lower/reports.cpp"}},
    {"Without an occupancy hint, a kernel with a loop can be 3 to 10 times slower.", notAffected, tileiras135,
     FollowedBy{"registersOf in schedule/schedule_cost.cpp"}},
    {"A gather whose contiguous dimension is not evident is several times slower unless that dimension comes first.",
     notAffected, tileiras135, FollowedBy{"mustComeFirst in schedule/layouts.cpp"}},
    {"Gathers are faster than loads of tiles in a branch, beside other gathers, or from a window that feeds no MMA.",
     notAffected, tileiras135, FollowedBy{"findAffineAccesses in lower/affine_access.cpp"}},
    {"TMA is several times slower on small streaming tiles.", notAffected, tileiras135,
     FollowedBy{"forMatrixMultiply in schedule/layouts.cpp"}},
};

} // namespace

void legalise(Program& program) {
  for (const Workaround& workaround : workarounds)
    if (const Rewrite* rewrite = std::get_if<Rewrite>(&workaround.remedy)) (*rewrite)(program);
}

} // namespace tilescope::tile
