#pragma once

#include <QObject>

#include <algorithm>
#include <vector>

namespace tilescope::views {

/// The source lines that every panel lights. The panel that chose them does not scroll; the others do.
class Selection : public QObject {
  Q_OBJECT

public:
  using QObject::QObject;

  const std::vector<int>& lines() const { return lines_; }
  bool contains(int line) const { return std::ranges::find(lines_, line) != lines_.end(); }

  void select(std::vector<int> lines, const QObject* chooser) {
    lines_ = std::move(lines);
    Q_EMIT changed(chooser);
  }

Q_SIGNALS:
  void changed(const QObject* chooser);

private:
  std::vector<int> lines_;
};

} // namespace tilescope::views
