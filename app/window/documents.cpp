#include "app/window/documents.h"

#include <algorithm>

namespace tilescope::window {

Documents::Documents() {
  connect(&watcher_, &QFileSystemWatcher::fileChanged, this, [this](const QString& path) {
    // An editor may save by removing the file and writing another, so look again after a moment.
    for (const int delayMs : {0, 200})
      QTimer::singleShot(delayMs, this, [this, path] {
        const int place = find(path);
        if (place < 0) return;
        watcher_.addPath(path);
        at(place).reload();
      });
  });
}

int Documents::find(const QString& path) const {
  const auto found = std::ranges::find(all_, path, &Document::path);
  return found == all_.end() ? -1 : found - all_.begin();
}

int Documents::busyCount() const { return count() - std::ranges::count_if(all_, &Document::isIdle); }

int Documents::add(Opening opening) {
  const Document* added = all_.emplace_back(std::make_unique<Document>(std::move(opening), jobs_)).get();
  connect(added, &Document::changed, this, [this, added] {
    watch(*added);
    Q_EMIT changed(std::ranges::find(all_, added, &std::unique_ptr<Document>::get) - all_.begin());
  });
  watch(*added);
  Q_EMIT changed(count() - 1);
  return count() - 1;
}

void Documents::watch(const Document& document) {
  if (!document.isOnDisk() || watched_.contains(document.path())) return;
  watched_.insert(document.path());
  watcher_.addPath(document.path());
}

void Documents::makeCurrent(int place) {
  current_ = place;
  Q_EMIT currentChanged();
  if (place >= 0) at(place).hurry();
}

void Documents::close(int place) {
  Q_EMIT closing(place);
  if (watched_.remove(at(place).path())) watcher_.removePath(at(place).path());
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
