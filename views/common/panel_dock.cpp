#include "views/common/panel_dock.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QToolButton>

namespace tilescope::views {

QDockWidget* panelDock(const QString& name, const QString& title, QWidget* panel, QWidget* parent) {
  auto* dock = new QDockWidget(title, parent);
  dock->setObjectName(name);
  dock->setFeatures(QDockWidget::DockWidgetMovable | QDockWidget::DockWidgetClosable);
  dock->setWidget(panel);

  auto* bar = new QWidget(dock);
  auto* label = new QLabel(title, bar);
  label->setObjectName("dockTitle");
  QObject::connect(dock, &QWidget::windowTitleChanged, label, &QLabel::setText);
  auto* close = new QToolButton(bar);
  close->setObjectName("dockClose");
  close->setText("×");
  close->setToolTip("Hide this panel; the View menu brings it back");
  close->setAccessibleName("Hide " + title);
  close->setFocusPolicy(Qt::NoFocus);
  QObject::connect(close, &QToolButton::clicked, dock, &QWidget::close);
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(10, 4, 2, 4);
  row->addWidget(label, 1);
  row->addWidget(close);
  dock->setTitleBarWidget(bar);
  return dock;
}

} // namespace tilescope::views
