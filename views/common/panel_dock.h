#pragma once

#include <QDockWidget>

namespace tilescope::views {

/// A dock that can be moved and closed, with a quiet title bar.
QDockWidget* panelDock(const QString& name, const QString& title, QWidget* panel, QWidget* parent);

} // namespace tilescope::views
