#include "core/convert/converter.h"
#include "core/os/files.h"
#include "core/run/protocol/job_folder.h"
#include "views/run/run_pages.h"
#include "views/run/run_panel.h"

#include <QAction>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>

using namespace tilescope;
using namespace tilescope::views;

namespace {

constexpr int patience = 120'000;

QString recorded(const QString& name) { return TILESCOPE_TESTS_DIR "/run/recorded/" + name + ".json"; }

/// A panel on a copy of the saxpy case.
struct Bench {
  Bench() {
    const std::string text = os::readFile(TILESCOPE_TESTS_DIR "/cases/saxpy/kernel.cu").value();
    const QString path = folder.filePath("saxpy.cu");
    const auto options = std::make_shared<ConvertOptions>(ConvertOptions{.inspect = true});
    const auto conversion = std::make_shared<Conversion>(Converter().convert({text, path.toStdString()}, *options));
    subject = {.conversion = conversion,
               .latest = conversion,
               .kernel = &conversion->kernels.at(0),
               .freshness = Freshness::Fresh,
               .path = path,
               .text = QByteArray::fromStdString(text),
               .options = options};
    panel.resize(760, 380);
    panel.show();
    panel.setOnScreen(true);
    panel.present(subject);
  }

  template <class Widget>
  Widget& child(const char* name) const {
    return *static_cast<Widget*>(panel.findChild<QObject*>(name));
  }
  QString banner() const { return child<QLabel>("runHeadline").text() + "\n" + child<QLabel>("runDetail").text(); }
  const run::Chart& chart(const char* name) const { return child<ChartView>(name).chart(); }

  void choose(const QString& kernel) const {
    auto& kernels = child<QComboBox>("runKernels");
    kernels.setCurrentIndex(kernels.findText(kernel));
    Q_EMIT kernels.activated(kernels.currentIndex());
  }

  /// Runs behind a script that stands in for `ssh host`.
  void runVia(const std::string& script) const {
    const QString path = folder.filePath("host.sh");
    QVERIFY(os::replaceFile(path.toStdString(), script).has_value());
    child<QComboBox>("runTarget").setCurrentText("sh " + path);
    child<QPushButton>("runButton").click();
  }

  /// $TILESCOPE_PICTURES names a folder to look at the plots in.
  void picture(const QString& name) {
    if (const QString to = qEnvironmentVariable("TILESCOPE_PICTURES"); !to.isEmpty()) {
      QCoreApplication::processEvents();
      panel.grab().save(to + "/" + name + ".png");
    }
  }

  QTemporaryDir folder;
  QSettings settings{folder.filePath("settings.ini"), QSettings::IniFormat};
  Selection selection;
  Subject subject;
  RunPanel panel{selection, settings};
};

} // namespace

class RunPanelTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void initTestCase() { applyTheme(*qApp, {Look::Scheme::Light}); }

  void beforeAnyRunItShowsTheModelledRoofline() {
    Bench bench;
    QVERIFY(!bench.panel.isRunning());
    // The inferred launch is too small to say anything, so the model is of the one that a run would time.
    const QLabel& note = bench.child<QLabel>("modelNote");
    QTRY_VERIFY_WITH_TIMEOUT(note.text().endsWith("limited by device memory"), patience);
    QCOMPARE(bench.chart("roofline").series.at(0).name, "original, modelled");
    auto& pages = bench.child<RunPages>("runPages");
    pages.setCurrentIndex(RunPages::Launch);
    pages.launch().setPlainText(R"({"format": 1, "grid": [1], "args": {"n": 100}})");
    pages.setCurrentIndex(RunPages::Roofline);
    QTRY_VERIFY_WITH_TIMEOUT(note.text().endsWith("limited by launch"), patience);
    QVERIFY(!bench.chart("time").whyEmpty.empty());
    bench.picture("before");
  }

  void aRecordedRunFillsEveryPlot() {
    Bench bench;
    bench.panel.openRun(recorded("native"));
    QVERIFY2(bench.banner().contains("5 of 5 native kernels"), qPrintable(bench.banner()));
    bench.panel.openRun(recorded("tuned"));
    const run::Results results = run::readResults(recorded("tuned").toStdString()).value();
    const run::LaunchRun& launch = results.kernels.at(0).launches.at(0);
    QVERIFY2(bench.banner().startsWith("Saved run. saxpy: matches"), qPrintable(bench.banner()));
    QCOMPARE(bench.chart("time").bars.at(0).value, launch.original.timing.value().median);
    const run::Series& original = bench.chart("bandwidth").series.at(0);
    QCOMPARE(original.points.size(), results.kernels.at(0).launches.size());
    QCOMPARE(original.points.back().y, 12.0 * (1 << 26) / launch.original.timing.value().median / 1e3);
    QCOMPARE(bench.chart("roofline").series.at(0).points.at(0).x, 2.0 / 12);
    QCOMPARE(bench.chart("tuning").cells.size(), launch.conversions.size());
    QCOMPARE(bench.chart("native").bars.size(), 5);

    auto& pages = bench.child<RunPages>("runPages");
    for (const char* kernel : {"saxpy", "hgemm"}) {
      bench.choose(kernel);
      for (int page = 0; page < pages.count(); ++page) {
        pages.setCurrentIndex(page);
        bench.picture(kernel + pages.tabText(page));
      }
    }
    bench.choose("hgemm");
    pages.setCurrentIndex(RunPages::Tuning);
    bench.panel.resize(480, 290);
    QCoreApplication::processEvents();
    bench.picture("narrowTuning");
    QVERIFY(toSvg(pages.picture()).contains("warps=8") && !toSvg(pages.picture()).contains("num_worker"));
    pages.setCurrentIndex(RunPages::Roofline);
    QVERIFY(toSvg(pages.picture()).contains("FLOP per byte"));
  }

  void plantedFaultsAreShownAsSuch_data() {
    QTest::addColumn<QString>("words");
    QTest::newRow("wrong") << "wrong: differs\nThe conversion: y[0] is";
    QTest::newRow("stray") << "stray: out of bounds\nThe conversion: it wrote to y[1000]";
    QTest::newRow("hanging") << "hanging: timed out\nThe conversion: it had not ended";
    QTest::newRow("overrun") << "overrun: out of bounds\nThe original: it wrote to y[1000]";
    QTest::newRow("endless") << "endless: timed out\nThe original: it had not ended";
    QTest::newRow("huge") << "huge: out of memory";
  }

  void plantedFaultsAreShownAsSuch() {
    QFETCH(QString, words);
    Bench bench;
    bench.panel.openRun(recorded("faults"));
    bench.choose(QTest::currentDataTag());
    QVERIFY2(bench.banner().contains(words), qPrintable(bench.banner()));
    bench.picture("fault");
  }

  void aPinnedRunStaysBesideTheNext() {
    Bench bench;
    bench.panel.openRun(recorded("cases"));
    bench.child<QAction>("pinRun").trigger();
    QCOMPARE(bench.chart("time").bars.size(), 3);
    bench.panel.openRun(recorded("tuned"));
    QCOMPARE(std::ranges::count(bench.chart("time").bars, true, &run::Bar::isFaint), 3);
    applyTheme(*qApp, {Look::Scheme::Dark});
    bench.child<RunPages>("runPages").setCurrentIndex(RunPages::Time);
    bench.picture("pinned");
    applyTheme(*qApp, {Look::Scheme::Light});
  }

  void aFileThatIsNoRunIsRefusedAndTheLastStays() {
    Bench bench;
    bench.panel.openRun(recorded("cases"));
    bench.panel.openRun(TILESCOPE_TESTS_DIR "/cases/saxpy/launch.json");
    QVERIFY(bench.banner().contains("is not the results of a run"));
    QCOMPARE(bench.chart("time").bars.size(), 3);
  }

  void aFaultyLaunchStartsNothing() {
    Bench bench;
    bench.child<LaunchEditor>("runLaunch").setPlainText(R"({"gird": [1]})");
    bench.child<QPushButton>("runButton").click();
    QVERIFY(!bench.panel.isRunning());
    QVERIFY(bench.banner().contains("gird"));
  }

  void aRunIsOfTheEditedLaunchAndAgesWithTheText() {
    Bench bench;
    bench.child<LaunchEditor>("runLaunch").setPlainText(R"({"args": {"n": 4321}})");
    bench.runVia(R"(echo '{"progress": "started"}'; read -r shell; head -n 1 > "$0.job"
      echo '{"machine": {"card": {"name": "A"}}, "is_last": true, "kernel": {"name": "saxpy", "launches": [{"conversions": [{"outcome": {"status": "matches"}}]}]}}')");
    QTRY_VERIFY_WITH_TIMEOUT(!bench.panel.isRunning(), patience);
    QVERIFY2(bench.banner().startsWith("saxpy: matches"), qPrintable(bench.banner()));
    QVERIFY(toQt(os::readFile(bench.folder.filePath("host.sh.job").toStdString()).value()).contains("n = 4321"));
    bench.subject.text += "\n";
    bench.panel.present(bench.subject);
    QVERIFY(bench.banner().startsWith("Out of date"));
  }

  void aRunUsesTheKeptTileAndOneThatNeverStartsLeavesTheTimings() {
    Bench bench;
    bench.panel.openRun(recorded("tuned"));
    const std::string launch = R"({"tuned": {"saxpy": {"tile": "128,occupancy=4"}}})";
    QVERIFY(os::replaceFile(bench.folder.filePath("saxpy.launch.json").toStdString(), launch).has_value());
    bench.runVia(R"(echo '{"progress": "started"}'; read -r shell; head -n 1 > "$0.job"
      echo '{"machine": {"card": {"name": "A"}}, "is_last": true}')");
    QTRY_VERIFY_WITH_TIMEOUT(!bench.panel.isRunning(), patience);
    QVERIFY(toQt(os::readFile(bench.folder.filePath("host.sh.job").toStdString()).value()).contains("128,occupancy=4"));
    QCOMPARE(bench.panel.results()->machine.card.name, "NVIDIA H200");
  }

  void cancelEndsTheCommandAndTheTargetIsRemembered() {
    Bench bench;
    bench.runVia("echo $$ > \"$0.id\"; echo queued >&2; exec sleep 600");
    QTRY_VERIFY_WITH_TIMEOUT(bench.banner().contains("queued"), patience);
    bench.picture("running");
    bench.child<QPushButton>("runButton").click();
    QTRY_VERIFY_WITH_TIMEOUT(!bench.panel.isRunning(), patience);
    QVERIFY(bench.banner().contains("cancelled"));
    const QString id = toQt(os::readFile(bench.folder.filePath("host.sh.id").toStdString()).value()).trimmed();
    QVERIFY(!QFileInfo::exists("/proc/" + id));

    const RunPanel next(bench.selection, bench.settings);
    QVERIFY(next.findChild<QComboBox*>("runTarget")->currentText().endsWith("host.sh"));
    QVERIFY(!next.isRunning());
  }

  void withoutAGpuItSaysWhatIsMissing() {
    Bench bench;
    bench.child<QComboBox>("runTarget")
        .setCurrentText("env LD_LIBRARY_PATH=" + QCoreApplication::applicationDirPath() + "/fake_driver");
    bench.child<QAction>("checkSetUp").trigger();
    QTRY_VERIFY_WITH_TIMEOUT(!bench.panel.isRunning(), patience);
    QVERIFY2(bench.banner().startsWith("Missing: GPU"), qPrintable(bench.banner()));
    bench.picture("missing");
  }
};

QTEST_MAIN(RunPanelTest)
#include "run_panel_test.moc"
