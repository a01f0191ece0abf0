#include "app/window/main_window.h"
#include "views/pattern/pattern_panel.h"
#include "views/source/source_editor.h"

#include <QApplication>
#include <QComboBox>
#include <QDockWidget>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <QStackedWidget>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <QTest>
#include <QTimer>
#include <QTreeWidget>
#include <QWindow>

using namespace tilescope;

namespace {

constexpr int patienceMs = 60'000;

const QByteArray scale = "__global__ void scale(float *v, int n) {\n"
                         "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                         "\n"
                         "  if (i < n) v[i] *= 3.0f;\n"
                         "}\n";
const QByteArray recursive = "__device__ int depth(int n) { return n > 0 ? depth(n - 1) + 1 : 0; }\n"
                             "__global__ void deep(int *v) { v[threadIdx.x] = depth(v[threadIdx.x]); }\n";

QByteArray read(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace

/// Drives the window as a user does.
class WindowTest : public QObject {
  Q_OBJECT

  template <class Widget>
  Widget* named(const QString& name) const {
    return window_->findChild<Widget*>(name);
  }
  QWidget* panel(const QString& name) const { return named<QDockWidget>(name)->widget(); }
  views::SourceEditor* source() const {
    return static_cast<views::SourceEditor*>(static_cast<QStackedWidget*>(panel("source"))->currentWidget());
  }
  views::CodeView* python() const { return static_cast<views::CodeView*>(named<QsciScintilla>("python")); }
  QListWidget* list(const QString& name) const { return static_cast<QListWidget*>(panel(name)); }
  QTreeWidget* kernels() const { return static_cast<QTreeWidget*>(panel("kernels")); }
  QString verdict() const { return named<QLabel>("verdict")->text(); }
  bool canExport() const { return named<QAction>("export")->isEnabled(); }
  bool settles() const {
    return QTest::qWaitFor([&] { return window_->isIdle(); }, patienceMs);
  }

  QString write(const QString& name, const QByteArray& text) const {
    QFile file(folder_->filePath(name));
    if (file.open(QIODevice::WriteOnly)) file.write(text);
    return file.fileName();
  }

  /// Through the native window, so that Qt picks the widget under the pointer.
  bool drop(const QMimeData& data, const QWidget* onto) const {
    const QPoint at = onto->mapTo(window_.get(), onto->rect().center());
    QDragEnterEvent enter(at, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDragMoveEvent move(at, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent release(at, Qt::CopyAction, &data, Qt::LeftButton, {});
    for (QEvent* event : std::initializer_list<QEvent*>{&enter, &move, &release})
      QApplication::sendEvent(window_->windowHandle(), event);
    return release.isAccepted();
  }

  bool dropPath(const QString& path, const QWidget* onto = nullptr) const {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(path)});
    return drop(data, onto ? onto : window_.get()) && settles();
  }

  static void clickLine(views::CodeView* view, int line) {
    view->reveal({line});
    const long start = view->SendScintilla(views::CodeView::SCI_POSITIONFROMLINE, line - 1);
    const long top = view->SendScintilla(views::CodeView::SCI_POINTYFROMPOSITION, 0UL, start);
    view->setFocus();
    QTest::mouseClick(view->viewport(), Qt::LeftButton, {}, QPoint(120, top + 4));
    QTest::qWait(50); // The editor reports its caret when it paints.
  }

  static void clickRow(QListWidget* list, int row) {
    QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, list->visualItemRect(list->item(row)).center());
  }

  /// Answers the next dialog of a kind to open.
  template <class Dialog, class Answer>
  void whenAsked(const Answer& answer) {
    auto* timer = new QTimer(window_.get());
    connect(timer, &QTimer::timeout, this, [timer, answer] {
      auto* dialog = qobject_cast<Dialog*>(QApplication::activeModalWidget());
      if (!dialog) return;
      timer->stop();
      answer(*dialog);
    });
    timer->start(10);
  }

  void willPress(QMessageBox::StandardButton button) {
    whenAsked<QMessageBox>([this, button](QMessageBox& box) {
      prompt_ = box.text();
      QTest::mouseClick(box.button(button), Qt::LeftButton);
    });
  }

  void willChoose(const QString& path) {
    whenAsked<QFileDialog>([path](QFileDialog& dialog) {
      auto* name = dialog.findChild<QLineEdit*>("fileNameEdit");
      name->setText(path);
      QTest::keyClick(name, Qt::Key_Return);
    });
  }

  void press(Qt::Key key) const {
    window_->activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(window_.get()));
    QTest::keyClick(window_.get(), key, Qt::ControlModifier);
  }

