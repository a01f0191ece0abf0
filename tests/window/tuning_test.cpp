#include "app/window/file_commands.h"
#include "app/window/workspace.h"
#include "core/convert/converter.h"
#include "tests/window/driver.h"
#include "views/common/canvas.h"
#include "views/run/chart_view.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QTabWidget>
#include <QTreeWidget>

namespace tilescope::test {
namespace {

const QByteArray templated = "#include \"weights.h\"\n"
                             "template <class T, int STEP>\n"
                             "__global__ void weigh(T *v, int n) {\n"
                             "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                             "  if (i < n) v[i] = weighted(v[i]) * STEP + OFFSET;\n"
                             "}\n";
const QByteArray transpose = "__global__ void flip(const float *in, float *out, int n) {\n"
                             "  __shared__ float tile[32][32];\n"
                             "  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;\n"
                             "  for (int j = 0; j < 32; j += 8)\n"
                             "    if (x < n && y + j < n) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * n + x];\n"
                             "  __syncthreads();\n"
                             "  x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + threadIdx.y;\n"
                             "  for (int j = 0; j < 32; j += 8)\n"
                             "    if (x < n && y + j < n) out[(y + j) * n + x] = tile[threadIdx.x][threadIdx.y + j];\n"
                             "}\n"
                             "void run(const float *in, float *out, int n) {\n"
                             "  flip<<<dim3((n + 31) / 32, (n + 31) / 32), dim3(32, 8)>>>(in, out, n);\n"
                             "}\n";
/// Stands in for `ssh host`, and times the launch that it is sent. moc cannot read raw strings.
const QByteArray host =
    "echo '{\"progress\": \"started\"}'; read -r shell\n"
    "launch=$(head -n 1 | grep -o '\"launch\":\"[^\"]*\"' | head -n 1)\n"
    "echo '{\"machine\": {\"card\": {\"name\": \"Card\", \"peak_gb_per_second\": 4000}}, \"is_last\": true,'"
    " '\"kernel\": {\"name\": \"scale\", \"launches\": [{\"work\": {'$launch'},'"
    " '\"original\": {\"status\": \"ran\", \"timing\": {\"median_us\": 200}},'"
    " '\"conversions\": [{\"outcome\": {\"status\": \"matches\", \"timing\": {\"median_us\": 125}}}]}]}}'";

} // namespace

/// The Project, Summary and Compare panels.
class TuningTest : public Driver {
  Q_OBJECT

  QString textOf(const QString& label, const QString& panel) const { return named<QLabel>(label, panel)->text(); }
  QByteArray projectFile() const { return read(folder_->filePath("tilescope.json")); }

  /// Clicks into a field of the Project panel, types over it, and waits for the result.
  bool set(const QString& field, const QString& text) const {
    if (!show("project")) return false;
    auto* line = named<QLineEdit>(field, "project");
    dock("project")->findChild<QScrollArea*>()->ensureWidgetVisible(line);
    QTest::mouseClick(line, Qt::LeftButton);
    enter(line, text);
    return settles();
  }

  QStringList items() const {
    QStringList texts;
    for (const QLabel* item : dock("project")->findChildren<QLabel*>("item")) texts << item->text();
    texts.sort();
    return texts;
  }

  QStringList figure(const QString& name) const {
    const QTreeWidgetItem* row = table("Figures")->findItems(name, Qt::MatchExactly).value(0);
    return row != nullptr ? QStringList{row->text(1), row->text(2), row->text(3)} : QStringList();
  }

  QStringList bars() const {
    auto* canvas = static_cast<views::Canvas*>(named("Use of the GPU"));
    canvas->grab();
    QStringList texts;
    for (const views::Canvas::Spot& spot : canvas->spots()) texts << spot.text;
    return texts;
  }

