#include "core/frontend/frontend.h"

#include "core/frontend/protocol/envelope.h"
#include "core/frontend/protocol/messages.h"
#include "core/os/process.h"

namespace tilescope::frontend {
namespace {

/// The worker limits its own processor time. This catches one that waits, on a stalled file system for instance.
constexpr double waitSeconds = 120;
constexpr size_t maxTextMegabytes = 16;

Diagnostic pastLimit(const std::string& what) {
  return {"E105", {}, "parsing this file " + what, "Move the kernels that you need into a smaller file."};
}

Diagnostic explainExit(os::Ending ending) {
  if (ending.isSignal) return {"E500", {}, "the parser was killed by signal " + std::to_string(ending.number), ""};
  switch (static_cast<LimitStatus>(ending.number)) {
  case LimitStatus::Memory: return pastLimit("needs more than " + std::to_string(workerMemoryMegabytes) + " MB");
  case LimitStatus::Time:
    return pastLimit("takes more than " + std::to_string(parseSeconds) + " seconds in all, or more than " +
                     std::to_string(kernelSeconds) + " seconds for one kernel");
  case LimitStatus::Stack: return pastLimit("overflows the stack, because its code is nested too deeply");
  }
  return {"E500", {}, "the parser exited with status " + std::to_string(ending.number), ""};
}

} // namespace

/// A running `tilescope-frontend`. It has nothing to save, so it is killed and not waited for.
class Frontend::Child : public os::Process {
public:
  Child() : Process({os::besideProgram("tilescope-frontend"), "--serve"}, Group::Ours, Errors::Dropped) {}
  ~Child() { kill(); }
};

Frontend::Frontend() = default;
Frontend::~Frontend() = default;

ParsedFile Frontend::parse(const ParseRequest& request, const std::stop_token& stop) {
  const auto failure = [&](Diagnostic why) { return ParsedFile{{request.path}, {std::move(why)}, {}}; };
  const Diagnostic cancelled{"E100", {}, "parsing was cancelled", ""};
  if (stop.stop_requested()) return failure(cancelled);
  if (request.text.size() > (maxTextMegabytes << 20))
    return failure(pastLimit("is not possible, because it is larger than " + std::to_string(maxTextMegabytes) + " MB"));

  const os::Deadline deadline(stop, waitSeconds);
  try {
    if (!child_ || !child_->channel().isQuiet()) child_ = std::make_unique<Child>();
    if (sendMessage(child_->channel(), encode(request), deadline))
      if (const auto reply = receiveMessage(child_->channel(), deadline)) return decodeParsedFile(*reply);
  } catch (const std::exception& error) {
    child_.reset();
    return failure({"E500", {}, error.what(), ""});
  }

  const os::Ending ending = child_->kill();
  child_.reset();
  if (stop.stop_requested()) return failure(cancelled);
  return failure(deadline.isLate() ? pastLimit("timed out") : explainExit(ending));
}

} // namespace tilescope::frontend
