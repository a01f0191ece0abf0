#pragma once

#include <QDockWidget>

namespace tilescope::views {

class Panel;

/// A dock that can be moved, enlarged and closed. Its quiet title bar holds the panel's tools and menu.
class PanelDock : public QDockWidget {
  Q_OBJECT

public:
  PanelDock(const QString& name, const QString& title, Panel* panel, QWidget* parent);

  Panel* panel() const { return panel_; }

Q_SIGNALS:
  /// The user wants it to fill the window, or to share it again.
  void enlargementToggled();

private:
  bool eventFilter(QObject* watched, QEvent* event) override;

  Panel* panel_;
};

} // namespace tilescope::views
