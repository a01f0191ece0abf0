#include "app/window/file_commands.h"
#include "app/window/workspace.h"
#include "core/gallery/gallery.h"
#include "tests/window/driver.h"
#include "views/common/canvas.h"
#include "views/graph/graph_items.h"
#include "views/graph/graph_view.h"
#include "views/lesson/lesson.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>
#include <QRegularExpression>
#include <QScrollBar>
#include <QSlider>
#include <QSvgRenderer>
#include <QTextBrowser>
#include <QTreeWidget>

namespace tilescope::test {

using views::NodeItem;

/// What each panel shows, and what can be done in it.
class PanelsTest : public Driver {
  Q_OBJECT

  views::GraphView* graph(const QString& name) const { return static_cast<views::GraphView*>(named(name)); }
  views::Canvas* canvas(const QString& name) const { return static_cast<views::Canvas*>(named(name)); }

  static NodeItem* nodeWith(const views::GraphView* view, std::string_view text) {
    for (NodeItem* item : view->nodes())
      if ((item->node().title + " " + item->node().detail).find(text) != std::string::npos) return item;
    return nullptr;
  }

  static QPoint placeOf(views::GraphView* view, const NodeItem* item) {
    view->ensureVisible(item);
    return view->mapFromScene(item->boundingRect().center());
  }

  /// Drops a lesson's kernel as a file, with its launch.
  bool dropKernel(int lesson) {
    const views::Lesson& chosen = window_->workspace().lessons()[lesson - 1];
    write("k.launch.json", chosen.field("launch").toUtf8());
    return dropPath(write("k.cu", chosen.kernel));
  }

  QStringList hintsIn(const QString& name) const {
    canvas(name)->repaint();
    QStringList hints;
    for (const views::Canvas::Spot& spot : canvas(name)->spots()) hints << spot.text;
    return hints;
  }

  QByteArray exported(const QString& action, const QString& panel) {
    const QString path = folder_->filePath(panel + "-" + action);
    willChoose(path);
    trigger(action, panel);
    return read(path);
  }

private Q_SLOTS:
  void graphNodesShareTheSelection() {
    QVERIFY(dropKernel(6));
    views::GraphView* ir = graph("IR graph");
    NodeItem* load = nodeWith(ir, "load in[");
    QVERIFY(load);
    QTest::mouseClick(ir->viewport(), Qt::LeftButton, {}, placeOf(ir, load));
    QCOMPARE(source()->litLines(), std::vector{4});
    QVERIFY(load->isLit() && show("tiles") && nodeWith(graph("Tiles graph"), "array")->isLit() && show("ir"));
    QCOMPARE(named<QComboBox>("access")->currentText().left(7), "line 4:");
    clickLine(source(), 12);
    QVERIFY(!load->isLit() && nodeWith(ir, "store out[")->isLit());

    // The pointer lights lines only for as long as it rests.
    QTest::mouseMove(ir->viewport(), placeOf(ir, load));
    QTRY_COMPARE(source()->litLines(), std::vector{4});
    QTest::mouseMove(ir->viewport(), {1, 1});
    QTRY_COMPARE(source()->litLines(), std::vector{12});
  }

  void theModelledSpeedStandsBelowTheCode() {
    const auto shownFor = [&](const char* name) {
      const gallery::Entry* entry = gallery::find(name);
      write(QString(name) + ".launch.json", QByteArray::fromStdString(std::string(entry->largeLaunch)));
      const bool opens = dropPath(write(QString(name) + ".cu", QByteArray::fromStdString(std::string(entry->source))));
      return opens && named("speed")->isVisible() ? named<QLabel>("speed")->text() : QString();
    };
    QVERIFY(shownFor("histogram_privatized").startsWith("Keep this kernel in CUDA: cuTile has no shared memory"));
    QVERIFY(
        shownFor("tree_reduction").contains(QRegularExpression("^Modelled: [0-9.]+ times as fast as the original")));
  }

