#include "views/problems/problem_list.h"

#include "views/common/status.h"

namespace tilescope::views {

ProblemList::ProblemList(QWidget* parent) : QListWidget(parent) {
  setAccessibleName("Problems");
  setWordWrap(true);
  setTextElideMode(Qt::ElideNone);
  setResizeMode(Adjust);
  setSpacing(3);
  setIconSize({14, 14});
  setVerticalScrollMode(ScrollPerPixel);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  const auto choose = [this](const QListWidgetItem* row) {
    const QPoint place = row->data(Qt::UserRole).toPoint();
    if (place.y() > 0) Q_EMIT placeChosen(place.y(), place.x());
  };
  connect(this, &QListWidget::itemClicked, this, choose);
  connect(this, &QListWidget::itemActivated, this, choose);
}

void ProblemList::present(std::vector<Diagnostic> diagnostics, const std::vector<std::string>& files, bool isStale) {
  clear();
  setEnabled(!isStale);
  if (diagnostics.empty() && !isStale) (new QListWidgetItem("No problems.", this))->setFlags(Qt::NoItemFlags);
  std::ranges::sort(diagnostics, {}, [](const Diagnostic& diagnostic) {
    return std::tuple(diagnostic.severity(), diagnostic.range.file, diagnostic.range.line, diagnostic.range.column);
  });
  for (const Diagnostic& diagnostic : diagnostics) {
    const SourceRange& range = diagnostic.range;
    QString text = toQt(diagnostic.code);
    if (range.file > 0 && range.file < std::ssize(files)) text += ", " + toQt(files[range.file]);
    if (range.line > 0) text += QString(", line %1").arg(range.line);
    text += ": " + toQt(diagnostic.message);
    if (!diagnostic.wayRound.empty()) text += "\n" + toQt(diagnostic.wayRound);
    auto* row = new QListWidgetItem(iconOf(toneOf(diagnostic.severity())), text, this);
    if (range.file == 0) row->setData(Qt::UserRole, QPoint(range.column, range.line));
  }
}

} // namespace tilescope::views
