#pragma once

#include "core/lift/evaluate/trace.h"

#include <functional>

namespace tilescope::lift::symbolic {

/// What one block computes, as terms over axes: `C[i * N + j] = sum(k < K) A[i * K + k] * B[k * N + j]`. An effect
/// happens once at each point of the axes that it mentions.
struct Formula {
  /// A tile that a loop carries. Carried and Result terms name it by its number, with `position` as their operand.
  struct Tile {
    Term position = none;
    Term initial = none;
    Term next = none;
    std::string name;
  };

  struct Loop {
    const simt::Op* op = nullptr;
    Term iteration = none;
    Term count = none;
    std::vector<Tile> tiles;
    std::vector<Effect> effects;
    bool writesApart = false; ///< Its effects are stores, and unless there is a race, all are to different elements.
  };

  std::vector<Effect> effects;
  std::vector<Loop> loops;

  void forEachTerm(const std::function<void(Term&)>& visit) {
    const auto visitEffects = [&](std::vector<Effect>& some) {
      for (Effect& effect : some)
        for (Term* term : {&effect.address, &effect.mask, &effect.value}) visit(*term);
    };
    visitEffects(effects);
    for (Loop& loop : loops) {
      visit(loop.count);
      visitEffects(loop.effects);
      for (Tile& tile : loop.tiles)
        for (Term* term : {&tile.position, &tile.initial, &tile.next}) visit(*term);
    }
  }
};

} // namespace tilescope::lift::symbolic
