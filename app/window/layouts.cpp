#include "app/window/layouts.h"

#include <QActionGroup>
#include <QDockWidget>
#include <QLayout>
#include <QMainWindow>
#include <QSettings>

namespace tilescope::window {
namespace {

/// A part of the window, with its share of the part around it in percent. It holds either docks as tabs, or further
/// parts: side by side at the top level, one above another at the next, and so on.
struct Area {
  int share;
  QString docks; ///< The first is in front. Those after "|" start hidden.
  std::vector<Area> parts;
};

struct Arrangement {
  const char* title;
  const char* purpose;
  std::vector<Area> columns;
};

const std::vector<Arrangement>& arrangements() {
  static const std::vector<Arrangement> all{
      {"Explore",
       "The source beside its cuTile code, above its pattern, graphs and memory heatmaps",
       {{21, {}, {{57, "kernels project"}, {43, "pattern | lesson"}}},
        {40, {}, {{57, "source"}, {43, "ir tiles | mapping threads"}}},
        {39, {}, {{57, "cutile"}, {43, "memory summary problems | compare run"}}}}},
      {"Measure",
       "What limits the kernel, its timings on a GPU, and whether an edit helped",
       {{36,
         {},
         {{54, "source cutile kernels | project lesson"}, {46, "memory tiles problems | pattern ir mapping threads"}}},
        {29, "summary"},
        {35, "run compare"}}},
      {"Learn",
       "The lessons, and a picture of how threads become tiles",
       {{24, "lesson | kernels project"},
        {76,
         {},
         {{42, {}, {{48, "source"}, {52, "cutile"}}},
          {58, "mapping threads memory tiles problems | ir pattern summary compare run"}}}}}};
  return all;
}

QString nameOf(const Arrangement& arrangement) { return QString(arrangement.title).toLower(); }

QList<QDockWidget*> docksNamed(const QMainWindow& window, const QString& names) {
  QList<QDockWidget*> docks;
  for (const QString& name : names.split(' ', Qt::SkipEmptyParts))
    if (auto* dock = window.findChild<QDockWidget*>(name, Qt::FindDirectChildrenOnly)) docks << dock;
  return docks;
}

bool startsHidden(const Area& area, const QDockWidget& dock) {
  return area.docks.section('|', 1).split(' ').contains(dock.objectName());
}

/// The dock at the area's top left. Null if the window has none of its docks.
QDockWidget* frontOf(const QMainWindow& window, const Area& area) {
  for (const Area& part : area.parts)
    if (QDockWidget* front = frontOf(window, part)) return front;
  return docksNamed(window, area.docks).value(0);
}

/// An area that holds docks.
struct Place {
  const Area* area;
  QSize size;
};

/// Divides the room of the first area's front dock among the areas.
void split(QMainWindow& window, const std::vector<Area>& areas, Qt::Orientation direction, const QSize& room,
           std::vector<Place>& places) {
  std::vector<const Area*> present;
  int shares = 0;
  for (const Area& area : areas) {
    QDockWidget* front = frontOf(window, area);
    if (!front) continue;
    if (!present.empty()) window.splitDockWidget(frontOf(window, *present.back()), front, direction);
    present.push_back(&area);
    shares += area.share;
  }
  const bool isRow = direction == Qt::Horizontal;
  for (const Area* area : present) {
    QSize size = room;
    int& length = isRow ? size.rwidth() : size.rheight();
    length = length * area->share / shares;
    if (area->parts.empty()) places.push_back({area, size});
    split(window, area->parts, isRow ? Qt::Vertical : Qt::Horizontal, size, places);
  }
}

void addTabs(QMainWindow& window, const Area& area) {
  QDockWidget* front = frontOf(window, area);
  for (QDockWidget* dock : docksNamed(window, area.docks)) {
    if (dock != front) window.tabifyDockWidget(front, dock);
    dock->setVisible(!startsHidden(area, *dock));
  }
  front->raise();
}

bool isPlaced(const QMainWindow& window, QDockWidget* dock) {
  return window.dockWidgetArea(dock) != Qt::NoDockWidgetArea;
}

/// Puts each dock that a stored layout lacks behind the one that it is usually found with.
void addMissingDocks(QMainWindow& window, const std::vector<Area>& areas, QDockWidget*& neighbour) {
  for (const Area& area : areas) {
    addMissingDocks(window, area.parts, neighbour);
    const QList<QDockWidget*> docks = docksNamed(window, area.docks);
    const auto shown = std::ranges::find_if(docks, [](const QDockWidget* dock) { return !dock->isHidden(); });
    if (shown != docks.end()) neighbour = *shown;
    for (QDockWidget* dock : docks) {
      if (isPlaced(window, dock)) continue;
      window.tabifyDockWidget(neighbour, dock);
      dock->setVisible(!startsHidden(area, *dock));
    }
  }
}

const Arrangement& arrangementNamed(const QString& name) { return *std::ranges::find(arrangements(), name, nameOf); }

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
  if (!restore(settings_.value("layouts/" + current_).toByteArray())) arrange();
}

QList<QDockWidget*> Layouts::takeOutDocks() {
  const QList<QDockWidget*> docks = window_.findChildren<QDockWidget*>(Qt::FindDirectChildrenOnly);
  for (QDockWidget* dock : docks) {
    dock->setFloating(false);
    window_.removeDockWidget(dock);
  }
  return docks;
}

bool Layouts::restore(const QByteArray& state) {
  if (state.isEmpty()) return false;
  const QList<QDockWidget*> docks = takeOutDocks();
  const QByteArray empty = window_.saveState();
  if (!window_.restoreState(state)) {
    window_.restoreState(empty); // After a failure, Qt lays nothing out until a state has been restored.
    return false;
  }
  // Qt accepts much that is damaged. Every layout of ours has the source, and none has a floating dock.
  QList<QDockWidget*> inFront = docks;
  inFront.removeIf([&](QDockWidget* dock) { return dock->isHidden() || !window_.rect().intersects(dock->geometry()); });
  if (inFront.isEmpty() || !isPlaced(window_, docksNamed(window_, "source").front()) ||
      std::ranges::any_of(docks, &QDockWidget::isFloating))
    return false;
  if (std::ranges::all_of(docks, [&](QDockWidget* dock) { return isPlaced(window_, dock); })) return true;

  QDockWidget* neighbour = inFront.front();
  addMissingDocks(window_, arrangementNamed(current_).columns, neighbour);
  for (QDockWidget* dock : inFront) raise(dock);
  return true;
}

void Layouts::arrange() {
  const std::vector<Area>& columns = arrangementNamed(current_).columns;
  takeOutDocks();
  window_.addDockWidget(Qt::TopDockWidgetArea, frontOf(window_, {.parts = columns}));
  std::vector<Place> places;
  split(window_, columns, Qt::Horizontal, window_.size(), places);

  QList<QDockWidget*> fronts;
  QList<int> widths;
  QList<int> heights;
  for (const auto& [area, size] : places) {
    addTabs(window_, *area);
    fronts << frontOf(window_, *area);
    widths << size.width();
    heights << size.height();
  }
  window_.resizeDocks(fronts, widths, Qt::Horizontal);
  window_.resizeDocks(fronts, heights, Qt::Vertical);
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
