#pragma once

#include <QFrame>

#include <functional>

class QLineEdit;

namespace tilescope::views {

class CodeView;

/// The strip that finds text in an editor. It is hidden until it is started, and Escape hides it again.
class FindBar : public QFrame {
public:
  /// `view` gives the editor to search, which may change.
  FindBar(std::function<CodeView*()> view, QWidget* parent);

  bool start();

private:
  enum class From { Here, Next, Previous };

  void keyPressEvent(QKeyEvent* event) override;
  void find(From from);

  std::function<CodeView*()> view_;
  QLineEdit* field_;
};

} // namespace tilescope::views
