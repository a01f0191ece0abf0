#include "app/window/workspace.h"
#include "tests/window/driver.h"
#include "views/lesson/lesson.h"
#include "views/mapping/mapping_view.h"

#include <QSlider>
#include <QStandardPaths>
#include <QSvgRenderer>

namespace tilescope::test {
namespace {

using views::MappingColours;
using views::Side;

const QByteArray gemm = R"(#define T 8
__global__ void product(const float* A, const float* B, float* C, int M, int N, int K) {
  __shared__ float left[T][T], right[T][T];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * T + y, col = blockIdx.x * T + x;
  float dot = 0;
  for (int base = 0; base < K; base += T) {
    left[y][x] = A[row * K + base + x];
    right[y][x] = B[(base + y) * N + col];
    __syncthreads();
    for (int k = 0; k < T; ++k)
      dot += left[y][k] * right[k][x];
    __syncthreads();
  }
  C[row * N + col] = dot;
}
)";
constexpr int rows = 32, columns = 48, depth = 16;

} // namespace

/// Mapping, Threads and the course.
class LearningTest : public Driver {
  Q_OBJECT

  views::MappingView* view() const {
    return static_cast<views::MappingView*>(named("Threads and tiles over their arrays"));
  }
  const mapping::Mapping& mapping() const { return view()->overview()->mapping; }
  QString focusText() const { return view()->accessibleDescription(); }

  bool openGemm(const QString& panel) {
    write("k.launch.json", R"({"format": 1, "grid": ["N / 8", "M / 8"], "block": [8, 8],
                               "args": {"M": 32, "N": 48, "K": 16}, "tuned": {"product": {"tile": "16x16x8"}}})");
    window_->resize(1920, 1200);
    window_->workspace().layouts().choose("learn");
    return dropPath(write("k.cu", gemm)) && show(panel);
  }

  QPoint placeOf(Side side, const std::string& name, int cell) const {
    const int array = std::ranges::find(mapping().arrays, name, &mapping::Array::name) - mapping().arrays.begin();
    return (view()->boxOf(side, {array, cell}).center() - QPointF(0.5, 0.5)).toPoint();
  }

  /// The cells of an array that are painted in any of these colours.
  QList<int> painted(Side side, const std::string& name, int cells, const QList<QColor>& colours) const {
    const QImage image = view()->grab().toImage();
    QList<int> found;
    for (int cell = 0; cell < cells; ++cell)
      if (std::ranges::count(colours, image.pixel(placeOf(side, name, cell)), &QColor::rgb) > 0) found << cell;
    return found;
  }

  static QList<int> rectangle(int width, int top, int left, int down, int across) {
    QList<int> cells;
    for (int at = 0; at < down * across; ++at) cells << (top + at / across) * width + left + at % across;
    return cells;
  }

  void pointAt(Side side, const std::string& name, int cell) const {
    QTest::mouseMove(window_->windowHandle(), view()->mapTo(window_.get(), placeOf(side, name, cell)));
  }

  QString describe(const std::string& name, int cell) const {
    pointAt(Side::Cuda, name, cell);
    return focusText();
  }

