#include "app/cli/commands.h"
#include "app/cli/outputs.h"
#include "app/files/files.h"
#include "app/window/documents.h"
#include "app/window/drafts.h"
#include "app/window/file_commands.h"
#include "app/window/main_window.h"
#include "app/window/termination.h"
#include "app/window/workspace.h"
#include "views/common/panel_dock.h"
#include "views/lesson/lesson.h"

#include <QApplication>
#include <QBuffer>
#include <QFileInfo>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <QTimer>

namespace {

using namespace tilescope;

bool hasDisplay() {
  return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                             [](const char* name) { return !qEnvironmentVariableIsEmpty(name); });
}

void saveWhenIdle(window::MainWindow& window, const output::Writer& writer, const std::string& path) {
  auto* timer = new QTimer(&window);
  QObject::connect(timer, &QTimer::timeout, &window, [&window, writer, path] {
    if (window.isIdle()) QApplication::processEvents(); // The last result's layout, which may start more work.
    if (!window.isIdle()) return;
    QBuffer png;
    if (!window.grab().save(&png, "PNG"))
      return QApplication::exit(cli::complain("cannot take a screenshot of the window"));
    QApplication::exit(cli::statusOf(writer.write(path, output::Kind::Screenshot, png.data().toStdString())));
  });
  timer->start(200);
}

void arrangePanels(window::Workspace& workspace, const cli::Invocation& call) {
  if (!call.layout.empty()) workspace.layouts().choose(QString::fromStdString(call.layout));
  views::PanelDock* dock = workspace.dock(QString::fromStdString(call.panel));
  if (!dock) return;
  workspace.raisePanel(dock->objectName());
  if (call.enlarge) workspace.layouts().toggleEnlarged(dock);
}

/// Opens what the call names. Gives what is wrong with it, if anything is.
std::string follow(window::MainWindow& window, const cli::Invocation& call) {
  if (!call.theme.empty())
    window.useScheme(call.theme == "dark" ? views::Look::Scheme::Dark : views::Look::Scheme::Light);
  window.show();
  const int firstExample = window.documents().count();
  for (const std::string& name : call.examples)
    if (!window.files().openExample(QString::fromStdString(name)))
      return "the gallery has no kernel named '" + name + "'";
  if (window.documents().count() > firstExample) window.documents().makeCurrent(firstExample);
  const qsizetype lessons = window.workspace().lessons().size();
  if (call.lesson > lessons) return "there are only " + std::to_string(lessons) + " lessons";
  if (call.lesson > 0) window.files().openLesson(call.lesson - 1);
  window.files().open(call.paths);

  // The panels have their places once the first document shows.
  const auto arrange = [&] { arrangePanels(window.workspace(), call); };
  if (window.documents().current())
    arrange();
  else
    QObject::connect(&window.documents(), &window::Documents::currentChanged, &window, arrange,
                     static_cast<Qt::ConnectionType>(Qt::QueuedConnection | Qt::SingleShotConnection));
  return {};
}

} // namespace

int main(int argc, char** argv) {
  const auto call = cli::parseCommandLine(argc, argv);
  if (!call) return call.error();
  if (call->command != cli::Invocation::Command::Window) return cli::runCommand(*call);
  output::Writer writer = cli::writerFor(*call, {});
  for (const std::string& path : call->paths) {
    if (path != "-" && !QFileInfo(QString::fromStdString(path)).isReadable())
      return cli::complain("'" + path + "' is neither a command nor a file that can be read (see --help)");
    writer.protect(path);
    writer.protect(sim::launchPathBeside(path));
  }
  if (files::isSourceFile(call->screenshot))
    return cli::complain("the screenshot would overwrite the source file " + call->screenshot);
  if (const auto allowed = writer.check(call->screenshot, output::Kind::Screenshot); !allowed)
    return cli::statusOf(allowed);
  if (!hasDisplay()) {
    if (call->screenshot.empty())
      return cli::complain(
          "no display was found for the window; the convert, check and analyze commands work without one");
    qputenv("QT_QPA_PLATFORM", "offscreen");
  }

  int qtArguments = 1;
  QApplication application(qtArguments, argv);
  QApplication::setApplicationName("tilescope");
  QApplication::setDesktopFileName("tilescope");
  // A screenshot neither depends on what the window remembers, nor changes it.
  const std::optional<QTemporaryDir> blank =
      call->screenshot.empty() ? std::nullopt : std::make_optional<QTemporaryDir>();
  const QString folder = blank ? blank->path() : QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation);
  window::MainWindow window(call->options, folder + "/window.ini");
  window::beforeTermination(&window, [&window] { window.drafts().saveNow(); });
  if (!call->screenshot.empty()) {
    window.files().opener().failed = [](const QStringList& failures) {
      QApplication::exit(cli::complain(failures.join("; ").toStdString()));
    };
    saveWhenIdle(window, writer, call->screenshot);
  }
  if (const std::string fault = follow(window, *call); !fault.empty()) return cli::complain(fault);
  return QApplication::exec();
}
