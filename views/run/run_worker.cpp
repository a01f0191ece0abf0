#include "views/run/run_worker.h"

#include "views/common/theme.h"

namespace tilescope::views {

void RunWorker::start(Work work, std::function<void(run::Results)> done) {
  if (isBusy()) return;
  thread_ = std::jthread([this, work = std::move(work), done = std::move(done)](const std::stop_token& stop) {
    const auto listen = [this](const run::Event& event, const run::Results&) {
      if (event.progress.empty()) return;
      QMetaObject::invokeMethod(
          this, [this, text = toQt(event.progress)] { Q_EMIT progressed(text); }, Qt::QueuedConnection);
    };
    run::Results results;
    try {
      results = work(listen, stop);
    } catch (const std::exception& error) {
      results.error = error.what();
    }
    const auto deliver = [this, done, results] {
      thread_.join();
      done(results);
    };
    QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
  });
}

} // namespace tilescope::views
