#pragma once

#include "core/convert/translate.h"
#include "views/common/panel.h"

#include <QFrame>

class QComboBox;
class QHBoxLayout;
class QToolButton;

namespace tilescope::views {

/// The row above the panels: the main actions, the conversion's options and, always in view, the check's verdict.
class ControlBar : public QFrame {
  Q_OBJECT

public:
  /// `actions` get a button each, and `layouts` a row of joined ones.
  ControlBar(const QList<QAction*>& actions, const QList<QAction*>& layouts, QWidget* parent);

  /// `block` is the user's own choice, if there is one.
  void present(const Subject& subject, const std::optional<Dim3>& block);

Q_SIGNALS:
  void kernelChosen(int place);
  void targetChosen(int architecture);
  void formChosen(tilescope::Form form);
  /// Nothing means automatic.
  void blockChosen(const std::optional<tilescope::Dim3>& block);

private:
  QToolButton* formButton(const QString& name, Form form, const QString& hint);
  void resizeEvent(QResizeEvent* event) override;
  /// Moves the options to a row of their own if the window is too narrow for one.
  void fitRows();
  void readBlock();
  /// The kernel's own shapes come before the usual ones.
  void listBlocks(const std::vector<Dim3>& own);
  void listKernels(const Subject& subject);
  void showVerdict();

  Status status_;
  QStringList listedBlocks_;
  QComboBox* kernel_;
  QComboBox* target_;
  QComboBox* block_;
  QLabel* blockNote_;
  QToolButton* lifted_;
  QToolButton* faithful_;
  QWidget* options_;
  QHBoxLayout* firstRow_;
  QFrame* badge_;
  QLabel* verdictSign_;
  QLabel* verdict_;
};

} // namespace tilescope::views
