#pragma once

#include <QWidget>

namespace tilescope::views {

struct Example {
  QString fileName;
  QString title;
  QString summary;
  QByteArray text;
};

/// The first screen: it invites a drop, and offers the other ways to start.
class WelcomePage : public QWidget {
  Q_OBJECT

public:
  WelcomePage(const QList<Example>& examples, QWidget* parent);

  /// Lights the drop zone while something is dragged over the window.
  void setArmed(bool armed);

Q_SIGNALS:
  void openAsked();
  void typingAsked();
  void exampleChosen(int example);

private:
  QWidget* buildDropZone();

  QWidget* dropZone_;
};

} // namespace tilescope::views
