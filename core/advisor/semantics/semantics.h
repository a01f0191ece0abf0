#pragma once

#include "core/advisor/profile/profile.h"

namespace tilescope::advisor {

struct Reduction {
  std::string name;      ///< Of the variable or array; "(unnamed)" if it has none.
  std::string operation; ///< "+", "*", "min", "max", "&", "|" or "^"
  std::string across;    ///< "loop", "warp", "block" or "grid"
  SourceRange range;
};

struct Induction {
  enum class Motion { Steps, Halves, Doubles, Scales };

  std::string name;
  Motion motion = Motion::Steps;
  std::string start; ///< As an expression: "blockDim.x / 2".
  std::string step;  ///< "+ 1", "/ 2" or "* 2"
  SourceRange range;
};

enum class AccessClass { Uniform, Linear, TwoDimensional, Strided, Indirect };

struct ClassedAccess {
  SourceRange range;
  std::string array;
  simt::MemorySpace space = simt::MemorySpace::Global;
  AccessKind kind = AccessKind::Load;
  AccessClass shape = AccessClass::Linear;
  std::string index; ///< "row * K + k"
};

struct Dependence {
  enum class Kind { ReadAfterWrite, WriteAfterRead, WriteAfterWrite };

  Kind kind = Kind::ReadAfterWrite;
  std::string array;
  SourceRange first;
  SourceRange second;
  bool isLoopCarried = false;  ///< The second access is in a later iteration of a loop around both.
  bool crossesThreads = false; ///< The two may be in different threads.
};

/// What the kernel's text says, whatever the launch.
struct Semantics {
  std::string parallelism;     ///< "independent", "reduction", "cooperative" or "serial"
  std::string parallelismText; ///< A sentence that says why.
  std::vector<Reduction> reductions;
  std::vector<Induction> inductions;
  std::vector<ClassedAccess> accesses;
  std::vector<Dependence> dependences;
};

struct Reading;
Semantics semanticsOf(const Reading& reading);

/// "steps", "halving", "doubling" or "scaling".
std::string_view motionName(Induction::Motion motion);
/// "uniform", "linear", "2d", "strided" or "indirect".
std::string_view className(AccessClass shape);
/// "RAW", "WAR" or "WAW".
std::string_view dependenceName(Dependence::Kind kind);

} // namespace tilescope::advisor
