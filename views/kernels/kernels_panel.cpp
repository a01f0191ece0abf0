#include "views/kernels/kernels_panel.h"

#include "core/convert/conversion.h"
#include "core/gallery/gallery.h"
#include "views/common/saving.h"
#include "views/common/widgets.h"

#include <QLineEdit>
#include <QPainter>
#include <QStackedWidget>
#include <QStyledItemDelegate>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace tilescope::views {
namespace {

constexpr int keyRole = Qt::UserRole;       ///< A path, or an example's name.
constexpr int wordsRole = Qt::UserRole + 1; ///< What a search finds besides the row's text.

/// Draws a kernel's state at the end of its row.
class StatePainter : public QStyledItemDelegate {
public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const QString state = index.data(Qt::AccessibleDescriptionRole).toString() + " ";
    QStyleOptionViewItem name = option;
    name.rect.adjust(0, 0, -option.fontMetrics.horizontalAdvance(state), 0);
    if (option.state.testFlag(QStyle::State_Selected)) painter->fillRect(option.rect, option.palette.highlight());
    QStyledItemDelegate::paint(painter, name, index);
    painter->setPen(currentTheme().muted);
    painter->drawText(option.rect, Qt::AlignRight | Qt::AlignVCenter, state);
  }
};

QTreeWidget* outline(QWidget* parent, const QString& name) {
  QTreeWidget* tree = flatTable(parent, name, {"Name"}, 0);
  tree->setHeaderHidden(true);
  tree->setRootIsDecorated(true);
  tree->setIndentation(11);
  tree->setTextElideMode(Qt::ElideMiddle);
  return tree;
}

void embolden(QTreeWidgetItem& row) {
  QFont bold;
  bold.setBold(true);
  row.setFont(0, bold);
}

/// A row shows if it, a row above it or a row below it has the text.
bool showMatches(QTreeWidgetItem& row, const QString& text, bool isUnderMatch) {
  const bool matches =
      isUnderMatch || (row.text(0) + " " + row.data(0, wordsRole).toString()).contains(text, Qt::CaseInsensitive);
  bool shows = matches;
  for (int place = 0; place < row.childCount(); ++place) shows |= showMatches(*row.child(place), text, matches);
  if (row.isHidden() == shows) row.setHidden(!shows);
  if (shows && !text.isEmpty()) row.setExpanded(true);
  return shows;
}

} // namespace

KernelsPanel::KernelsPanel(Selection& selection, QWidget* parent)
    : Panel(selection, parent), search_(searchField(this, "findKernel", "Search by name, pattern or status")),
      pages_(new QStackedWidget(this)), files_(outline(this, "Files and kernels")), gallery_(outline(this, "Gallery")) {
  neverLooksStale();
  files_->setItemDelegate(new StatePainter(files_));
  pages_->addWidget(files_);
  pages_->addWidget(gallery_);
  auto* tools = new QWidget(this);
  tools->setObjectName("kernelTools");
  auto* top = new QHBoxLayout(tools);
  top->setContentsMargins(4, 3, 4, 3);
  top->setSpacing(3);
  top->addWidget(pageButtons(pages_, {"Open", "Gallery"}));
  top->addWidget(search_, 1);
  content()->addWidget(tools);
  content()->addWidget(pages_);
  setFocusProxy(files_);
  fillGallery();
  addTableAction(this, "Kernels", [this] {
    Table table{"kernels", {{"File", "Kernel", "Status", "Pattern and form"}}};
    for (const QTreeWidgetItem* file : fileRows_)
      for (int place = 0; place < file->childCount(); ++place) {
        const QTreeWidgetItem& row = *file->child(place);
        table.rows.push_back({file->data(0, keyRole).toString(), row.text(0), row.data(0, keyRole).toString(),
                              row.data(0, wordsRole).toString()});
      }
    return table;
  });

  connect(search_, &QLineEdit::textChanged, this, &KernelsPanel::filter);
  onChosenRow(files_, [this](const QModelIndex& index) {
    QTreeWidgetItem* row = files_->itemFromIndex(index);
    if (const int file = fileRows_.indexOf(row); file >= 0) return kernelChosen(file, -1);
    if (const int file = fileRows_.indexOf(row->parent()); file >= 0) kernelChosen(file, index.row());
  });
  const auto open = [this](QTreeWidgetItem* row) {
    if (row->parent()) exampleChosen(row->data(0, keyRole).toString());
  };
  connect(gallery_, &QTreeWidget::itemActivated, this, open);
  connect(gallery_, &QTreeWidget::itemClicked, this, open);
}

