#pragma once

#include <QObject>
#include <QTimer>

#include <vector>

namespace tilescope::views {

/// The source lines that every panel highlights. The panel that chose them does not scroll; the others do.
class Selection : public QObject {
  Q_OBJECT

public:
  explicit Selection(QObject* parent = nullptr);

  /// Those under the pointer, or else those that were chosen.
  const std::vector<int>& lines() const { return isPointed() ? pointed_ : chosen_; }
  bool isPointed() const { return !pointed_.empty(); }
  bool contains(int line) const;
  bool containsAny(const std::vector<int>& lines) const;

  void select(std::vector<int> lines, const QObject* chooser);
  /// Highlights the lines under the pointer, until it points at none.
  void point(std::vector<int> lines, const QObject* chooser);

Q_SIGNALS:
  /// `chooser` is null when the pointer has left, and nothing should scroll.
  void changed(const QObject* chooser);

private:
  std::vector<int> chosen_;
  std::vector<int> pointed_;
  std::vector<int> underPointer_;
  const QObject* pointer_ = nullptr;
  QTimer rest_;
};

} // namespace tilescope::views
