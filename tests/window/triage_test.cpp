#include "tests/window/driver.h"
#include "views/kernels/short_name.h"

#include <QAbstractButton>
#include <QHeaderView>
#include <QTreeWidget>

namespace tilescope::test {
namespace {

QByteArray calling(const QByteArray& name, const QByteArray& helper) {
  return "__device__ int " + helper + "(int);\n__global__ void " + name + "(int *v) { v[threadIdx.x] = " + helper +
         "(1); }\n";
}

const QByteArray fill = "__device__ int missing(int);\n"
                        "template <int Mode> __global__ void fill(int *v) {\n"
                        "  if constexpr (Mode == 2) v[threadIdx.x] = missing(1);\n"
                        "  else v[threadIdx.x] += Mode + 1;\n"
                        "}\n"
                        "void host(int *v) { fill<0><<<1, 32>>>(v); fill<1><<<1, 32>>>(v); fill<2><<<1, 32>>>(v); }\n";

} // namespace

/// The Kernels panel on a project of several files.
class TriageTest : public Driver {
  Q_OBJECT

  bool dropProject() const {
    write("project/a.cu", scale + recursive);
    write("project/b.cu", fill);
    write("project/more/c.cu", calling("second", "two") + calling("first", "one"));
    return dropPath(folder_->filePath("project"));
  }

  QStringList column(const QString& name, int number) const {
    QApplication::processEvents();
    QStringList texts;
    for (int row = 0; row < table(name)->topLevelItemCount(); ++row)
      if (const QTreeWidgetItem* item = table(name)->topLevelItem(row); !item->isHidden()) texts << item->text(number);
    return texts;
  }

  void clickTopRow(const QString& name, int row) const { clickRow(table(name), table(name)->model()->index(row, 0)); }

private Q_SLOTS:
  void aProjectIsFilteredByItsCommonestBlocker() {
    QVERIFY(dropProject());
    QCOMPARE(column("Blockers", 1), (QStringList{"3", "1"}));
    QVERIFY(column("Blockers", 0).front().contains("its definition is not in this file"));
    QCOMPARE(named<QAbstractButton>("allKernels")->text(), "All 5");
    QCOMPARE(named<QAbstractButton>("readyKernels")->text(), "1 can move");

    clickTopRow("Blockers", 0);
    QVERIFY(table("Triage")->isVisible());
    QCOMPARE(column("Triage", 0), (QStringList{"fill", "second", "first"}));
    QWidget* headings = table("Triage")->header()->viewport();
    QTest::mouseClick(headings, Qt::LeftButton, {}, QPoint(30, headings->height() / 2));
    QCOMPARE(column("Triage", 0), (QStringList{"fill", "first", "second"}));

    // A template opens at the instantiation that is held back.
    clickTopRow("Triage", 0);
    QVERIFY(settles() && named<QLabel>("noticeTitle", "cutile")->text() == "fill<2> was not converted");
    press(Qt::Key_Right, {});
    press(Qt::Key_Down, {});
    QVERIFY(settles() && table("Triage")->currentItem()->text(0) == "<0>");
    QCOMPARE(verdict(), "Matches the source");

    // The counts follow an edit.
    source()->moveCaret(1, 1);
    QTest::keyClicks(source(), "#define missing(x) 1 //");
    QVERIFY(settles());
    QCOMPARE(column("Triage", 0), (QStringList{"first", "second"}));
    click("readyKernels");
    QCOMPARE(column("Triage", 0), (QStringList{"fill", "scale"}));
    click("allKernels");
    QTest::keyClicks(named("findKernel"), "recursive");
    QCOMPARE(column("Triage", 0), QStringList{"deep"});
  }

  void instantiationsStandUnderTheirKernelAndLeaveWithTheirFile() {
    QVERIFY(dropProject());
    QTreeWidget* files = table("Files and kernels");
    QTreeWidgetItem* kernel = files->findItems("fill", Qt::MatchRecursive).value(0);
    QVERIFY(kernel && kernel->childCount() == 3 && kernel->parent()->childCount() == 1);
    QCOMPARE(kernel->data(0, Qt::AccessibleDescriptionRole), "E102");
    clickRow(files, files->indexFromItem(kernel));
    click("triage");
    press(Qt::Key_W);
    QVERIFY(settles());
    QCOMPARE(column("Triage", 0), (QStringList{"scale", "deep", "second", "first"}));
    clickTopRow("Triage", 3);
    QVERIFY(settles() && named<QLabel>("noticeTitle", "cutile")->text() == "first was not converted");
  }

  void longNamesKeepWhatTellsThemApart() {
    const QStringList names{"mat_transpose_f32_col2row2d_kernel", "mat_transpose_f32_row2col2d_kernel",
                            "mat_transpose_f32x4_col2row2d_kernel", "mat_transpose_f32x4_row2col2d_kernel"};
    QStringList shown;
    for (const QString& name : names) {
      QStringList others = names;
      others.removeOne(name);
      shown << views::shortName(name, others, [](const QString& text) { return text.size() <= 18; });
    }
    QCOMPARE(shown, (QStringList{"…f32_col2row2d…", "…f32_row2col2d…", "…f32x4_col2row2d…", "…f32x4_row2col2d…"}));
    QCOMPARE(views::shortName("<float, 64>", {"<float, 32>"}, [](const QString&) { return true; }), "<float, 64>");
  }
};

int testTriage(int argc, char** argv) { return QTest::qExec(std::make_unique<TriageTest>().get(), argc, argv); }

} // namespace tilescope::test

#include "triage_test.moc"
