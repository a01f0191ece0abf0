#include "views/project/item_list.h"

#include "views/common/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>

namespace tilescope::views {

using Key = project::Edit::Key;

QString textOf(const project::Item& item) {
  if (item.key == Key::Launch) return toQt(item.kernel);
  return (item.key == Key::Undefine ? "-U " : "") + toQt(item.value);
}

ItemList::ItemList(const QString& title, const QString& name, const QString& example, QWidget* parent)
    : QWidget(parent), rows_(new QVBoxLayout), adding_(new QHBoxLayout), field_(new QLineEdit(this)) {
  QLabel* heading = headingLabel(this, {}, 1);
  heading->setText(title);
  field_->setObjectName(name);
  field_->setProperty("search", true);
  field_->setAccessibleName("Add to " + title);
  field_->setPlaceholderText(example);
  field_->setToolTip("Type one, and press Enter to add it");
  field_->setHidden(example.isEmpty());
  adding_->addWidget(field_, 1);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(2);
  column->addWidget(heading);
  column->addLayout(rows_);
  column->addLayout(adding_);
  rows_->setSpacing(0);
  connect(field_, &QLineEdit::returnPressed, this, [this] {
    if (const QString text = field_->text().trimmed(); !text.isEmpty()) added(text);
  });
}

void ItemList::addButton(QWidget* button) { adding_->addWidget(button); }

void ItemList::setItems(const std::vector<project::Item>& items,
                        const std::function<bool(const project::Item&)>& isShared) {
  setVisible(!items.empty() || !field_->isHidden());
  QStringList texts;
  for (const project::Item& item : items) texts << textOf(item) << toQt(item.entry.value_or(""));
  if (std::exchange(shown_, texts) == texts) return;
  while (rows_->count() > 0) delete rows_->itemAt(0)->widget();
  for (const project::Item& item : items) {
    auto* row = new QWidget(this);
    QLabel* text = plainLabel(row, "item");
    text->setText(textOf(item));
    text->setToolTip(plainTooltip(toQt(item.value)));
    text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QLabel* reach = plainLabel(row, "reach");
    reach->setProperty("muted", true);
    reach->setWordWrap(false);
    if (isShared(item)) reach->setText(item.entry->empty() ? "all files" : toQt(*item.entry));
    QToolButton* remove = signButton(row, "remove " + textOf(item), "×", "Remove");
    connect(remove, &QToolButton::clicked, this, [this, item] { removed(item); });
    auto* line = new QHBoxLayout(row);
    line->setContentsMargins(4, 0, 0, 0);
    line->addWidget(text, 1);
    line->addWidget(reach);
    line->addWidget(remove);
    rows_->addWidget(row);
  }
}

} // namespace tilescope::views