void KernelsPanel::fillGallery() {
  QTreeWidgetItem* group = nullptr;
  std::vector<gallery::Entry> entries(gallery::entries().begin(), gallery::entries().end());
  std::ranges::copy(gallery::nativeEntries(), std::back_inserter(entries));
  for (const gallery::Entry& entry : entries) {
    if (!group || group->text(0) != toQt(entry.archetype)) {
      group = new QTreeWidgetItem(gallery_, {toQt(entry.archetype)});
      embolden(*group);
    }
    auto* row = new QTreeWidgetItem(group, {toQt(entry.name)});
    row->setData(0, keyRole, toQt(entry.name));
    row->setData(0, wordsRole, toQt(entry.summary()));
    row->setToolTip(0, plainTooltip(toQt(entry.summary())));
  }
}

QTreeWidgetItem* KernelsPanel::folderRow(const QString& path) {
  if (!path.startsWith('/')) return files_->invisibleRootItem();
  const QString folder = path.section('/', 0, -2) + "/";
  for (int place = files_->topLevelItemCount() - 1; place >= 0; --place)
    if (files_->topLevelItem(place)->data(0, keyRole) == folder) return files_->topLevelItem(place);
  auto* row = new QTreeWidgetItem(files_, {folder.section('/', -2)});
  row->setData(0, keyRole, folder);
  row->setToolTip(0, plainTooltip(folder));
  row->setExpanded(true);
  return row;
}

void KernelsPanel::setFile(int file, const QString& path, bool isModified, const Conversion* conversion,
                           Freshness freshness) {
  const QSignalBlocker notTheUsersChoice(files_);
  if (file < fileRows_.size() && fileRows_[file]->data(0, keyRole) != path) removeFile(file);
  if (file == fileRows_.size() || fileRows_[file]->data(0, keyRole) != path) {
    QTreeWidgetItem* added = *fileRows_.insert(file, new QTreeWidgetItem(folderRow(path)));
    embolden(*added);
    added->setData(0, keyRole, path);
    added->setToolTip(0, plainTooltip(path));
    added->setExpanded(true);
  }
  QTreeWidgetItem* parent = fileRows_[file];
  parent->setText(0, path.section('/', -1) + (isModified ? " •" : ""));
  // While the text is typed, the last states stay.
  if (freshness == Freshness::Converting && parent->childCount() > 0) return;

  const int count = conversion ? std::ssize(conversion->kernels) : 0;
  while (parent->childCount() > count) delete parent->takeChild(count);
  for (int place = 0; place < count; ++place) {
    QTreeWidgetItem* row = place < parent->childCount() ? parent->child(place) : new QTreeWidgetItem(parent);
    const KernelResult& kernel = conversion->kernels[place];
    const Status status = statusOf(&kernel, freshness);
    const QString kind = (kernel.pattern ? toQt(kernel.pattern->best.archetype) + ", " : "") + toQt(kernel.outcome());
    row->setText(0, toQt(kernel.fullName()));
    row->setIcon(0, iconOf(status.tone));
    row->setData(0, keyRole, status.headline);
    row->setData(0, wordsRole, kind + ", " + status.word);
    row->setToolTip(0, plainTooltip(row->text(0) + ": " + kind + "\n" + status.detail));
    row->setData(0, Qt::AccessibleDescriptionRole, status.word);
  }
  if (!search_->text().isEmpty()) showMatches(parent->parent() ? *parent->parent() : *parent, search_->text(), false);
}

void KernelsPanel::removeFile(int file) {
  const QSignalBlocker notTheUsersChoice(files_);
  QTreeWidgetItem* folder = fileRows_[file]->parent();
  delete fileRows_.takeAt(file);
  if (folder && folder->childCount() == 0) delete folder;
}

void KernelsPanel::setChosen(int file, int kernel) {
  const QSignalBlocker notTheUsersChoice(files_);
  QTreeWidgetItem* row = kernel < 0 ? fileRows_[file] : fileRows_[file]->child(kernel);
  if (row != files_->currentItem()) files_->setCurrentItem(row);
}

void KernelsPanel::showGallery() {
  pages_->setCurrentWidget(gallery_);
  startSearch();
}

bool KernelsPanel::startSearch() { return focusField(search_); }

void KernelsPanel::filter() {
  for (QTreeWidget* tree : {files_, gallery_})
    for (int place = 0; place < tree->topLevelItemCount(); ++place)
      showMatches(*tree->topLevelItem(place), search_->text(), false);
}

} // namespace tilescope::views
