#include "views/common/status.h"

#include "core/convert/conversion.h"
#include "core/triage/instantiation.h"

namespace tilescope::views {

bool isSettled(const KernelResult& kernel) { return kernel.inspection || (!kernel.isPending && !kernel.isConverted()); }

Status statusOf(const KernelResult* kernel, Freshness freshness) {
  if (freshness == Freshness::Converting)
    return {Tone::Neutral, "…", "Converting…", "This result is out of date, and the kernel is being converted again."};
  if (freshness == Freshness::Stopped)
    return {Tone::Caution, "stale", "Cancelled", "Cancelled: press F5 to convert again."};
  if (freshness == Freshness::Broken)
    return {Tone::Caution, "stale", "Out of date", "The source has errors, so this is the last successful result."};
  if (!kernel) return {Tone::Neutral, "", "No kernel", ""};
  if (kernel->isPending) return {Tone::Neutral, "…", "Converting…", "Choose this kernel to have it converted next."};
  if (freshness == Freshness::Checking && !isSettled(*kernel))
    return {Tone::Neutral, "…", "Checking…", "Simulating the source and the conversion."};
  const Diagnostic* error = firstError(kernel->diagnostics);
  Status status = statusOf(triage::standingOf(*kernel), error ? toQt(error->code) : "no");
  if (error)
    status.detail = toQt(kernel->isConverted() ? error->code + ": " + error->message : error->message);
  else if (kernel->isConverted())
    status.detail =
        (status.tone == Tone::Good ? "Matches in simulation: " : "Not checked: ") + toQt(kernel->verdictDetail);
  return status;
}

Status statusOf(triage::Standing standing, const QString& code) {
  switch (standing) {
  case triage::Standing::Ready: return {Tone::Good, "ok", "Matches the source"};
  case triage::Standing::Unchecked: return {Tone::Caution, "?", "Not checked"};
  case triage::Standing::Faulty: return {Tone::Bad, code, "Error in the source"};
  case triage::Standing::Refused: return {Tone::Bad, code, "Refused"};
  case triage::Standing::Pending: break;
  }
  return {Tone::Neutral, "…", "Converting…"};
}

Tone toneOf(Severity severity) {
  if (severity == Severity::Info) return Tone::Neutral;
  return severity == Severity::Error ? Tone::Bad : Tone::Caution;
}

} // namespace tilescope::views