private Q_SLOTS:
  void pointingAtAResultShowsItsThreadTileRowAndColumn() {
    QVERIFY(openGemm("mapping"));
    pointAt(Side::Cuda, "C", 21 * columns + 35);
    QCOMPARE(focusText(), "C[21][35] is written by thread (3, 5) of block (4, 2), and by tile block 5. "
                          "It depends on row 21 of A and column 35 of B.");
    const MappingColours cuda(Side::Cuda), tiles(Side::Tiles);
    QCOMPARE(painted(Side::Cuda, "C", rows * columns, {cuda.thread}), QList{21 * columns + 35});
    QCOMPARE(painted(Side::Cuda, "A", rows * depth, {cuda.related, cuda.thread}), rectangle(depth, 21, 0, 1, depth));
    QCOMPARE(painted(Side::Cuda, "B", depth * columns, {cuda.related, cuda.thread}),
             rectangle(columns, 0, 35, depth, 1));
    QCOMPARE(painted(Side::Tiles, "A", rows * depth, {tiles.related}), rectangle(depth, 21, 0, 1, depth));
    QCOMPARE(painted(Side::Tiles, "B", depth * columns, {tiles.related}), rectangle(columns, 0, 35, depth, 1));
    const QList<int> tile = painted(Side::Tiles, "C", rows * columns, {tiles.block, tiles.thread});
    // The ring around the element covers some of its neighbours.
    QVERIFY(tile.size() >= 256 - 8 && std::ranges::includes(rectangle(columns, 16, 32, 16, 16), tile));
    QTRY_COMPARE(source()->litLines(), (std::vector{8, 9, 12, 15}));

    pointAt(Side::Tiles, "A", 3 * depth + 2);
    QVERIFY2(focusText().endsWith("It affects row 3 of C."), qPrintable(focusText()));
  }

  void aClickOrAnArrowKeyKeepsTheFocus() {
    QVERIFY(openGemm("mapping"));
    QTest::mouseClick(view(), Qt::LeftButton, {}, placeOf(Side::Tiles, "C", 7 * columns + 7));
    QVERIFY(describe("C", 0).startsWith("C[0][0] "));
    QTest::mouseMove(window_->windowHandle(), view()->mapTo(window_.get(), QPoint(2, 2)));
    QVERIFY(focusText().startsWith("C[7][7] is written by thread (7, 7) of block (0, 0)"));
    press(Qt::Key_Right, {});
    press(Qt::Key_Down, {});
    QVERIFY(focusText().startsWith("C[8][8] is written by thread (0, 0) of block (1, 1)"));
  }

  void playMovesBothSidesAPhaseAtATime() {
    QVERIFY(openGemm("mapping"));
    QTest::mouseClick(view(), Qt::LeftButton, {}, placeOf(Side::Cuda, "C", 0));
    auto* phase = named<QSlider>("phase");
    QCOMPARE(phase->maximum(), 5);
    const MappingColours tiles(Side::Tiles);
    for (const int left : {0, 0, 8, 8}) {
      press(Qt::Key_PageDown, {});
      QCOMPARE(painted(Side::Tiles, "A", rows * depth, {tiles.block}), rectangle(depth, 1, left, 15, 8));
    }
    QCOMPARE(source()->litLines(), std::vector{12});
    press(Qt::Key_Space, {});
    QCOMPARE(phase->value(), 5);
    QTRY_VERIFY(focusText().startsWith("C[0][8] is written by thread (0, 0) of block (1, 0)"));
    click("playPhases");
    click("allPhases");
    QCOMPARE(phase->value(), 0);
  }

  void thePictureFollowsAnEditAndIsExported() {
    QVERIFY(openGemm("mapping"));
    QTest::mouseClick(view(), Qt::LeftButton, {}, placeOf(Side::Cuda, "C", 2 * columns + 5));
    source()->replaceBytes(QByteArray(gemm).replace("B[(base + y) * N + col]", "B[col * K + base + y]"));
    QVERIFY(settles());
    QVERIFY2(focusText().endsWith("It depends on row 2 of A and row 5 of B."), qPrintable(focusText()));
    for (const char* name : {"mapping.svg", "dependences.csv"}) {
      willChoose(folder_->filePath(name));
      trigger(name, "mapping");
    }
    const QByteArray svg = read(folder_->filePath("mapping.svg"));
    QVERIFY(QSvgRenderer(svg).isValid() && svg.contains("row 5 of B"));
    QVERIFY(read(folder_->filePath("dependences.csv")).contains("B[5][9],read,0,13,3,9\r\n"));
  }

  void aRefusedKernelGetsANoticeAndNoOldPicture() {
    QVERIFY(openGemm("mapping") && view()->isVisible());
    QVERIFY(dropPath(write("deep.cu", recursive)));
    QVERIFY(!view()->isVisible() && named<QLabel>("noticeTitle", "mapping")->text().contains("not converted"));
  }

  void threadsLeapsAndShowsArraysVariablesAndBothForms() {
    QVERIFY(openGemm("threads"));
    const auto stepText = [&] { return named<QLabel>("stepText")->text(); };
    const auto variables = [&] { return named<QLabel>("variables")->text(); };
    click("nextBarrier");
    QVERIFY(stepText().contains("line 10:"));
    named("step")->setFocus();
    for (const Qt::Key key : {Qt::Key_L, Qt::Key_L, Qt::Key_I, Qt::Key_I, Qt::Key_L}) press(key, {});
    QVERIFY2(stepText().contains("line 12:"), qPrintable(stepText()));
    QVERIFY(variables().startsWith("Thread (0, 0), in iteration base = 0, k = 2:"));

    auto* block = static_cast<views::Canvas*>(named("Threads and shared memory"));
    const auto boxOf = [&](const QString& name) {
      block->repaint();
      for (const views::Canvas::Spot& spot : block->spots())
        if (spot.text.startsWith(name)) return spot.box;
      return QRectF();
    };
    QCOMPARE(boxOf("left[7][0]:").left(), boxOf("left[0][0]:").left());
    QCOMPARE(boxOf("left[0][7]:").top(), boxOf("left[0][0]:").top());
    QVERIFY(!boxOf("A[7][7]:").isEmpty() && !boxOf("A[7][8]: not accessed yet").isEmpty());
    QTest::mouseClick(block, Qt::LeftButton, {}, boxOf("thread 11,").center().toPoint());
    click("nextLine");
    QVERIFY2(variables().startsWith("Thread (3, 1),") && variables().contains("col = 3, row = 1"),
             qPrintable(variables()));

    auto* code = static_cast<views::CodeView*>(named("stepCode"));
    click("nextLine");
    QVERIFY(!code->litLines().empty() && code->text(code->litLines().back() - 1).contains("ct.mma("));
    click("showFaithful");
    QVERIFY(settles() && code->text().contains("Faithful form") && !code->text().contains("ct.mma("));
  }

  void eachLessonsPictureShowsWhatItsTextSays_data() {
    QTest::addColumn<int>("lesson");
    QTest::addColumn<QString>("array");
    QTest::addColumn<int>("cell");
    QTest::addColumn<QString>("before");
    QTest::addColumn<QString>("after");
    QTest::newRow("tiles") << 1 << "y" << 5 << "4 blocks of 256 threads with one element each became one tile of 1,024."
                           << "depends on x[5] and y[5].";
    QTest::newRow("padding") << 2 << "out" << 26 * 58 << "depends on in[26][0]." << "No thread reads or writes";
    QTest::newRow("coalescing") << 3 << "out" << 2 * 32 << "thread (2, 0)" << "thread (0, 2)";
    QTest::newRow("reduction") << 6 << "out" << 1 << "row 1 of in." << "with no shared memory";
    QTest::newRow("scan") << 7 << "out" << 9 << "columns 0 to 9 in row 0 of in." << "columns 0 to 9 in row 0 of in.";
    QTest::newRow("matmul") << 8 << "C" << 48 + 2 << "row 1 of A and column 2 of B." << "row 1 of A and row 2 of B.";
    QTest::newRow("softmax") << 9 << "out" << 40 << "row 1 of in." << "row 1 of in.";
    QTest::newRow("forms") << 11 << "out" << 1 << "one tile of 32 × 32, with no shared memory."
                           << "one tile of 256, and shared memory became a scratch array.";
    QTest::newRow("gemm") << 12 << "C" << 4 << "thread 1 of" << "thread 0 of";
    QTest::newRow("attention") << 13 << "O" << 5 * 16 + 2 << "row 5 of Q, all of K and column 2 of V."
                               << "rows 0 to 5 of K and column 2 in rows 0 to 5 of V.";
    QTest::newRow("bug") << 14 << "out" << 0 << "32 elements of in." << "row 0 of in.";
  }

  void eachLessonsPictureShowsWhatItsTextSays() {
    QFETCH(int, lesson);
    QFETCH(QString, array);
    QFETCH(int, cell);
    QFETCH(QString, before);
    QFETCH(QString, after);
    trigger(QString("lesson%1").arg(lesson));
    for (const QString& claim : {before, after}) {
      QVERIFY(settles() && view()->isVisible() && mapping().isOwnLaunch && mapping().caveats.empty());
      const QString said = QString::fromStdString(view()->overview()->change) + describe(array.toStdString(), cell);
      QVERIFY2(said.contains(claim), qPrintable(said));
      QTest::mouseMove(window_->windowHandle(), {2, 2});
      if (named("showMe")->isVisible()) click("showMe");
    }
    QVERIFY(named<QLabel>("task")->text().contains("Done"));
  }

  void initTestCase() { QStandardPaths::setTestModeEnabled(true); }
};

} // namespace tilescope::test

QTEST_MAIN(tilescope::test::LearningTest)

#include "learning_test.moc"
