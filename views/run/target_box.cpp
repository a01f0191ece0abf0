#include "views/run/target_box.h"

#include <QLineEdit>
#include <QSettings>

namespace tilescope::views {
namespace {

constexpr const char* here = "This machine";
constexpr const char* targetsKey = "run/targets";
constexpr const char* currentKey = "run/target";
constexpr int mostTargets = 10;

} // namespace

TargetBox::TargetBox(QSettings& settings, QWidget* parent) : QComboBox(parent), settings_(settings) {
  setObjectName("runTarget");
  setAccessibleName("Where to run");
  setToolTip("Where to run: this machine, or a command prefix such as 'ssh host' or 'srun --gpus=1'");
  setEditable(true);
  setInsertPolicy(NoInsert);
  setCompleter(nullptr);
  setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
  setMinimumContentsLength(8);
  lineEdit()->setPlaceholderText("ssh host");
  refill(settings.value(targetsKey).toStringList(), settings.value(currentKey).toString());
}

run::Target TargetBox::target() const {
  const QString text = currentText().trimmed();
  return {text == here ? "" : text.toStdString()};
}

void TargetBox::remember() {
  const QString current = QString::fromStdString(target().via);
  QStringList targets = settings_.value(targetsKey).toStringList();
  targets.removeAll(current);
  if (!current.isEmpty()) targets.prepend(current);
  refill(targets.mid(0, mostTargets), current);
}

void TargetBox::forget() {
  QStringList targets = settings_.value(targetsKey).toStringList();
  targets.removeAll(QString::fromStdString(target().via));
  refill(targets, {});
}

void TargetBox::refill(const QStringList& targets, const QString& current) {
  if (targets != settings_.value(targetsKey).toStringList()) settings_.setValue(targetsKey, targets);
  if (current != settings_.value(currentKey).toString()) settings_.setValue(currentKey, current);
  clear();
  addItems(QStringList{here} + targets);
  setCurrentIndex(static_cast<int>(targets.indexOf(current)) + 1);
}

} // namespace tilescope::views
