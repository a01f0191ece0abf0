#pragma once

#include <QTimer>
#include <QWidget>

#include <functional>

class QLabel;
class QProgressBar;
class QToolButton;

namespace tilescope::views {

/// Progress and a Cancel button for long tasks, and a brief message when a task has ended.
class Activity : public QWidget {
public:
  explicit Activity(QWidget* parent);

  /// Work that ends within a moment never shows. A total of 0 means unknown.
  void setBusy(const QString& text, int done = 0, int total = 0);
  void setIdle();
  void say(const QString& text);

  /// The menu bar gives its corner exactly this size.
  QSize sizeHint() const override;

  std::function<void()> cancelAsked;

private:
  void resizeEvent(QResizeEvent* event) override;
  void showText(const QString& text);
  void present(bool showsProgress, const QString& text);

  QLabel* text_;
  QProgressBar* bar_;
  QToolButton* cancel_;
  QString wholeText_;
  QString busyText_;
  QTimer moment_;
  QTimer fading_;
};

} // namespace tilescope::views
