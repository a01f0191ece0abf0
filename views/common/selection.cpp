#include "views/common/selection.h"

#include <algorithm>

namespace tilescope::views {

Selection::Selection(QObject* parent) : QObject(parent) {
  rest_.setSingleShot(true);
  rest_.setInterval(350);
  connect(&rest_, &QTimer::timeout, this, [this] {
    pointed_ = underPointer_;
    Q_EMIT changed(pointer_);
  });
}

bool Selection::contains(int line) const { return std::ranges::find(lines(), line) != lines().end(); }

bool Selection::containsAny(const std::vector<int>& lines) const {
  return std::ranges::any_of(lines, [this](int line) { return contains(line); });
}

void Selection::select(std::vector<int> lines, const QObject* chooser) {
  rest_.stop();
  pointed_.clear();
  chosen_ = std::move(lines);
  Q_EMIT changed(chooser);
}

void Selection::point(std::vector<int> lines, const QObject* chooser) {
  if (lines == underPointer_) return;
  underPointer_ = std::move(lines);
  pointer_ = chooser;
  if (!underPointer_.empty()) return rest_.start();
  rest_.stop();
  if (!std::exchange(pointed_, {}).empty()) Q_EMIT changed(nullptr);
}

} // namespace tilescope::views
