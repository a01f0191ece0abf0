#pragma once

#include "core/run/client/target.h"
#include "views/common/mailbox.h"

#include <thread>

namespace tilescope::views {

/// Runs one job off the GUI thread. A cancelled job still delivers what it had measured.
class RunWorker : public QObject {
  Q_OBJECT

public:
  /// It runs on another thread, so it must own what it reads.
  using Work = std::function<run::Results(const run::Listener&, const std::stop_token&)>;

  using QObject::QObject;

  void start(Work work, std::function<void(run::Results)> done);
  void cancel() { thread_.request_stop(); }
  bool isBusy() const { return thread_.joinable(); }

Q_SIGNALS:
  void progressed(const QString& text);

private:
  Mailbox mailbox_;
  std::jthread thread_;
};

} // namespace tilescope::views
