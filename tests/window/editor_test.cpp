#include "app/window/file_commands.h"
#include "tests/window/driver.h"
#include "views/controls/activity.h"
#include "views/graph/graph_view.h"

#include <QInputDialog>
#include <QListWidget>

namespace tilescope::test {

/// Reading and editing code, and the bars above it.
class EditorTest : public Driver {
  Q_OBJECT

  QStringList unfoldedDefinitions() const {
    QStringList names;
    for (int line = 0; line + 1 < python()->lines(); ++line)
      if (python()->text(line).startsWith("def ") &&
          python()->SendScintilla(QsciScintilla::SCI_GETLINEVISIBLE, line + 1))
        names << python()->text(line).mid(4).section('(', 0, 0);
    return names;
  }

  bool isWithinWindow(const QWidget* widget) const {
    return widget->isVisible() && widget->visibleRegion().boundingRect() == widget->rect();
  }

private Q_SLOTS:
  void textIsReplaced() {
    QVERIFY(dropPath(write("a.cu", "// é N\n" + scale)));
    press(Qt::Key_H);
    QTest::keyClicks(QApplication::focusWidget(), "int");
    press(Qt::Key_Tab, {});
    QTest::keyClicks(QApplication::focusWidget(), "long int");
    press(Qt::Key_Return, {});
    QCOMPARE(source()->bytes(), "// é N\n" + QByteArray(scale).replace("int n", "long int n"));
    trigger("undo");
    press(Qt::Key_H);
    enter(named("find", "source"), "n)");
    named("replacement", "source")->setFocus();
    press(Qt::Key_A);
    QTest::keyClicks(QApplication::focusWidget(), "size)");
    click("replaceAll", "source");
    QCOMPARE(source()->bytes(), "// é N\n" + QByteArray(scale).replace("n)", "size)"));
    QCOMPARE(named<QLabel>("replaced", "source")->text().trimmed(), "2 replaced");
    trigger("undo");
    QCOMPARE(source()->bytes(), "// é N\n" + scale);
  }

  void aLineIsGoneTo() {
    QVERIFY(dropPath(write("a.cu", scale)));
    QTimer answer;
    connect(&answer, &QTimer::timeout, this, [] {
      if (auto* dialog = qobject_cast<QInputDialog*>(QApplication::activeModalWidget()))
        enter(dialog->focusWidget(), "4");
    });
    answer.start(10);
    press(Qt::Key_G);
    QCOMPARE(source()->caretLine(), 4);
  }

  void wrappingCanBeTurnedOffForGood() {
    QVERIFY(dropPath(write("a.cu", scale)));
    QCOMPARE(source()->wrapMode(), QsciScintilla::WrapWord);
    press(Qt::Key_Z, Qt::AltModifier);
    QCOMPARE(python()->wrapMode(), QsciScintilla::WrapNone);
    views::CodeView::setWrapsAll(true); // As in a new process.
    restart();
    QVERIFY(dropPath(write("a.cu", scale)));
    QCOMPARE(source()->wrapMode(), QsciScintilla::WrapNone);
  }

  void aDeeplyIndentedNameIsNotBroken() {
    const QByteArray name = "a_name_that_is_thirty_long_abc";
    QVERIFY(dropPath(write("a.cu", "int f(int n,\n" + QByteArray(44, ' ') + "int " + name + ");\n" + scale)));
    const auto rowOf = [&](long at) { return source()->SendScintilla(QsciScintilla::SCI_POINTYFROMPOSITION, 0UL, at); };
    const long start = source()->bytes().indexOf(name);
    QVERIFY(rowOf(start) > rowOf(start - 2));
    QCOMPARE(rowOf(start + name.size() - 1), rowOf(start));
  }

  void onlyTheChosenKernelIsUnfolded() {
    QVERIFY(dropPath(write("a.cu", scale + QByteArray(scale).replace("scale", "other"))));
    QCOMPARE(unfoldedDefinitions(), QStringList{"scale"});
    clickLine(source(), 9);
    QVERIFY(settles());
    QCOMPARE(unfoldedDefinitions(), QStringList{"other"});
    QTest::keyClicks(source(), " ");
    QVERIFY(settles());
    QCOMPARE(unfoldedDefinitions(), QStringList{"other"});
    python()->setFocus();
    press(Qt::Key_F);
    QTest::keyClicks(QApplication::focusWidget(), "import cuda.tile");
    QVERIFY(python()->hasSelectedText());
    QVERIFY(python()->SendScintilla(QsciScintilla::SCI_GETLINEVISIBLE, python()->caretLine() - 1));
  }

