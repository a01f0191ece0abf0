#pragma once

#include <QList>
#include <QString>

class QAction;
class QDockWidget;
class QMainWindow;
class QSettings;

namespace tilescope::window {

/// The named arrangements of a window's docks. Each remembers what the user made of it.
class Layouts {
public:
  /// Both must outlive it.
  Layouts(QMainWindow& docks, QSettings& settings);

  /// One checkable action for each layout, named "explore", "measure" and "learn".
  const QList<QAction*>& actions() const { return actions_; }
  /// Arranges the docks for the first time. Call it once the size that they share is known.
  void start();
  void choose(const QString& name);
  void reset();
  void save();
  /// Shows a dock, in front of those that share its place.
  void raise(QDockWidget* dock);
  /// Lets a dock fill the window, or gives the others their room back.
  void toggleEnlarged(QDockWidget* dock);

private:
  void load();
  QList<QDockWidget*> takeOutDocks();
  /// False if the state is damaged, or shows nothing.
  bool restore(const QByteArray& state);
  void arrange();
  void shrink();

  QMainWindow& window_;
  QSettings& settings_;
  QList<QAction*> actions_;
  QString current_;
  bool hasStarted_ = false;
  QByteArray beforeEnlarging_; ///< Empty unless a dock is enlarged.
};

} // namespace tilescope::window
