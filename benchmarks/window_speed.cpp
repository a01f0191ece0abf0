// Measures the window against its goals: `window_speed [start] [typing] [file] [folder] [memory]`; all by default.
// `window_speed PATH...` opens those files or folders, and goes through their kernels, the panels and an edit.

#include "app/window/documents.h"
#include "app/window/file_commands.h"
#include "app/window/main_window.h"
#include "app/window/workspace.h"
#include "core/gallery/gallery.h"
#include "views/common/panel_dock.h"
#include "views/source/source_editor.h"

#include <QApplication>
#include <QDir>
#include <QElapsedTimer>
#include <QKeyEvent>
#include <QProcess>
#include <QTemporaryDir>
#include <QThread>

#include <ctime>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

namespace {

using namespace tilescope;

double threadMs() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

/// Of this process, of the children that have ended, and of the running parser.
double processorMs() {
  const auto wordsOf = [](const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll().simplified().split(' ') : QByteArrayList();
  };
  double total = 0;
  for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage used{};
    getrusage(who, &used);
    total +=
        (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1e3 + (used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e3;
  }
  for (const QString& process : QDir("/proc").entryList({"[0-9]*"}, QDir::Dirs))
    if (const QByteArrayList stat = wordsOf("/proc/" + process + "/stat"); stat.value(3).toInt() == getpid())
      total += (stat[13].toDouble() + stat[14].toDouble()) * 1e3 / sysconf(_SC_CLK_TCK);
  return total;
}

double medianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Times each event that the GUI thread handles, in its own processor time, which other programs do not disturb.
class TimedApplication : public QApplication {
public:
  using QApplication::QApplication;

  double longestMs = 0;
  QString longestEvent;

  bool notify(QObject* receiver, QEvent* event) override {
    if (QThread::currentThread() != thread() || isInside_) return QApplication::notify(receiver, event);
    isInside_ = true;
    const char* receiverType = receiver->metaObject()->className(); // The event may delete it.
    const int type = event->type();
    const double began = threadMs();
    const bool handled = QApplication::notify(receiver, event);
    if (const double took = threadMs() - began; took > longestMs) {
      longestMs = took;
      longestEvent = QString("event %1 for a %2").arg(type).arg(receiverType);
    }
    isInside_ = false;
    return handled;
  }

private:
  bool isInside_ = false;
};

void report(std::string_view what, double measured, double goal, std::string_view unit) {
  fmt::print("{:<58} {:>7.4g} {:<2}  {:.2f} of the goal of {:g}\n", what, measured, unit, measured / goal, goal);
  std::fflush(stdout);
}

double residentMegabytes() {
  QFile file("/proc/self/statm");
  return file.open(QIODevice::ReadOnly) ? file.readAll().split(' ')[1].toDouble() * getpagesize() / 1e6 : 0;
}

class Session {
public:
  Session() {
    window_.show();
    QApplication::processEvents();
  }

  void typeInExample() {
    openExample();
    reportTyping(21);
  }

  /// Later edits interrupt the check, as a user's do.
  void reportTyping(int edits) {
    std::vector<double> waits;
    std::vector<double> work;
    for (int edit = 0; edit < edits; ++edit) {
      type();
      const double before = processorMs();
      waitFor([&] { return !document().isBeingTyped(); });
      QElapsedTimer clock;
      clock.start();
      waitFor([&] { return document().freshness() != views::Freshness::Converting; });
      QApplication::processEvents(); // Paints it.
      waits.push_back(clock.nsecsElapsed() / 1e6);
      work.push_back(processorMs() - before);
    }
    report("from the typing pause to the painted code, median", medianOf(waits), 100, "ms");
    report("processor time from the key to the painted code, median", medianOf(work), 100, "ms");
  }

  void editLongFile() {
    QByteArray text;
    for (int copy = 0; text.count('\n') < 5000; ++copy)
      text += "namespace n" + QByteArray::number(copy) + " {\n" + source(copy) + "}\n";
    window_.files().open({write("long.cu", text)});
    settle();
    for (const char* panel : {"problems", "threads", "memory"}) {
      window_.workspace().raisePanel(panel);
      window_.workspace().editor()->moveCaret(4990, 1);
      settle();
    }
    type();
    settle();
  }

  void openFolder() {
    for (int file = 0; file < 500; ++file) write(QString("k%1.cu").arg(file), source(file));
    window_.files().open({folder_.path().toStdString()});
    settle();
  }

  void open(const std::string& path) {
    window_.files().open({path});
    settle();
  }

  void visitKernels() {
    for (int file = 0; file < window_.documents().count(); ++file) {
      inEvent([&] { window_.documents().makeCurrent(file); });
      const int kernels = document().shown() ? std::ssize(document().shown()->kernels) : 0;
      for (int step = 1; kernels > 0 && step <= 4; ++step)
        inEvent([&] { document().chooseKernel((kernels - 1) * step / 4); });
    }
  }

  QStringList panels() const {
    QStringList names;
    for (const QObject* dock : window_.workspace().docks()) names << dock->objectName();
    return names;
  }

  void show(const QString& panel) {
    inEvent([&] { window_.workspace().raisePanel(panel); });
  }

  double growthOverEdits() {
    openExample();
    double warm = 0;
    for (int edit = 0; edit < 1100; ++edit) {
      if (edit == 100) warm = residentMegabytes();
      type();
      document().hurry();
      settle();
    }
    return residentMegabytes() - warm;
  }

private:
  static QByteArray source(int number) {
    constexpr const char* names[] = {"simple", "tree_reduction", "transpose", "warp_shuffle", "stencil_2d_5pt"};
    return QByteArrayView(gallery::find(names[number % std::size(names)])->source).toByteArray();
  }

  static void waitFor(const std::function<bool()>& condition) {
    while (!condition()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }

  window::Document& document() const { return *window_.documents().current(); }

  void settle() const {
    waitFor([&] { return window_.isIdle(); });
    QApplication::processEvents();
  }

  /// So that it is timed, as a click would be.
  void inEvent(const std::function<void()>& command) {
    QMetaObject::invokeMethod(&window_, command, Qt::QueuedConnection);
    QApplication::processEvents();
    settle();
  }

  void openExample() {
    window_.files().openExample("tree_reduction");
    settle();
  }

  /// Adds a space, or takes it away again.
  void type() {
    const bool adds = (keys_++ % 2) == 0;
    QKeyEvent key(QEvent::KeyPress, adds ? Qt::Key_Space : Qt::Key_Backspace, {}, adds ? " " : "");
    QApplication::sendEvent(window_.workspace().editor(), &key);
  }

  std::string write(const QString& name, const QByteArray& text) const {
    QFile file(folder_.filePath(name));
    if (file.open(QIODevice::WriteOnly)) file.write(text);
    return file.fileName().toStdString();
  }

  QTemporaryDir folder_;
  window::MainWindow window_{{}, folder_.filePath("window.ini")};
  int keys_ = 0;
};

double startMs() {
  QElapsedTimer clock;
  clock.start();
  QProcess::execute(QApplication::applicationFilePath(), {"only-start"});
  return clock.elapsed();
}

void reportStall(TimedApplication& application, const std::string& what, const std::function<void()>& work) {
  application.longestMs = 0;
  work();
  report("longest event of the GUI thread, " + what, application.longestMs, 50, "ms");
  if (application.longestMs > 50) fmt::print("  {}\n", application.longestEvent.toStdString());
}

void measurePath(TimedApplication& application, const std::string& path) {
  fmt::print("{}\n", path);
  Session session;
  const auto timed = std::bind_front(reportStall, std::ref(application));
  timed("opening and converting", [&] { session.open(path); });
  timed("choosing kernels", [&] { session.visitKernels(); });
  for (const QString& panel : session.panels()) timed("showing " + panel.toStdString(), [&] { session.show(panel); });
  timed("typing", [&] { session.reportTyping(5); });
}

} // namespace

int main(int argc, char** argv) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  TimedApplication application(argc, argv);
  const auto wants = [&](const char* part) { return argc == 1 || QApplication::arguments().contains(part); };
  if (argc > 1 && wants("only-start")) return Session(), 0;
  for (int place = 1; place < argc; ++place)
    if (const QString word = argv[place]; word.contains('/') || word.contains('.'))
      measurePath(application, argv[place]);
  if (wants("start")) report("a whole process that paints the first window", startMs(), 500, "ms");
  if (wants("typing")) Session().typeInExample();
  for (const auto& [part, what, work] :
       {std::tuple("file", "5,000 lines", &Session::editLongFile), {"folder", "500 files", &Session::openFolder}}) {
    if (!wants(part)) continue;
    Session session;
    reportStall(application, what, std::bind_front(work, &session));
  }
  if (wants("memory")) report("resident memory gained over 1,000 edits", Session().growthOverEdits(), 10, "MB");
}
