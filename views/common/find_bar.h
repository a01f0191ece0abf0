#pragma once

#include <QFrame>

#include <functional>

class QLabel;
class QLineEdit;
class QToolButton;

namespace tilescope::views {

class CodeView;

/// The strip that finds and replaces text in an editor. It is hidden until it is started, and Escape hides it again.
class FindBar : public QFrame {
public:
  /// `view` gives the editor to search, which may change.
  FindBar(std::function<CodeView*()> view, QWidget* parent);

  bool start(bool replaces = false);

private:
  enum class From { Here, Next, Previous };

  void keyPressEvent(QKeyEvent* event) override;
  QWidget* buildReplaceRow();
  bool find(From from);
  void replace();
  void replaceAll();

  std::function<CodeView*()> view_;
  QLineEdit* field_;
  QToolButton* matchCase_;
  QLineEdit* replacement_;
  QLabel* outcome_;
  QWidget* replaceRow_;
};

} // namespace tilescope::views
