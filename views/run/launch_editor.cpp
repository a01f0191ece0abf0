#include "views/run/launch_editor.h"

#include "core/base/decoding.h"
#include "core/convert/conversion.h"
#include "core/gallery/gallery.h"
#include "core/os/files.h"

#include <QDir>
#include <QFileInfo>

namespace tilescope::views {
namespace {

/// The first that is for this kernel, of those that are meant for timing and then the usual one.
std::optional<QString> launchTextOf(const Subject& subject) {
  const QFileInfo source(subject.path);
  const gallery::Entry* example =
      source.isAbsolute() ? nullptr : gallery::find(source.completeBaseName().toStdString());
  std::vector<std::string> texts;
  if (example != nullptr) texts = {std::string(example->largeLaunch), std::string(example->smallLaunch)};
  if (source.isAbsolute())
    for (const char* suffix : {".large.json", ".launch.json"})
      if (auto text = os::readFile(source.dir().filePath(source.completeBaseName() + suffix).toStdString()))
        texts.push_back(std::move(*text));
  for (const std::string& text : texts) {
    const auto file = sim::parseLaunchFile(text, source.path().toStdString());
    // An invalid one is shown too, so that it can be fixed.
    if (!file || sim::launchOfKernel(*file, subject.kernel->fullName()) != nullptr)
      return toQt(decodeText(text).value_or(DecodedText()).text);
  }
  return std::nullopt;
}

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
  const bool isEdited = toPlainText() != first_;
  if (isEdited)
    edits_[kernel_] = toPlainText();
  else
    edits_.remove(kernel_);
  kernel_ = subject.path + '\n' + toQt(subject.kernel->fullName());
  folder_ = QFileInfo(subject.path).path();
  const std::optional<QString> text = launchTextOf(subject);
  isOutline_ = !text;
  first_ = QTextDocument(text.value_or(outlineFor(*subject.kernel))).toPlainText();
  if (const QString shown = edits_.value(kernel_, first_); shown != toPlainText()) setPlainText(shown);
}

tl::expected<std::optional<sim::LaunchFile>, std::string> LaunchEditor::launch() const {
  if (isOutline_ && toPlainText() == first_) return std::nullopt;
  return sim::parseLaunchFile(toPlainText().toStdString(), folder_.toStdString()).map([](sim::LaunchFile file) {
    return std::optional(std::move(file));
  });
}

} // namespace tilescope::views