  void anInstantiationOpensAtItsOwnTileKernel() {
    QVERIFY(dropPath(write("a.cu", "template <int Mode> __global__ void f(float *v) {\n"
                                   "  if constexpr (Mode == 0) v[threadIdx.x] += 1;\n"
                                   "  else v[threadIdx.x] = sqrtf(v[threadIdx.x]) * v[32 + threadIdx.x];\n"
                                   "}\n"
                                   "void host(float *v) { f<0><<<1, 32>>>(v); f<1><<<1, 32>>>(v); }\n")));
    const auto kernelAtTop = [&] {
      const long line = python()->SendScintilla(QsciScintilla::SCI_DOCLINEFROMVISIBLE, python()->firstVisibleLine());
      return python()->text().section('\n', static_cast<int>(line)).section("\n\n\n", 0, 0);
    };
    QVERIFY(kernelAtTop().startsWith("@ct.kernel") && !kernelAtTop().contains("sqrt"));
    QTest::keyClick(named("kernel"), Qt::Key_Down);
    QVERIFY(settles() && kernelAtTop().startsWith("@ct.kernel") && kernelAtTop().contains("sqrt"));
  }

  void aLongModuleIsShownAKernelAtATime() {
    QByteArray text;
    for (int copy = 0; copy < 60; ++copy) text += QByteArray(scale).replace("scale", "k" + QByteArray::number(copy));
    QVERIFY(dropPath(write("a.cu", text)));
    clickLine(source(), 5 * 40 + 4);
    QVERIFY(settles());
    QCOMPARE(unfoldedDefinitions(), QStringList{"k40"});
    QVERIFY(python()->lines() < 100 && python()->text(python()->litLines().back() - 1).contains("ct.store("));
    click("wholeModule");
    QVERIFY(unfoldedDefinitions().contains("k59") && python()->text().contains("import cuda.tile"));
    QVERIFY(python()->text(python()->litLines().back() - 1).contains("ct.store("));
  }

  void theBarsFitANarrowWindowAndGrowWithTheText() {
    QVERIFY(dropPath(write("a.cu", scale)));
    auto* activity = static_cast<views::Activity*>(named("activity")->parentWidget());
    for (const int width : {1366, 900}) {
      window_->resize(width, 700);
      activity->say("Wrote k.py");
      QApplication::processEvents();
      QVERIFY(isWithinWindow(named("activity")) && named<QLabel>("activity")->text() == "Wrote k.py");
      QTRY_VERIFY(isWithinWindow(named("verdict")) && isWithinWindow(named("block")));
    }
    window_->resize(1366, 768);
    for (int step = 0; step < 6; ++step) press(Qt::Key_Equal);
    QTRY_VERIFY(isWithinWindow(named("verdict")) && isWithinWindow(named("activity")));
    QVERIFY(named("faithful")->font().pointSizeF() > 15);
    QTRY_VERIFY(named("faithful")->width() >= named("faithful")->sizeHint().width());
  }

  void aKernelThatWasPartlyReadGetsNoConfidentPattern() {
    QVERIFY(dropPath(write("a.cu", "__device__ float elsewhere(float);\n" +
                                       QByteArray(scale).replace("\n\n", "\n  elsewhere(1);\n"))));
    QCOMPARE(verdict(), "Refused");
    QCOMPARE(evidence()->item(0)->text(), "elementwise");
    QVERIFY(!evidence()->findItems("Only a part of the kernel", Qt::MatchStartsWith).isEmpty());
    QVERIFY(!static_cast<views::GraphView*>(named("IR graph"))->nodes().empty());

    QVERIFY(dropPath(write("b.cu", "__device__ void elsewhere();\ntemplate <int A, int B> " +
                                       QByteArray(scale).replace("\n\n", "\n  elsewhere();\n"))));
    QVERIFY(!evidence()->isVisible() && named<QLabel>("noticeText", "pattern")->text().startsWith("E104"));
    const auto* graph = static_cast<views::GraphView*>(named("IR graph"));
    QVERIFY(graph->isVisible() && !graph->items(graph->viewport()->rect()).isEmpty());
  }
};

int testEditor(int argc, char** argv) { return QTest::qExec(std::make_unique<EditorTest>().get(), argc, argv); }

} // namespace tilescope::test

#include "editor_test.moc"
