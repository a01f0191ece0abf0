#include "views/common/panel_dock.h"

#include "views/common/panel.h"

#include <QEvent>
#include <QHBoxLayout>
#include <QLabel>
#include <QMenu>
#include <QToolButton>

namespace tilescope::views {

PanelDock::PanelDock(const QString& name, const QString& title, Panel* panel, QWidget* parent)
    : QDockWidget(title, parent), panel_(panel) {
  setObjectName(name);
  setFeatures(DockWidgetMovable | DockWidgetClosable);
  setWidget(panel);
  panel->setAccessibleName(title + " panel");
  connect(this, &QDockWidget::visibilityChanged, panel, &Panel::setOnScreen);

  auto* bar = new QWidget(this);
  bar->setObjectName("dockBar");
  bar->installEventFilter(this);
  auto* label = new QLabel(title, bar);
  label->setObjectName("dockTitle");
  connect(this, &QWidget::windowTitleChanged, label, &QLabel::setText);
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(9, 2, 2, 2);
  row->setSpacing(0);
  row->addWidget(label);
  row->addSpacing(8);
  row->addWidget(panel->tools(), 1);
  panel->tools()->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  onThemeChange(bar, [panel] { panel->tools()->setFixedHeight(QFontMetrics(QFont()).height() + 9); });

  if (!panel->actions().isEmpty()) {
    QToolButton* more = signButton(bar, "dockMenu", "⋯", "More actions for the " + title + " panel");
    more->setMenu(new QMenu(more));
    more->menu()->addActions(panel->actions());
    more->setPopupMode(QToolButton::InstantPopup);
    row->addWidget(more);
    panel->setContextMenuPolicy(Qt::ActionsContextMenu);
  }
  QToolButton* enlarge = signButton(bar, "dockEnlarge", "□", "Maximise or restore the " + title + " panel");
  QToolButton* hide = signButton(bar, "dockClose", "×", "Hide " + title + "; use the View menu to show it again");
  connect(enlarge, &QToolButton::clicked, this, &PanelDock::enlargementToggled);
  connect(hide, &QToolButton::clicked, this, &QWidget::close);
  for (QToolButton* button : {enlarge, hide}) {
    button->setFocusPolicy(Qt::NoFocus); // The View menu has both.
    row->addWidget(button);
  }
  setTitleBarWidget(bar);
}

bool PanelDock::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::MouseButtonDblClick) return false;
  Q_EMIT enlargementToggled();
  return true;
}

} // namespace tilescope::views