  void aLargeGraphCollapsesAndIsSearched() {
    QByteArray text = "__global__ void chain(float *v) {\n  float x = v[threadIdx.x];\n";
    for (int line = 0; line < 700; ++line) text += "  x = x * x + " + QByteArray::number(line) + ".5f;\n";
    QVERIFY(dropPath(write("a.cu", text + "  v[threadIdx.x] = x;\n}\n")) && show("ir"));
    views::GraphView* ir = graph("IR graph");
    const size_t shown = ir->nodes().size();
    QVERIFY(shown > 5 && shown <= 48);
    QTest::mouseDClick(ir->viewport(), Qt::LeftButton, {}, placeOf(ir, nodeWith(ir, " nodes")));
    QVERIFY(settles() && ir->nodes().size() > shown);

    ir->setFocus();
    press(Qt::Key_F);
    QTest::keyClicks(QApplication::focusWidget(), "+ 555.5");
    QVERIFY(settles() && nodeWith(ir, "+ 555.5") && nodeWith(ir, "+ 555.5")->isLit());
    QCOMPARE(source()->litLines(), std::vector{558});
  }

  void aPassShowsBeforeAndAfter() {
    QVERIFY(dropKernel(6));
    click("passes");
    QTreeWidget* passes = table("Passes");
    const QList<QTreeWidgetItem*> found = passes->findItems("collectives", Qt::MatchContains);
    QVERIFY(!found.isEmpty() && !passes->findItems("Not applied", Qt::MatchStartsWith, 1).isEmpty());
    clickRow(passes, passes->indexFromItem(found.front()));
    QVERIFY(settles());
    QVERIFY(!named<QsciScintilla>("IR before")->text().contains("reduce fadd"));
    QVERIFY(named<QsciScintilla>("IR after")->text().contains("reduce fadd"));
    click("graph", "ir");
    QVERIFY(settles() && nodeWith(graph("IR graph"), "reduce fadd"));
    QTest::keyClick(named("stage"), Qt::Key_End);
    QVERIFY(settles() && nodeWith(graph("IR graph"), "reduce add"));
  }

  void paddingEndsABankConflict() {
    QVERIFY(dropKernel(4));
    QVERIFY(named<QLabel>("cost")->text().contains("32-way bank conflict: 32 wavefronts per request, ideal 1"));
    QCOMPARE(hintsIn("Heatmaps").filter("bank 0; 32-way bank conflict").size(), 32);
    QVERIFY(source()->trafficAt(9).contains("3% efficient"));
    click("pad");
    QVERIFY(settles() && source()->bytes().contains("tile[32][32 + 1]"));
    QVERIFY(named<QLabel>("cost")->text().contains("No bank conflict") && !named("pad")->isVisible());
    QCOMPARE(hintsIn("Heatmaps").filter("no bank conflict").size(), 32);
    QCOMPARE(verdict(), "Matches the source");
    trigger("undo");
    QVERIFY(source()->bytes().contains("tile[32][32]"));
  }

