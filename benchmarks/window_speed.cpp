// Measures the window against its goals: `window_speed [start] [typing] [file] [folder] [memory]`; all by default.

#include "app/window/documents.h"
#include "app/window/file_commands.h"
#include "app/window/main_window.h"
#include "app/window/workspace.h"
#include "core/gallery/gallery.h"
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
#include <unistd.h>

namespace {

using namespace tilescope;

double threadMs() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

/// Times each event that the GUI thread handles, in its own processor time, which other programs do not disturb.
class TimedApplication : public QApplication {
public:
  using QApplication::QApplication;

  double longestMs = 0;

  bool notify(QObject* receiver, QEvent* event) override {
    if (QThread::currentThread() != thread() || isInside_) return QApplication::notify(receiver, event);
    isInside_ = true;
    const double began = threadMs();
    const bool handled = QApplication::notify(receiver, event);
    longestMs = std::max(longestMs, threadMs() - began);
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

  double typingMs() {
    openExample();
    std::vector<double> times;
    for (int edit = 0; edit < 21; ++edit) {
      type();
      waitFor([&] { return !document().isBeingTyped(); });
      QElapsedTimer clock;
      clock.start();
      waitFor([&] { return document().freshness() != views::Freshness::Converting; });
      QApplication::processEvents(); // Paints it.
      times.push_back(clock.nsecsElapsed() / 1e6);
      settle();
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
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

double longestStall(TimedApplication& application, void (Session::*work)()) {
  Session session;
  application.longestMs = 0;
  (session.*work)();
  return application.longestMs;
}

} // namespace

int main(int argc, char** argv) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  TimedApplication application(argc, argv);
  const auto wants = [&](const char* part) { return argc == 1 || QApplication::arguments().contains(part); };
  if (argc > 1 && wants("only-start")) return Session(), 0;
  if (wants("start")) report("a whole process that paints the first window", startMs(), 1000, "ms");
  if (wants("typing")) report("from the typing pause to the painted code, median", Session().typingMs(), 100, "ms");
  if (wants("file"))
    report("longest event of the GUI thread, 5,000 lines", longestStall(application, &Session::editLongFile), 50, "ms");
  if (wants("folder"))
    report("longest event of the GUI thread, 500 files", longestStall(application, &Session::openFolder), 50, "ms");
  if (wants("memory")) report("resident memory gained over 1,000 edits", Session().growthOverEdits(), 10, "MB");
}
