#include "app/window/documents.h"

#include <QElapsedTimer>

#include <algorithm>

namespace tilescope::window {
namespace {

constexpr int lookIntervalMs = 250;
constexpr int lookBudgetMs = 3;

} // namespace

Documents::Documents() {
  connect(&looks_, &QTimer::timeout, this, &Documents::followDisk);
  looks_.start(lookIntervalMs);
}

int Documents::find(const QString& path) const {
  const auto found = std::ranges::find(all_, path, &Document::path);
  return found == all_.end() ? -1 : found - all_.begin();
}

int Documents::busyCount() const { return count() - std::ranges::count_if(all_, &Document::isIdle); }

int Documents::add(Opening opening) {
  const Document* added = all_.emplace_back(std::make_unique<Document>(std::move(opening), jobs_)).get();
  connect(added, &Document::changed, this, [this, added] {
    Q_EMIT changed(std::ranges::find(all_, added, &std::unique_ptr<Document>::get) - all_.begin());
  });
  Q_EMIT changed(count() - 1);
  return count() - 1;
}

/// The current document is looked at each time, and the others take turns.
void Documents::followDisk() {
  if (current()) current()->followDisk();
  QElapsedTimer clock;
  clock.start();
  for (int left = count(); left > 0 && clock.elapsed() < lookBudgetMs; --left) {
    nextToLookAt_ = (nextToLookAt_ + 1) % count();
    if (nextToLookAt_ != current_) at(nextToLookAt_).followDisk();
  }
}

void Documents::makeCurrent(int place) {
  current_ = place;
  Q_EMIT currentChanged();
  if (place >= 0) at(place).hurry();
}

void Documents::close(int place) {
  Q_EMIT closing(place);
  all_.erase(all_.begin() + place);
  if (place < current_)
    --current_;
  else if (place == current_)
    makeCurrent(std::min(place, count() - 1));
}

void Documents::putOffAll() {
  for (const auto& document : all_) document->putOff();
}

} // namespace tilescope::window
