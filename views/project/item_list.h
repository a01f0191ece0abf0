#pragma once

#include "core/project/edits.h"

#include <QWidget>

#include <functional>

class QHBoxLayout;
class QLineEdit;
class QVBoxLayout;

namespace tilescope::views {

/// "-U NDEBUG" for a macro that is undefined, and a launch's kernel.
QString textOf(const project::Item& item);

/// Some of what the project file says, under a title. Each has a button that removes it, and a field adds another.
class ItemList : public QWidget {
public:
  /// Without an `example` there is no field, and the list is hidden while it is empty.
  ItemList(const QString& title, const QString& name, const QString& example, QWidget* parent);

  /// An item `isShared` if it holds for other files too.
  void setItems(const std::vector<project::Item>& items, const std::function<bool(const project::Item&)>& isShared);
  QLineEdit* field() const { return field_; }
  void addButton(QWidget* button);

  std::function<void(const QString& text)> added;
  std::function<void(project::Item)> removed;

private:
  QVBoxLayout* rows_;
  QHBoxLayout* adding_;
  QLineEdit* field_;
  QStringList shown_;
};

} // namespace tilescope::views
