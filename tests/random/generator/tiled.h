#pragma once

#include "tests/random/generator/expressions.h"

namespace tilescope::random {

/// Writes the bodies of kernels that are meant for lifting: rows, staged tiles and products, and things nearly those.
/// They read `a` and `b`, and write `out` and `g`.
class Tiled {
public:
  Tiled(Dice& dice, Type input, Type other) : dice_(dice), input_(input), other_(other) {}

  /// For a block of `threads` along x, a power of two from 32 up.
  Node rows(int threads);
  /// For a block of `across` by `down` threads.
  Node staged(int across, int down);
  Node product(int across, int down);

private:
  enum class Owner { Block, Warp, Thread };

  Node alongRow(Node body);
  Node reduction(const std::string& name);
  Node share(const std::string& name, const char* combiner);
  Node rowValue();
  Node fillTile(int across, int down, int halo);

  Dice& dice_;
  Type input_;
  Type other_;
  Owner owner_ = Owner::Block;
  Names names_;
};

} // namespace tilescope::random