  void openExample(const QString& name) {
    QVERIFY(window_->files().openExample(name));
    QVERIFY(settles());
  }

private Q_SLOTS:
  void aTemplateThatLacksAFolderAndAMacroIsConvertedWithoutLeavingTheWindow() {
    write("library/weights.h", "template <class T> __device__ T weighted(T x) { return x * T(111); }\n");
    write("app/.git/HEAD", "");
    write("app/tilescope.json", "// Keep this.\n{\"files\": {\"other.cu\": {\"defines\": [\"A\"]}}}\n");
    const QString path = write("app/src/weigh.cu", templated);
    QVERIFY(dropPath(path));
    QCOMPARE(verdict(), "Refused");

    QVERIFY(show("problems"));
    clickRow(table("Problems"), table("Problems")->indexFromItem(table("Problems")->findItems("I101", {}).at(0)));
    willChoose(folder_->filePath("library"));
    click("Add an Include Folder…", "problems");
    window_->activateWindow();
    QVERIFY(settles() && QTest::qWaitForWindowActive(window_.get()));
    for (const auto& [button, panel, typed] : {std::array<const char*, 3>{"Instantiate weigh…", "cutile", "float, 333"},
                                               {"Define OFFSET…", "project", "222"}}) {
      click(button, panel);
      QTest::keyClicks(QApplication::focusWidget(), typed);
      QTest::keyClick(QApplication::focusWidget(), Qt::Key_Return);
      QVERIFY(settles());
    }
    const QStringList settings{folder_->filePath("library"), "OFFSET=222", "weigh<float, 333>"};
    QCOMPARE(items(), settings);

    restart();
    QVERIFY(dropPath(path) && show("project"));
    QCOMPARE(verdict(), "Matches the source");
    QCOMPARE(items(), settings);
    const std::string code = Converter().convert({templated.toStdString(), path.toStdString()}).code;
    for (const char* number : {"111", "222", "333"})
      QVERIFY(python()->text().contains(number) && code.find(number) != std::string::npos);
    const QByteArray saved = read(folder_->filePath("app/tilescope.json"));
    QVERIFY(saved.startsWith("// Keep this.\n{\"files\": {\"other.cu\": {\"defines\": [\"A\"]},"));

    click("remove OFFSET=222");
    QVERIFY(settles() && !read(folder_->filePath("app/tilescope.json")).contains("OFFSET"));
    QVERIFY(named("Define OFFSET…", "project")->isVisible());
  }

