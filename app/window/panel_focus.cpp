#include "app/window/panel_focus.h"

#include <QApplication>
#include <QDockWidget>
#include <QMainWindow>
#include <QTabBar>

namespace tilescope::window {
namespace {

class ClickWatcher : public QObject {
public:
  explicit ClickWatcher(QMainWindow& docks) : QObject(&docks), window_(docks) { qApp->installEventFilter(this); }

private:
  bool eventFilter(QObject* watched, QEvent* event) override {
    const bool isPress = event->type() == QEvent::MouseButtonPress;
    if ((!isPress && event->type() != QEvent::MouseButtonRelease) || !watched->isWidgetType()) return false;
    // A tab's dock is in front only after the press.
    const auto* tabs = watched->parent() == &window_ ? qobject_cast<QTabBar*>(watched) : nullptr;
    for (QDockWidget* dock : window_.findChildren<QDockWidget*>(Qt::FindDirectChildrenOnly)) {
      const bool isClicked = isPress ? dock->isAncestorOf(static_cast<QWidget*>(watched))
                                     : tabs && tabs->tabText(tabs->currentIndex()) == dock->windowTitle();
      if (isClicked && !dock->isAncestorOf(QApplication::focusWidget())) dock->widget()->setFocus();
    }
    return false;
  }

  QMainWindow& window_;
};

} // namespace

void focusClickedPanels(QMainWindow& docks) { new ClickWatcher(docks); }

} // namespace tilescope::window
