#include "app/window/layouts.h"

#include <QActionGroup>
#include <QDockWidget>
#include <QLayout>
#include <QMainWindow>
#include <QSettings>

namespace tilescope::window {
namespace {

/// Docks as tabs, the first in front, with their share of the band in percent. A dock after "|" starts hidden.
struct Place {
  int share;
  const char* docks;
};

/// A row or a column.
struct Band {
  int share;
  std::vector<Place> places;
};

struct Arrangement {
  const char* title;
  const char* purpose;
  Qt::Orientation bandsRun; ///< Horizontal if they are rows.
  std::vector<Band> bands;
};

const std::vector<Arrangement>& arrangements() {
  static const std::vector<Arrangement> all{
      {"Explore",
       "The source, its pattern, the cuTile code and both graphs",
       Qt::Horizontal,
       {{55, {{14, "kernels"}, {33, "source"}, {18, "pattern | lesson"}, {35, "cutile"}}},
        {45, {{35, "ir"}, {30, "tiles"}, {35, "memory threads problems run"}}}}},
      {"Measure",
       "GPU timings next to the memory heatmaps",
       Qt::Vertical,
       {{30, {{52, "source kernels | lesson"}, {48, "tiles cutile pattern problems | ir threads"}}},
        {40, {{100, "run"}}},
        {30, {{100, "memory"}}}}},
      {"Learn",
       "The lessons, and a view that steps through the threads",
       Qt::Vertical,
       {{25, {{100, "lesson | kernels"}}},
        {36, {{48, "source"}, {52, "cutile"}}},
        {39, {{100, "threads memory tiles ir pattern problems | run"}}}}}};
  return all;
}

QString nameOf(const Arrangement& arrangement) { return QString(arrangement.title).toLower(); }

QList<QDockWidget*> docksNamed(const QMainWindow& window, const QString& names) {
  QList<QDockWidget*> docks;
  for (const QString& name : names.split(' ', Qt::SkipEmptyParts))
    if (auto* dock = window.findChild<QDockWidget*>(name)) docks << dock;
  return docks;
}

QDockWidget* frontOf(const QMainWindow& window, const Place& place) { return docksNamed(window, place.docks).value(0); }

void addTabs(QMainWindow& window, const Place& place) {
  QDockWidget* front = frontOf(window, place);
  const QList<QDockWidget*> hidden = docksNamed(window, QString(place.docks).section('|', 1));
  for (QDockWidget* dock : docksNamed(window, place.docks)) {
    if (dock != front) window.tabifyDockWidget(front, dock);
    dock->setVisible(!hidden.contains(dock));
  }
  front->raise();
}

} // namespace

Layouts::Layouts(QMainWindow& docks, QSettings& settings) : window_(docks), settings_(settings) {
  auto* group = new QActionGroup(&window_);
  for (const Arrangement& arrangement : arrangements()) {
    QAction* action = group->addAction(arrangement.title);
    action->setObjectName(nameOf(arrangement));
    action->setToolTip(arrangement.purpose);
    action->setCheckable(true);
    action->setShortcut(QKeySequence(QString("Ctrl+Alt+%1").arg(actions_.size() + 1)));
    QObject::connect(action, &QAction::triggered, &window_, [this, action] { choose(action->objectName()); });
    actions_ << action;
  }
  const QString last = settings_.value("layout").toString();
  choose(std::ranges::count(arrangements(), last, nameOf) > 0 ? last : nameOf(arrangements().front()));
}

void Layouts::start() {
  if (!std::exchange(hasStarted_, true)) load();
}

void Layouts::choose(const QString& name) {
  save();
  current_ = name;
  for (QAction* action : actions_) action->setChecked(action->objectName() == name);
  if (hasStarted_) load();
}

void Layouts::reset() {
  settings_.remove("layouts/" + current_);
  load();
}

void Layouts::save() {
  if (!hasStarted_) return;
  settings_.setValue("layout", current_);
  settings_.setValue("layouts/" + current_, beforeEnlarging_.isEmpty() ? window_.saveState() : beforeEnlarging_);
}

void Layouts::load() {
  beforeEnlarging_.clear();
  const QByteArray saved = settings_.value("layouts/" + current_).toByteArray();
  if (saved.isEmpty() || !window_.restoreState(saved)) arrange();
}

void Layouts::arrange() {
  Arrangement plan = *std::ranges::find(arrangements(), current_, nameOf);
  std::erase_if(plan.bands, [&](const Band& band) { return !frontOf(window_, band.places.front()); });
  const Qt::Orientation along = plan.bandsRun;
  const Qt::Orientation across = along == Qt::Horizontal ? Qt::Vertical : Qt::Horizontal;
  for (QDockWidget* dock : window_.findChildren<QDockWidget*>()) window_.removeDockWidget(dock);

  QList<QDockWidget*> fronts[2];
  QList<int> sizes[2];
  const auto add = [&](QDockWidget* dock, Qt::Orientation direction, int share, bool isFirst) {
    const int axis = direction == Qt::Horizontal ? 0 : 1;
    if (!isFirst) window_.splitDockWidget(fronts[axis].back(), dock, direction);
    fronts[axis] << dock;
    sizes[axis] << (axis == 0 ? window_.width() : window_.height()) * share / 100;
  };
  window_.addDockWidget(Qt::TopDockWidgetArea, frontOf(window_, plan.bands.front().places.front()));
  for (const Band& band : plan.bands)
    add(frontOf(window_, band.places.front()), across, band.share, &band == &plan.bands.front());
  for (const Band& band : plan.bands)
    for (const Place& place : band.places)
      add(frontOf(window_, place), along, place.share, &place == &band.places.front());
  for (const Band& band : plan.bands)
    for (const Place& place : band.places) addTabs(window_, place);
  window_.resizeDocks(fronts[0], sizes[0], Qt::Horizontal);
  window_.resizeDocks(fronts[1], sizes[1], Qt::Vertical);
}

void Layouts::raise(QDockWidget* dock) {
  if (dock->isHidden()) shrink();
  dock->show();
  window_.layout()->activate(); // A dock can come to the front only once it has its tab.
  dock->raise();
}

void Layouts::toggleEnlarged(QDockWidget* dock) {
  if (!beforeEnlarging_.isEmpty()) return shrink();
  beforeEnlarging_ = window_.saveState();
  for (QDockWidget* other : window_.findChildren<QDockWidget*>()) other->setVisible(other == dock);
}

void Layouts::shrink() {
  if (!beforeEnlarging_.isEmpty()) window_.restoreState(std::exchange(beforeEnlarging_, {}));
}

} // namespace tilescope::window
