#include "views/kernels/kernel_list.h"

#include <QHeaderView>

namespace tilescope::views {

KernelList::KernelList(QWidget* parent) : QTreeWidget(parent) {
  setAccessibleName("Files and kernels");
  setColumnCount(2);
  setHeaderHidden(true);
  setRootIsDecorated(false);
  setItemsExpandable(false);
  setIndentation(8);
  setIconSize({14, 14});
  setTextElideMode(Qt::ElideMiddle);
  setAllColumnsShowFocus(true);
  header()->setStretchLastSection(false);
  header()->setMinimumSectionSize(0);
  header()->setSectionResizeMode(0, QHeaderView::Stretch);
  header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
  connect(this, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* row) {
    if (!row) return;
    if (QTreeWidgetItem* file = row->parent())
      Q_EMIT chosen(indexOfTopLevelItem(file), file->indexOfChild(row));
    else
      Q_EMIT chosen(indexOfTopLevelItem(row), -1);
  });
}

void KernelList::setFile(int file, const QString& title, const QString& path, const Conversion* conversion,
                         Freshness freshness) {
  const QSignalBlocker notTheUsersChoice(this);
  QTreeWidgetItem* parent = file < topLevelItemCount() ? topLevelItem(file) : new QTreeWidgetItem(this);
  QFont bold = font();
  bold.setBold(true);
  parent->setFont(0, bold);
  parent->setText(0, title);
  parent->setToolTip(0, plainTooltip(path));
  parent->setFirstColumnSpanned(true);
  parent->setExpanded(true);

  const int count = conversion ? std::ssize(conversion->kernels) : 0;
  while (parent->childCount() > count) delete parent->takeChild(count);
  for (int place = 0; place < count; ++place) {
    QTreeWidgetItem* row = place < parent->childCount() ? parent->child(place) : new QTreeWidgetItem(parent);
    const KernelResult& kernel = conversion->kernels[place];
    const Status status = statusOf(&kernel, freshness);
    row->setText(0, toQt(kernel.fullName()));
    row->setIcon(0, iconOf(status.tone));
    row->setToolTip(0, plainTooltip(row->text(0) + "\n" + status.detail));
    row->setText(1, status.word + " ");
    row->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
    row->setForeground(1, currentTheme().colourOf(status.tone));
  }
}

void KernelList::removeFile(int file) {
  const QSignalBlocker notTheUsersChoice(this);
  delete takeTopLevelItem(file);
}

void KernelList::setChosen(int file, int kernel) {
  const QSignalBlocker notTheUsersChoice(this);
  QTreeWidgetItem* parent = topLevelItem(file);
  setCurrentItem(kernel < 0 ? parent : parent->child(kernel));
}

} // namespace tilescope::views
