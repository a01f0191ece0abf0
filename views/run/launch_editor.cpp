#include "views/run/launch_editor.h"

#include "core/convert/conversion.h"
#include "views/project/launch_in_use.h"

#include <QFileInfo>

namespace tilescope::views {
namespace {

QString outlineFor(const KernelResult& kernel) {
  QStringList parameters;
  for (const Parameter& parameter : kernel.parameters)
    parameters << toQt(parameter.spelling + " " + parameter.name).simplified();
  return QString("// Anything that you leave out is inferred. The kernel's parameters are: %1\n// For example: "
                 "\"grid\": [\"cdiv(n, 256)\"], \"args\": {\"n\": 1048576, \"x\": {\"count\": \"n\", \"uniform\": [-1, "
                 "1]}}\n{\"format\": 1,\n \"args\": {}}\n")
      .arg(parameters.join(", "));
}

} // namespace

LaunchEditor::LaunchEditor(QWidget* parent) : QPlainTextEdit(parent) {
  setObjectName("runLaunch");
  setAccessibleName("The launch to run");
  setFrameShape(NoFrame);
  setTabChangesFocus(true);
  onThemeChange(this, [this] { setFont(codeFont()); });
}

void LaunchEditor::present(const Subject& subject) {
  if (subject.kernel == nullptr) return;
  if (isEdited())
    edits_[kernel_] = {first_, toPlainText()};
  else
    edits_.remove(kernel_);
  kernel_ = subject.path + '\n' + toQt(subject.kernel->fullName());
  const LaunchInUse inUse = launchInUse(subject);
  isOutline_ = inUse.text.empty();
  folder_ = isOutline_ ? QFileInfo(subject.path).path() : toQt(inUse.folder);
  first_ = QTextDocument(isOutline_ ? outlineFor(*subject.kernel) : toQt(inUse.text)).toPlainText();
  // Sizes that were set elsewhere since are newer than the edits here.
  if (edits_.value(kernel_).first != first_) edits_.remove(kernel_);
  if (const QString shown = edits_.value(kernel_, {first_, first_}).second; shown != toPlainText()) setPlainText(shown);
}

tl::expected<std::optional<sim::LaunchFile>, std::string> LaunchEditor::launch() const {
  if (isOutline_ && !isEdited()) return std::nullopt;
  return sim::parseLaunchFile(toPlainText().toStdString(), folder_.toStdString()).map([](sim::LaunchFile file) {
    return std::optional(std::move(file));
  });
}

} // namespace tilescope::views