  void oneClickAddsTheMissingBarrier() {
    QVERIFY(dropPath(write("race.cu", "__global__ void flip(const float *in, float *out) {\n"
                                      "  __shared__ float s[64];\n"
                                      "  s[threadIdx.x] = in[threadIdx.x];\n"
                                      "  out[threadIdx.x] = s[63 - threadIdx.x];\n"
                                      "}\n"
                                      "void run(const float *in, float *out) { flip<<<1, 64>>>(in, out); }\n")));
    QVERIFY(show("problems"));
    QTRY_VERIFY_WITH_TIMEOUT(named("fix")->isVisible(), 30'000);
    click("fix");
    QVERIFY(settles() && source()->bytes().contains("in[threadIdx.x];\n  __syncthreads();\n  out["));
    QCOMPARE(verdict(), "Matches the source");
    QVERIFY(!named("fix")->isVisible());
    trigger("undo");
    QVERIFY(!source()->bytes().contains("__syncthreads"));
  }

  void theCodeFollowsTheTile() {
    QVERIFY(dropKernel(8) && show("tiles"));
    enter(named("tile"), "32x64x16");
    QVERIFY(settles() && python()->text().contains("32, 64, 16)"));
    QVERIFY(nodeWith(graph("Tiles graph"), "tile 32x16 f16"));
    click("arrays");
    QVERIFY(hintsIn("Tiles over their arrays").contains("store C: 32x48 elements, in 1x1 of 32x64 f32 tiles"));

    enter(named("tile"), "48");
    QVERIFY(named<QLabel>("tileFault")->text().startsWith("Not applied"));
    enter(named("tile"), "65536x65536x65536");
    QVERIFY(settles() && named("tile")->isVisible() && named("tileFault")->isVisible());
    enter(named("tile"), "auto");
    QVERIFY(settles() && !python()->text().contains("32, 64, 16)"));
  }

  void extentsThatTheLauncherFitsGoByName() {
    window_->files().openExample("softmax");
    QVERIFY(show("tiles"));
    QVERIFY(named<QLabel>("extents")->text().contains(QRegularExpression("^ROWS = \\d+, COLS = \\d+; the launcher")));
    QVERIFY(nodeWith(graph("Tiles graph"), "tile ROWS x COLS f32") && python()->text().contains("COLS: ct.Constant"));
    click("arrays");
    const QStringList covers = hintsIn("Tiles over their arrays");
    QVERIFY(!covers.isEmpty() && covers.filter("COLS").isEmpty());
    click("graph", "tiles");
    window_->files().openExample("stencil_2d_5pt");
    QVERIFY(settles() && nodeWith(graph("Tiles graph"), " × "));
  }

  void eachBlockShapeOfAKernelCanBeSeen() {
    QVERIFY(dropPath(
        write("a.cu", scale + "void host(float *v) { scale<<<4, 96>>>(v, 384); scale<<<2, 192>>>(v, 384); }")));
    QCOMPARE(named<QLabel>("blockNote")->text(), "96, 1 of 2");
    auto* block = named<QComboBox>("block");
    QCOMPARE(block->itemText(2), "192");
    QTest::keyClick(block, Qt::Key_Down);
    QTest::keyClick(block, Qt::Key_Down);
    QVERIFY(settles() && named<QLabel>("method")->text().contains("block 192"));
  }

  void aKernelOpensAtItsAnswers() {
    window_->files().openExample("softmax");
    QVERIFY(settles());
    QVERIFY(!source()->litLines().empty());
    QCOMPARE(evidence()->verticalScrollBar()->value(), 0);
    QCOMPARE(
        python()->text(python()->SendScintilla(QsciScintilla::SCI_DOCLINEFROMVISIBLE, python()->firstVisibleLine())),
        "@ct.kernel\n");
  }

  void aCandidateIsChosen() {
    QVERIFY(dropKernel(8) && show("tiles"));
    click("choices");
    QTreeWidget* candidates = table("Candidates");
    QVERIFY(candidates->topLevelItemCount() > 1);
    const QString before = python()->text();
    clickRow(candidates, candidates->model()->index(candidates->currentIndex().row() == 1 ? 0 : 1, 0));
    QVERIFY(settles() && python()->text() != before);
    QCOMPARE(verdict(), "Matches the source");
  }

  void aReductionIsSteppedThrough() {
    QVERIFY(dropKernel(6) && show("threads"));
    auto* step = named<QSlider>("step");
    click("showFaithful");
    QVERIFY(settles());
    const auto* faithful = static_cast<views::CodeView*>(named("stepCode"));
    QStringList rounds;
    for (QTest::keyClick(step, Qt::Key_Home); step->value() < step->maximum(); click("stepForward")) {
      if (!named<QLabel>("stepText")->text().contains("line 9:  part[t] = ")) continue;
      const QStringList hints = hintsIn("Threads and shared memory");
      rounds << QString("%1 active, ").arg(64 - hints.filter("masked off").size()) + hints.filter("part[0]").value(0);
      QCOMPARE(source()->litLines(), std::vector{9});
      QVERIFY(!faithful->litLines().empty());
    }
    QCOMPARE(rounds.join("; "), "32 active, part[0]: 2; 16 active, part[0]: 4; 8 active, part[0]: 8; "
                                "4 active, part[0]: 16; 2 active, part[0]: 32; 1 active, part[0]: 64");
    QTest::keyClick(step, Qt::Key_Home);
    QVERIFY(hintsIn("Threads and shared memory").contains("part[0]: unset"));
    click("play");
    QTRY_VERIFY(step->value() > 0);
  }

  void aRaceShowsItsTwoAccesses() {
    QVERIFY(dropKernel(10) && show("threads"));
    auto* races = named<QComboBox>("races");
    QVERIFY(races->isVisible() && races->itemText(0).contains("line 4") && races->itemText(1).contains("line 6"));
    QTest::keyClick(races, Qt::Key_Down);
    QCOMPARE(source()->litLines(), std::vector{6});
    QVERIFY(show("problems"));
    QVERIFY(named<QTextBrowser>("explanation")->toPlainText().contains("__syncthreads"));
    QTest::keyClicks(named("filter"), "no such words");
    QVERIFY(table("Problems")->topLevelItem(0)->isHidden());
  }

  void aLessonIsTakenByHand() {
    click("startLessons");
    QVERIFY(settles() && named<QLabel>("task")->text().contains("Try it"));
    source()->moveCaret(5, 12);
    QTest::keyClicks(source(), "fmaxf(0.0f, ");
    QTest::keyClick(source(), Qt::Key_End);
    QTest::keyClick(source(), Qt::Key_Left);
    QTest::keyClicks(source(), ")");
    QVERIFY(settles() && named<QLabel>("task")->text().contains("Done"));
    click("nextLesson");
    QVERIFY(settles() && window_->windowTitle().startsWith("02-padding.cu"));
  }

  void everyLessonCanBeDoneAndSaysWhatIsSo() {
    // What each lesson's text says of its cuTile, before the task and after it.
    const QList<std::pair<QString, QString>> claims{{"ct.load(", "ct.store("},     {"ct.load(", "rows - 4"},
                                                    {"ct.load(", "ct.load("},      {"ct.", "ct."},
                                                    {"ct.where(", "ct.where("},    {"ct.sum(", "ct.reduce("},
                                                    {"ct.cumsum(", "ct.scan("},    {"ct.mma(", "ct.mma("},
                                                    {"ct.sum(", "ct.log("},        {"ct.", "ct."},
                                                    {"ct.permute(", "ct.gather("}, {"ct.mma(", "ct.mma("},
                                                    {"ct.mma(", "ct.mma("},        {"ct.", "ct.sum("}};
    QCOMPARE(window_->workspace().lessons().size(), claims.size());
    for (int lesson = 0; lesson < claims.size(); ++lesson) {
      const QByteArray name = window_->workspace().lessons()[lesson].fileName.toUtf8();
      trigger(QString("lesson%1").arg(lesson + 1));
      QVERIFY2(settles() && named<QLabel>("task")->text().contains("Try it"), name);
      QVERIFY2(python()->text().contains(claims[lesson].first), name);
      click("showMe");
      QVERIFY2(settles() && named<QLabel>("task")->text().contains("Done"), name);
      QVERIFY2(python()->text().contains(claims[lesson].second), name);
      QVERIFY2(verdict() == "Matches the source", name);
    }
  }

  void picturesAndTablesAreExported() {
    QVERIFY(dropKernel(4));
    QVERIFY(exported("graph.dot", "ir").startsWith("digraph \"transpose\""));
    for (const auto& [what, panel] :
         {std::pair{"graph", "ir"}, {"graph", "tiles"}, {"heatmaps", "memory"}, {"threads", "threads"}}) {
      QVERIFY(show(panel));
      const QByteArray svg = exported(what + QString(".svg"), panel);
      QVERIFY2(QSvgRenderer(svg).isValid() && svg.contains("<text"), panel);
      QVERIFY2(QImage::fromData(exported(what + QString(".png"), panel)).width() > 200, panel);
    }
    QVERIFY(exported("accesses.csv", "memory").contains("9,load tile,shared,128,32,1,wavefronts\r\n"));
    QCOMPARE(views::toCsv({"", {{"=1+1", "-0.5", "a,\"b\""}}}), "'=1+1,-0.5,\"a,\"\"b\"\"\"\r\n");
  }

  void hoveringExplainsAnIntrinsic() {
    QVERIFY(dropKernel(9));
    QVERIFY(source()->helpAt(8, 28).startsWith("__shfl_xor_sync(") && source()->helpAt(8, 28).contains("In cuTile:"));
    QCOMPARE(source()->helpAt(8, 6), "");
  }

  void everyModelPassesTheModelTester() {
    QList<QAbstractItemModel*> models;
    for (const QAbstractItemView* view : window_->findChildren<QAbstractItemView*>()) models << view->model();
    for (const QComboBox* combo : window_->findChildren<QComboBox*>()) models << combo->model();
    QVERIFY(models.size() > 12);
    QObject testers;
    for (QAbstractItemModel* model : QSet(models.begin(), models.end())) new QAbstractItemModelTester(model, &testers);
    QVERIFY(dropKernel(10) && show("threads") && show("problems"));
    QVERIFY(dropPath(write("b.cu", scale + recursive)) && show("memory"));
    press(Qt::Key_W);
    QVERIFY(settles());
  }
};

int testPanels(int argc, char** argv) { return QTest::qExec(std::make_unique<PanelsTest>().get(), argc, argv); }

} // namespace tilescope::test

#include "panels_test.moc"
