#pragma once

#include "core/advisor/costly_lines.h"

#include <QFrame>

#include <functional>

class QLabel;
class QPushButton;

namespace tilescope::views {

/// "1.9× as fast", "at most 1.4×" or "no waste".
QString gainText(const advisor::CostlyLine& line);

/// One costly line with its cause, its fix and the gain.
class LineCard : public QFrame {
public:
  explicit LineCard(QWidget* parent);

  /// `place` is "Line 9", and `code` is what stands there, if that is known.
  void present(const advisor::CostlyLine& line, const QString& place, const QString& code);
  void setLit(bool isLit);
  QPushButton* applyButton() const { return apply_; }

  std::function<void()> chosen;
  std::function<void(bool isPointed)> pointed;

private:
  bool event(QEvent* event) override;

  QLabel* title_;
  QLabel* gain_;
  QLabel* code_;
  QLabel* advice_;
  QPushButton* apply_;
  QColor background_;
};

} // namespace tilescope::views