  std::unique_ptr<QTemporaryDir> folder_;
  std::unique_ptr<window::MainWindow> window_;
  QString prompt_;

private Q_SLOTS:
  void initTestCase() {
    QStandardPaths::setTestModeEnabled(true);
    views::applyTheme(*qApp);
  }

  void init() {
    prompt_.clear();
    folder_ = std::make_unique<QTemporaryDir>();
    window_ = std::make_unique<window::MainWindow>();
    window_->show();
    QVERIFY(QTest::qWaitForWindowActive(window_.get()));
  }

  void cleanup() { window_.reset(); }

  void aDroppedFileIsConvertedAndChecked() {
    QVERIFY(named<QWidget>("dropZone")->isVisible());
    QVERIFY(dropPath(write("a.cu", scale)));
    QCOMPARE(source()->bytes(), scale);
    QVERIFY(python()->isVisible() && python()->text().contains("def launch_scale("));
    QCOMPARE(list("pattern")->item(0)->text(), "elementwise");
    QCOMPARE(verdict(), "Matches the source");
  }

  void filesFoldersAndTextCanBeDroppedOnAnyPanel() {
    QVERIFY(dropPath(write("a.cu", scale)));
    for (const char* name : {"source", "cutile", "pattern", "kernels", "problems"}) {
      QVERIFY2(dropPath(write(name + QString(".cu"), scale), panel(name)), name);
      QVERIFY(window_->windowTitle().startsWith(name));
    }
    write("new.cu", scale);
    QVERIFY(dropPath(folder_->path()));
    QCOMPARE(kernels()->topLevelItemCount(), 7);
    QCOMPARE(source()->bytes(), scale);

    QMimeData text;
    text.setText(QByteArray(scale).replace("scale", "dropped"));
    QVERIFY(drop(text, panel("source")) && settles());
    QVERIFY(python()->text().contains("def launch_dropped("));
    QVERIFY(window_->isWindowModified());
  }

  void aBinaryFileIsTurnedAway() {
    willPress(QMessageBox::Ok);
    QVERIFY(dropPath(write("<b>.cu", QByteArray("\0\1", 2))));
    QTRY_VERIFY(prompt_.contains("<b>.cu: it is not a text file"));
    QVERIFY(named<QWidget>("dropZone")->isVisible());
  }

  void everyExampleMatches() {
    int examples = 0;
    for (QPushButton* card : window_->findChildren<QPushButton*>()) {
      if (!card->objectName().endsWith(".cu")) continue;
      ++examples;
      QTest::mouseClick(card, Qt::LeftButton);
      QVERIFY(settles());
      QCOMPARE(verdict(), "Matches the source");
      press(Qt::Key_W);
      QVERIFY(card->isVisible());
    }
    QCOMPARE(examples, 6);
  }

  void typingConvertsAndTheNewestTextWins() {
    QTest::mouseClick(named<QPushButton>("type"), Qt::LeftButton);
    QCOMPARE(QApplication::focusWidget(), source());
    QTest::keyClicks(source(), "__global__ void k(int *v) { v[threadIdx.x] = 7; }");
    for (int step = 0; step < 3; ++step) QTest::keyClick(source(), Qt::Key_Left);
    for (const int pauseMs : {260, 0, 255, 270}) {
      QTest::qWait(pauseMs);
      QTest::keyClick(source(), Qt::Key_1);
      QCOMPARE(verdict(), "Converting…");
      QVERIFY(!canExport());
    }
    QVERIFY(settles());
    QVERIFY(python()->text().contains("71111"));
    QCOMPARE(verdict(), "Matches the source");
  }

  void theLastGoodResultStaysMarkedStale() {
    QVERIFY(dropPath(write("a.cu", scale)));
    const QString code = python()->text();
    source()->moveCaret(4, 22);
    QTest::keyClicks(source(), "nope+");
    QVERIFY(settles());
    QCOMPARE(verdict(), "Out of date");
    QCOMPARE(python()->text(), code);
    QCOMPARE(kernels()->topLevelItem(0)->child(0)->text(1).trimmed(), "stale");
    QVERIFY(!canExport() && python()->litLines().empty());
    QVERIFY(source()->messagesAt(4, 23).contains("nope"));

    for (int step = 0; step < 5; ++step) QTest::keyClick(source(), Qt::Key_Backspace);
    QVERIFY(settles());
    QCOMPARE(verdict(), "Matches the source");
    QCOMPARE(source()->messagesAt(4, 23), "");
  }

