#pragma once

#include <QWidget>

namespace tilescope::views {

/// The first screen: it invites a drop, and offers the other ways to start.
class WelcomePage : public QWidget {
  Q_OBJECT

public:
  explicit WelcomePage(QWidget* parent);

  /// Highlights the drop zone while something is dragged over the window.
  void setArmed(bool armed);

Q_SIGNALS:
  void openAsked();
  void typingAsked();
  void lessonAsked();
  void galleryAsked();
  /// By its name in core/gallery.
  void exampleChosen(const QString& name);

private:
  QWidget* buildDropZone();

  QWidget* dropZone_;
};

} // namespace tilescope::views
