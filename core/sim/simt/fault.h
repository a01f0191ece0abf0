#pragma once

#include "core/base/diagnostic.h"
#include "core/sim/simt/thread_order.h"
#include "core/simt/kernel.h"

namespace tilescope::sim {

/// Something that went wrong in a run, with enough of its place to judge what caused it.
struct Fault {
  enum class Kind {
    Race,
    Deadlock,
    MissedBarrier, ///< The second thread went past the barrier at which the first waits.
    EarlyExit,     ///< The second thread left the kernel before that barrier.
    OutOfBounds,
    Misaligned,
    Undefined ///< The first site made the value, and the second used it.
  };

  struct Site {
    const simt::Op* op = nullptr; ///< In the kernel that ran.
    ThreadId thread = 0;
  };

  Kind kind = Kind::Race;
  Diagnostic diagnostic;
  Site first;
  Site second;         ///< The same as the first where there is only one.
  int64_t element = 0; ///< Of a race or an access, in elements of the accessed type.
};

} // namespace tilescope::sim