  void linesAreLinkedEveryWay() {
    QVERIFY(dropPath(write("a.cu", QByteArray(200, '\n') + scale)));
    const std::vector<int> statement{204};
    QCOMPARE(source()->litLines(), statement);
    clickLine(source(), 1);
    QCOMPARE(source()->firstVisibleLine(), 0);
    clickRow(list("pattern"), 1);
    QCOMPARE(source()->litLines(), statement);
    QVERIFY(source()->firstVisibleLine() > 150);
    const std::vector<int> code = python()->litLines();
    QVERIFY(!code.empty() && python()->text(code.back() - 1).contains("ct.store("));

    clickLine(source(), 203);
    QVERIFY(source()->litLines().empty() && python()->litLines().empty());
    QVERIFY(!list("pattern")->item(1)->data(views::PatternPanel::LitRole).toBool());
    clickLine(python(), code.back());
    QVERIFY(std::ranges::count(source()->litLines(), 204) == 1);
    QVERIFY(list("pattern")->item(1)->data(views::PatternPanel::LitRole).toBool());
    clickLine(source(), 204);
    QCOMPARE(python()->litLines(), code);
  }

  void aRefusedKernelShowsItsLineAndReason() {
    QVERIFY(dropPath(write("a.cu", scale + recursive)));
    QTreeWidgetItem* row = kernels()->topLevelItem(0)->child(1);
    QCOMPARE(row->text(1).trimmed(), "E102");
    QTest::mouseClick(kernels()->viewport(), Qt::LeftButton, {}, kernels()->visualItemRect(row).center());
    QCOMPARE(verdict(), "Refused");
    QVERIFY(!python()->isVisible() && named<QLabel>("noticeText")->text().startsWith("E102, line 6"));
    clickRow(list("problems"), 0);
    QCOMPARE(source()->caretLine(), 6);
    clickLine(source(), 2);
    QTRY_COMPARE(verdict(), "Matches the source");
  }

  void theControlsChangeTheCode() {
    QVERIFY(dropPath(write("a.cu", scale)));
    QTest::mouseClick(named<QWidget>("faithful"), Qt::LeftButton);
    QCOMPARE(verdict(), "Converting…");
    QVERIFY(settles());
    QComboBox* block = named<QComboBox>("block");
    for (const char* typed : {"96", "5000"}) {
      block->lineEdit()->selectAll();
      QTest::keyClicks(block, typed);
      QTest::keyClick(block, Qt::Key_Return);
      QVERIFY(settles());
      QVERIFY(python()->text().contains("Faithful form for block 96, as asked."));
    }
    QVERIFY(named<QLabel>("blockNote")->text().contains("at most 1024"));
  }

  void savingKeepsEveryByteAndExportWritesTheCode() {
    const QByteArray text = "// caf\xe9\r\n" + scale;
    const QString path = write("a.cu", text);
    QVERIFY(dropPath(path));
    QTest::keyClicks(source(), " ");
    QVERIFY(window_->isWindowModified());
    press(Qt::Key_S);
    QCOMPARE(read(path), " " + text);
    QVERIFY(!window_->isWindowModified() && settles());
    willChoose(folder_->filePath("out"));
    press(Qt::Key_E);
    QCOMPARE(read(folder_->filePath("out.py")), python()->bytes());
  }

  void editsAreNotLostWithoutAsking() {
    const QString path = write("a.cu", scale);
    QVERIFY(dropPath(path));
    QTest::keyClicks(source(), " ");
    QVERIFY(dropPath(write("b.cu", scale)));
    willPress(QMessageBox::Cancel);
    QVERIFY(!window_->close());
    QCOMPARE(prompt_, "Save the changes to a.cu?");
    willPress(QMessageBox::Save);
    QVERIFY(window_->close());
    QCOMPARE(read(path), " " + scale);
  }

  void aChangeOnDiskIsTakenUnlessThereAreEdits() {
    const QString path = write("a.cu", scale);
    QVERIFY(dropPath(path));
    write("a.cu", "\n" + scale);
    QTRY_COMPARE(source()->bytes(), "\n" + scale);
    QTest::keyClicks(source(), " ");
    write("a.cu", recursive);
    willPress(QMessageBox::Cancel);
    press(Qt::Key_S);
    QVERIFY(prompt_.contains("changed on disk"));
    QCOMPARE(read(path), recursive);
    QVERIFY(source()->bytes().contains("scale"));
  }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
