#pragma once

#include "core/base/diagnostic.h"
#include "views/common/theme.h"

namespace tilescope {
struct KernelResult;
namespace triage {
enum class Standing;
}
} // namespace tilescope

namespace tilescope::views {

/// How a result stands to the text and options that the user sees.
enum class Freshness {
  Converting, ///< They have changed, and the result is of the older ones.
  Stopped,    ///< The same, but the user has cancelled the conversion.
  Broken,     ///< The text does not parse, and the result is the last good one.
  Checking,   ///< The result is theirs, but its check has not finished.
  Fresh
};

/// Whether a kernel of a preview already has its verdict, or is refused.
bool isSettled(const KernelResult& kernel);

inline bool isStale(Freshness freshness) { return freshness <= Freshness::Broken; }

/// A kernel's state in words. A stale result never has a verdict.
struct Status {
  Tone tone = Tone::Neutral;
  QString word;     ///< "matches"
  QString headline; ///< "Matches the source"
  QString detail;
};

/// `kernel` is null where the text has none.
Status statusOf(const KernelResult* kernel, Freshness freshness);
/// Without the detail. `code` is that of the kernel's first error.
Status statusOf(triage::Standing standing, const QString& code);
Tone toneOf(Severity severity);

} // namespace tilescope::views
