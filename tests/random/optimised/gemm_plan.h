#pragma once

#include "tests/random/optimised/optimised.h"

namespace tilescope::random {

/// How the tile of A or B lies in global and in shared memory.
struct Operand {
  std::string name;          ///< "A"
  std::string extent;        ///< Of the tile, across k: "BM".
  std::string size;          ///< Of the matrix, across k: "M".
  std::string origin;        ///< "row0"
  bool isAlongK = true;      ///< In global memory.
  bool isTransposed = false; ///< On its way to shared memory.
  int vector = 1;            ///< Elements in one copy.
  int padding = 0;
  int swizzle = 0; ///< The elements that an XOR swizzle keeps together, or 0.
  int rows = 0;    ///< In shared memory, as are the columns.
  int columns = 0;

  bool isStagedAlongK() const { return isAlongK != isTransposed; }
  /// The element at `across` and `k` of the stage `stage`.
  Node staged(const Node& across, const Node& k) const;
};

/// The decisions that several parts of a GEMM depend on.
struct GemmPlan {
  explicit GemmPlan(Choices& choices);

  Choices& choices;
  std::string engine; ///< "scalar", "warp tiles", "wmma" or "mma"
  std::string input;
  std::string accumulator;
  int inputBytes = 4;
  int unitsDown = 1; ///< Threads for the scalar engine, and otherwise warps.
  int unitsAcross = 1;
  int tilesDown = 1; ///< Elements or fragments of each unit.
  int tilesAcross = 1;
  int blockRows = 0;
  int blockColumns = 0;
  int depth = 0;
  int threads = 0;
  int stages = 1;
  std::string guards;    ///< "none", "edges", "clamped" or "all", which includes k.
  std::string lookahead; ///< What keeps a prefetch within k: "guarded", "peeled", "clamped" or "unguarded".
  bool isAsync = false;
  bool advances = false;
  bool splitsK = false;
  std::array<Operand, 2> operands;

  bool usesTensorCores() const { return engine == "wmma" || engine == "mma"; }
};

// gemm_pipeline.cpp

/// The macros that index the shared tiles.
Node layouts(const GemmPlan& plan);
/// The loop over k, with its buffers, prologue and epilogue.
Node pipeline(const GemmPlan& plan, const Node& multiply);

// gemm_engines.cpp

struct Engine {
  Node accumulators = "";
  Node multiply = ""; ///< Adds the tiles of the stage `stage`.
  /// Runs `$0` on each `value` at `r` and `c` of the block's tile. WMMA has no such loop, and fills `Cs` instead.
  std::string eachResult;
};

Engine engineOf(const GemmPlan& plan);

} // namespace tilescope::random
