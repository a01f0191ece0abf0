#include "views/kernels/file_tree.h"

#include "views/common/theme.h"
#include "views/common/widgets.h"
#include "views/kernels/kernel_rows.h"

#include <QTreeWidget>

namespace tilescope::views {
namespace {

/// The rows that are there stay, so that they keep their selection and stay expanded.
void setChildCount(QTreeWidgetItem& row, int count) {
  while (row.childCount() > count) delete row.takeChild(row.childCount() - 1);
  QList<QTreeWidgetItem*> added;
  while (row.childCount() + added.size() < count) added << new QTreeWidgetItem;
  row.addChildren(added);
}

/// A collapsed kernel stands for its instantiations.
QTreeWidgetItem* rowAt(QTreeWidgetItem& row, int place) {
  for (int child = 0; child < row.childCount(); ++child)
    if (QTreeWidgetItem* found = rowAt(*row.child(child), place))
      return row.data(0, PlaceRole).isValid() && !row.isExpanded() ? &row : found;
  return row.data(0, PlaceRole) == place ? &row : nullptr;
}

} // namespace

FileTree::FileTree(QWidget* parent) : tree_(kernelTree(parent, "Files and kernels", {"Name"})) {
  onChosenRow(tree_, [this](const QModelIndex& index) {
    const QVariant place = index.data(PlaceRole);
    for (QTreeWidgetItem* row = tree_->itemFromIndex(index); row != nullptr; row = row->parent())
      if (const int file = fileRows_.indexOf(row); file >= 0) return chosen(file, place.isValid() ? place.toInt() : -1);
  });
}

QString FileTree::pathOf(int file) const { return fileRows_[file]->data(0, KeyRole).toString(); }

QTreeWidgetItem* FileTree::folderRow(const QString& path) {
  if (!path.startsWith('/')) return tree_->invisibleRootItem();
  const QString folder = path.section('/', 0, -2) + "/";
  for (int place = tree_->topLevelItemCount() - 1; place >= 0; --place)
    if (tree_->topLevelItem(place)->data(0, KeyRole) == folder) return tree_->topLevelItem(place);
  auto* row = new QTreeWidgetItem(tree_, {folder.section('/', -2)});
  row->setData(0, KeyRole, folder);
  row->setToolTip(0, plainTooltip(folder));
  row->setExpanded(true);
  return row;
}

bool FileTree::setFile(int file, const QString& path, bool isModified) {
  const QSignalBlocker notTheUsersChoice(tree_);
  const bool isNew = file == fileRows_.size() || pathOf(file) != path;
  if (isNew) {
    if (file < fileRows_.size()) removeFile(file);
    QTreeWidgetItem* added = *fileRows_.insert(file, new QTreeWidgetItem(folderRow(path)));
    embolden(*added);
    added->setData(0, KeyRole, path);
    added->setToolTip(0, plainTooltip(path));
    added->setExpanded(true);
  }
  fileRows_[file]->setText(0, path.section('/', -1) + (isModified ? " •" : ""));
  return isNew;
}

void FileTree::setKernels(int file, std::span<const triage::Kernel> kernels, std::span<const triage::Kernel> before,
                          bool isStale, const QString& search) {
  const QSignalBlocker notTheUsersChoice(tree_);
  QTreeWidgetItem& parent = *fileRows_[file];
  setChildCount(parent, std::ssize(kernels));
  for (int number = 0; number < parent.childCount(); ++number) {
    const triage::Kernel& kernel = kernels[number];
    if (number < std::ssize(before) && before[number] == kernel) continue;
    QTreeWidgetItem& row = *parent.child(number);
    showKernel(row, kernel, kernel.worst(), isStale);
    setChildCount(row, kernel.instantiations.size() > 1 ? std::ssize(kernel.instantiations) : 0);
    for (int each = 0; each < row.childCount(); ++each)
      showInstantiation(*row.child(each), kernel.instantiations[each], isStale);
  }
  if (!search.isEmpty()) showMatches(parent.parent() ? *parent.parent() : parent, search);
}

void FileTree::removeFile(int file) {
  const QSignalBlocker notTheUsersChoice(tree_);
  QTreeWidgetItem* folder = fileRows_[file]->parent();
  delete fileRows_.takeAt(file);
  if (folder && folder->childCount() == 0) delete folder;
}

void FileTree::setChosen(int file, int place) {
  const QSignalBlocker notTheUsersChoice(tree_);
  QTreeWidgetItem* row = place < 0 ? fileRows_[file] : rowAt(*fileRows_[file], place);
  if (row != tree_->currentItem()) tree_->setCurrentItem(row);
}

} // namespace tilescope::views