  void aSizeDrivesSummaryMemoryAndRun() {
    QVERIFY(dropPath(write("scale.cu", scale)) && show("summary"));
    QVERIFY(textOf("basis", "summary").endsWith("chosen to fill the GPU."));
    click("setSizes");
    QCOMPARE(QApplication::focusWidget(), named("size n"));
    enter(QApplication::focusWidget(), "50000000");
    const QString launch = "grid 195313, block 256, n = 50000000";
    QVERIFY(settles() && show("summary"));
    QVERIFY2(textOf("basis", "summary").startsWith("Modelled on the H100 with " + launch),
             qPrintable(textOf("basis", "summary")));
    QCOMPARE(verdict(), "Matches the source");
    QVERIFY(show("memory") && textOf("method", "memory").contains(launch));
    QVERIFY(show("run") && textOf("modelNote", "run").contains(launch));
    QVERIFY(named<QPlainTextEdit>("runLaunch")->toPlainText().contains("\"n\": 50000000"));

    const QString script = write("host.sh", host);
    named<QComboBox>("runTarget")->setCurrentText("sh " + script);
    click("runButton");
    QTRY_VERIFY_WITH_TIMEOUT(textOf("runHeadline", "run").startsWith("scale: matches"), 120'000);
    QVERIFY(show("summary") && textOf("basis", "summary").startsWith("Measured on Card with " + launch));
    QCOMPARE(textOf("answer", "summary"), "cuTile is 1.6 times as fast");
    QVERIFY2(bars().contains("Source, DRAM: 2.0 TB/s, 50% of the peak, measured"), qPrintable(bars().join('\n')));

    QVERIFY(set("size n", "1000000") && show("summary"));
    QVERIFY(textOf("basis", "summary").startsWith("Modelled on the H100 with grid 3907,"));
    QVERIFY(show("run") && textOf("runHeadline", "run").startsWith("Out of date"));
  }

  void aLaunchThatIsTypedInRunCanBeUsedEverywhere() {
    QVERIFY(dropPath(write("scale.cu", scale)) && show("run"));
    named<QTabWidget>("runPages")->setCurrentIndex(0);
    QTest::keyClick(named("runLaunch"), Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(named("runLaunch"), "{\"args\": {\"n\": 4321}}");
    click("keepLaunch");
    QVERIFY(settles() && show("memory") && textOf("method", "memory").contains("n = 4321"));
    QVERIFY(show("project") && named<QLineEdit>("size n")->text() == "4321");
    click("clearSizes");
    QVERIFY(settles() && !projectFile().contains("4321"));
  }

  void aBadValueIsRefusedAndStaysToBeCorrected() {
    QVERIFY(dropPath(write("scale.cu", scale)) && set("addMacro", "2 B"));
    QVERIFY(textOf("projectFault", "project").endsWith("'2 B' is not the name of a macro"));
    QCOMPARE(named<QLineEdit>("addMacro")->text(), "2 B");
    QVERIFY(!QFile::exists(folder_->filePath("tilescope.json")));
    QVERIFY(set("addMacro", "-DB=2") && !named("projectFault")->isVisible());
    QCOMPARE(items(), {"B=2"});
  }

  void theSettingsOfAnExampleAreSavedWithIt() {
    openExample("transpose");
    QVERIFY(set("size rows", "2048") && show("summary"));
    QVERIFY(textOf("basis", "summary").contains("grid 256x64, block 32x8, rows = 2048, cols = 8192"));
    willChoose(folder_->filePath("mine.cu"));
    trigger("saveAs");
    QVERIFY(settles() && projectFile().contains("\"mine.cu\"") && projectFile().contains("\"rows\": 2048"));
    QVERIFY(textOf("basis", "summary").contains("rows = 2048"));
  }

  void aPinnedKernelShowsTheGainOfFixingItsBankConflict() {
    QVERIFY(dropPath(write("flip.cu", transpose)));
    press(Qt::Key_2, Qt::ControlModifier | Qt::AltModifier);
    QVERIFY(show("compare"));
    click("pin", "compare");
    QVERIFY(settles() && show("summary"));
    auto* worst = named("costlyLine");
    QVERIFY(worst->accessibleName().startsWith("Line 9:"));
    QVERIFY(worst->accessibleDescription().contains("32-way bank conflict"));
    QTest::mouseClick(worst, Qt::LeftButton);
    QCOMPARE(source()->litLines(), std::vector{9});
    const double promised = textOf("lineGain", "summary").section("×", 0, 0).toDouble();
    click("applyFix");
    QVERIFY(settles() && show("compare"));

    const QString answer = textOf("answer", "compare");
    QVERIFY2(answer.contains(QRegularExpression("^The source is [0-9.]+ times as fast as before$")),
             qPrintable(answer));
    QVERIFY(promised > 1.3 && std::abs(answer.section(' ', 3, 3).toDouble() - promised) < 0.15);
    QCOMPARE(figure("Bank conflicts").mid(1), (QStringList{"0", "−100%"}));
    QCOMPARE(figure("Verdict"), (QStringList{"matches", "matches", ""}));
    QTreeWidget* diff = table("Differences");
    const QTreeWidgetItem* added = diff->findItems("+", Qt::MatchStartsWith, 2).at(0);
    QVERIFY(added->text(2).endsWith("tile[32][32 + 1];"));
    clickRow(diff, diff->indexFromItem(diff->itemBelow(added)));
    QCOMPARE(source()->litLines(), std::vector{3});
    willChoose(folder_->filePath("figures.csv"));
    trigger("figures.csv", "compare");
    QVERIFY(read(folder_->filePath("figures.csv")).contains("Bank conflicts"));
  }

  void aKernelIsComparedWithAnotherOfItsFile() {
    const QByteArray padded = QByteArray(transpose).replace("flip", "padded").replace("[32][32]", "[32][33]");
    QVERIFY(dropPath(write("two.cu", transpose + QByteArray(padded).replace("run(", "runPadded("))) && show("compare"));
    QTest::keyClick(named("against"), Qt::Key_Down);
    QVERIFY(settles());
    QVERIFY(textOf("answer", "compare").contains(QRegularExpression("^The source is [0-9.]+ times as slow as padded")));
    QCOMPARE(table("Differences")->findItems("+", Qt::MatchStartsWith, 2).size(), 2);
  }

  void aGalleryKernelShowsItsRecordedRunUntilItIsEdited() {
    openExample("transpose");
    const auto points = [this] {
      const run::Chart& chart = static_cast<views::ChartView*>(named("bandwidth"))->chart();
      return chart.series.empty() ? 0 : chart.series.front().points.size();
    };
    QVERIFY(show("summary") && textOf("basis", "summary").startsWith("Recorded on NVIDIA"));
    QVERIFY(show("run") && textOf("runHeadline", "run").startsWith("Recorded on NVIDIA"));
    QVERIFY(named("bandwidth")->isVisible() && points() > 3);
    source()->setFocus();
    QTest::keyClick(source(), Qt::Key_Space);
    QVERIFY(settles() && points() == 0 && !textOf("runHeadline", "run").contains("Recorded"));
    QVERIFY(show("summary") && textOf("basis", "summary").startsWith("Modelled"));
    trigger("undo");
    QVERIFY(settles() && textOf("basis", "summary").startsWith("Recorded"));
    click("faithful");
    QVERIFY(settles() && textOf("basis", "summary").startsWith("Modelled"));
  }

  void paddingDoesNotTurnTheArraysHeatmapOrange() {
    QVERIFY(dropPath(write("flip.cu", transpose)) && show("memory"));
    click("pad");
    QVERIFY(settles() && textOf("cost", "memory").startsWith("No bank conflict"));
    const QImage maps = named("Heatmaps")->grab().toImage();
    int blue = 0, warm = 0;
    // The request's legend, which has every colour, is at the left or the top.
    for (int y = maps.height() * 2 / 3; y < maps.height() * 4 / 5; ++y)
      for (int x = maps.width() * 2 / 3; x < maps.width(); ++x) {
        const QColor colour = maps.pixelColor(x, y);
        blue += int{colour.blue() > colour.red() + 60};
        warm += int{colour.red() > colour.blue() + 60};
      }
    QVERIFY(blue > 100);
    QCOMPARE(warm, 0);
  }
};

int testTuning(int argc, char** argv) { return QTest::qExec(std::make_unique<TuningTest>().get(), argc, argv); }

} // namespace tilescope::test

#include "tuning_test.moc"
