#include "app/cli/commands.h"
#include "app/files/files.h"
#include "app/window/main_window.h"
#include "views/common/theme.h"

#include <QApplication>
#include <QFileInfo>
#include <QTimer>

namespace {

using namespace tilescope;

bool hasDisplay() {
  return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                             [](const char* name) { return !qEnvironmentVariableIsEmpty(name); });
}

void saveWhenIdle(window::MainWindow& window, const std::string& path) {
  auto* timer = new QTimer(&window);
  QObject::connect(timer, &QTimer::timeout, &window, [&window, path] {
    if (!window.isIdle()) return;
    QApplication::processEvents(); // The last result's layout.
    const bool saved = window.grab().save(QString::fromStdString(path), "PNG");
    QApplication::exit(saved ? cli::Done : cli::complain("cannot write " + path));
  });
  timer->start(200);
}

} // namespace

int main(int argc, char** argv) {
  const auto call = cli::parseCommandLine(argc, argv);
  if (!call) return call.error();
  if (call->command != cli::Invocation::Command::Window) return cli::runCommand(*call);
  for (const std::string& path : call->paths) {
    if (path != "-" && !QFileInfo(QString::fromStdString(path)).isReadable())
      return cli::complain("'" + path + "' is neither a command nor a file that can be read (see --help)");
    if (files::isSameFile(path, call->screenshot) || files::isSourceFile(call->screenshot))
      return cli::complain("the screenshot would replace the source file " + call->screenshot);
  }
  if (!hasDisplay()) {
    if (call->screenshot.empty()) return cli::complain("the window needs a display; convert, check and analyze do not");
    qputenv("QT_QPA_PLATFORM", "offscreen");
  }

  int qtArguments = 1;
  QApplication application(qtArguments, argv);
  QApplication::setApplicationName("tilescope");
  views::applyTheme(application);
  window::MainWindow window(call->options);
  window.show();
  const QStringList failures = window.open(call->paths);
  if (!call->panel.empty()) window.raisePanel(QString::fromStdString(call->panel));
  if (call->screenshot.empty()) {
    window.reportFailures(failures);
  } else {
    if (!failures.isEmpty()) return cli::complain(failures.join("; ").toStdString());
    saveWhenIdle(window, call->screenshot);
  }
  return QApplication::exec();
}
