#pragma once

#include "core/triage/triage.h"

#include <QString>

class QTreeWidget;
class QTreeWidgetItem;
class QWidget;

// What the lists of the Kernels panel share.

namespace tilescope::views {

enum KernelRole {
  KeyRole = Qt::UserRole, ///< What tells a row from the others: a path, a definition or an example's name.
  WordsRole,              ///< What a search finds besides the row's name.
  FileRole,
  PlaceRole ///< Among its file's kernels. Only the rows of kernels and instantiations have one.
};

/// A tree whose first column has names, which are shortened to what tells them apart, and each kernel's state.
QTreeWidget* kernelTree(QWidget* parent, const QString& name, const QStringList& headings);

/// Fills in the first column. A click on the row means `chosen`. `isStale` is for a result of an earlier text.
void showKernel(QTreeWidgetItem& row, const triage::Kernel& kernel, const triage::Instantiation& chosen, bool isStale);
void showInstantiation(QTreeWidgetItem& row, const triage::Instantiation& instantiation, bool isStale);

void embolden(QTreeWidgetItem& row);
/// Hides the rows that lack the text, unless a row above or below them has it. Says whether this one shows.
bool showMatches(QTreeWidgetItem& row, const QString& text);

} // namespace tilescope::views
