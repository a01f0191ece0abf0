#pragma once

#include "views/common/status.h"

#include <QFrame>

class QComboBox;
class QToolButton;

namespace tilescope::views {

/// The row above the panels: the main actions, the conversion's options and, always in view, the check's verdict.
class ControlBar : public QFrame {
  Q_OBJECT

public:
  ControlBar(const QList<QAction*>& actions, QWidget* parent);

  /// `block` is the user's own choice, if there is one. `kernel` may be null.
  void present(const KernelResult* kernel, Freshness freshness, Form form, const std::optional<Dim3>& block);

Q_SIGNALS:
  void formChosen(tilescope::Form form);
  /// Nothing means automatic.
  void blockChosen(const std::optional<tilescope::Dim3>& block);

private:
  QToolButton* formButton(const QString& name, Form form, const QString& hint);
  void readBlock();

  QComboBox* block_;
  QLabel* blockNote_;
  QToolButton* lifted_;
  QToolButton* faithful_;
  QFrame* badge_;
  QLabel* verdictSign_;
  QLabel* verdict_;
};

} // namespace tilescope::views
