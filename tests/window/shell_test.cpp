#include "app/window/file_commands.h"
#include "app/window/workspace.h"
#include "tests/window/driver.h"
#include "views/graph/graph_view.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QDockWidget>
#include <QLineEdit>
#include <QMenu>
#include <QTabBar>
#include <QTreeWidget>

namespace tilescope::test {

/// Layouts, settings, finding and the keyboard.
class ShellTest : public Driver {
  Q_OBJECT

  bool isInView(const QString& panel) const { return !dock(panel)->visibleRegion().isEmpty(); }
  QStringList panelsInView() const {
    QApplication::processEvents();
    QStringList names;
    for (const QDockWidget* panel : window_->findChildren<QDockWidget*>())
      if (isInView(panel->objectName())) names << panel->objectName();
    names.sort();
    return names;
  }

  bool everyPanelCanBeShown() const {
    return std::ranges::all_of(window_->findChildren<QDockWidget*>(), [&](QDockWidget* panel) {
      return window_->workspace().dockWidgetArea(panel) != Qt::NoDockWidgetArea && show(panel->objectName()) &&
             isInView(panel->objectName()) && panel->width() > 150 && panel->height() > 200;
    });
  }

private Q_SLOTS:
  void theLayoutTheLookAndRecentFilesOutliveARestart() {
    const QString path = write("a.cu", scale);
    QVERIFY(dropPath(path));
    const QStringList usual{"cutile", "ir", "kernels", "memory", "pattern", "source"};
    QCOMPARE(panelsInView(), usual);
    QCOMPARE(window_->size(), QSize(1366, 768));
    click("dockClose", "pattern");
    QVERIFY(show("problems"));
    const QStringList changed = panelsInView();
    const QSize size = dock("source")->size();
    trigger("learn");
    QVERIFY(isInView("lesson"));
    trigger("dark");

    restart();
    QVERIFY(views::currentTheme().paper.lightness() < 64);
    auto* recent = named<QMenu>("recent");
    recent->popup({});
    QTest::mouseClick(recent, Qt::LeftButton, {}, recent->actionGeometry(recent->actions().front()).center());
    QVERIFY(settles() && source()->bytes() == scale && isInView("lesson"));
    trigger("explore");
    QCOMPARE(panelsInView(), changed);
    QCOMPARE(dock("source")->size(), size);
    trigger("resetLayout");
    QCOMPARE(panelsInView(), usual);
  }

  void theSettingsOfAnEarlierVersionAreRead() {
    window_.reset();
    write(".settings/window.ini", read(TILESCOPE_TESTS_DIR "/formats/window.ini"));
    restart();
    QVERIFY(dropPath(write("a.cu", scale)));
    QVERIFY(views::currentTheme().paper.lightness() < 64 && isInView("lesson"));
    QCOMPARE(named<QComboBox>("runTarget")->currentText(), "ssh host");
    QCOMPARE(panelsInView(), (QStringList{"cutile", "lesson", "source", "threads"}));
    QVERIFY(everyPanelCanBeShown());
    trigger("explore");
    QCOMPARE(panelsInView(), (QStringList{"cutile", "ir", "kernels", "memory", "pattern", "source", "tiles"}));
    QVERIFY(everyPanelCanBeShown());
  }

  void everyLayoutHasEveryPanelAndRoomForTheCode() {
    QVERIFY(dropPath(write("a.cu", scale)));
    for (const char* layout : {"explore", "measure", "learn"}) {
      trigger(layout);
      QVERIFY2(panelsInView().size() <= 6 && dock("source")->width() >= 480, layout);
      QVERIFY2(everyPanelCanBeShown(), layout);
    }
  }

  void aDamagedLayoutGivesWayToTheUsualOne() {
    QVERIFY(dropPath(write("a.cu", scale)));
    const QStringList usual = panelsInView();
    const QByteArray whole = window_->workspace().saveState();
    for (QDockWidget* panel : window_->findChildren<QDockWidget*>()) panel->close();
    const QByteArray allClosed = window_->workspace().saveState();
    const QByteArray renamed = QByteArray(whole).replace(QByteArray("\0r", 2), QByteArray("\0x", 2));
    for (const QByteArray& state :
         {QByteArray("no layout"), whole.left(8), whole.left(whole.size() / 2), renamed, allClosed}) {
      window_.reset();
      QSettings(folder_->filePath(".settings/window.ini"), QSettings::IniFormat).setValue("layouts/explore", state);
      restart();
      window_->files().openText({});
      QCOMPARE(panelsInView(), usual);
    }
  }

  void thePanelWhoseTabOrTitleWasClickedIsEnlarged() {
    QVERIFY(dropPath(write("a.cu", scale)));
    clickLine(source(), 2);
    for (QTabBar* tabs : window_->workspace().findChildren<QTabBar*>(Qt::FindDirectChildrenOnly))
      for (int tab = 0; tab < tabs->count(); ++tab)
        if (tabs->isVisible() && tabs->tabText(tab) == "Tiles")
          QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(tab).center());
    press(Qt::Key_M);
    QCOMPARE(panelsInView(), QStringList{"tiles"});
    press(Qt::Key_M);
    QTest::mouseClick(named("dockTitle", "pattern"), Qt::LeftButton);
    press(Qt::Key_M);
    QCOMPARE(panelsInView(), QStringList{"pattern"});
  }

  void theLastTabCanBeRaisedAsSoonAsThePanelsAppear() {
    window_->files().openExample("simple");
    window_->workspace().raisePanel("run");
    QVERIFY(settles() && panelsInView().contains("run"));
  }

  void thePanelsKeepTheirKeys() {
    QVERIFY(dropPath(write("a.cu", scale)));
    for (const auto& [key, panel] : {std::pair{Qt::Key_6, "tiles"}, {Qt::Key_8, "threads"}, {Qt::Key_0, "lesson"}}) {
      press(key, Qt::AltModifier);
      QVERIFY2(panelsInView().contains(panel), panel);
    }
  }

  void aPanelFillsTheWindowAndGivesItBack() {
    QVERIFY(dropPath(write("a.cu", scale)) && show("tiles"));
    const QStringList before = panelsInView();
    press(Qt::Key_M);
    QCOMPARE(panelsInView(), QStringList{"tiles"});
    click("dockEnlarge", "tiles");
    QCOMPARE(panelsInView(), before);
  }

  void aHiddenPanelDoesNoWorkUntilItShows() {
    QVERIFY(dropPath(write("a.cu", scale)));
    QCOMPARE(named<QLabel>("stepText")->text(), "");
    click("dockClose", "ir");
    const auto* graph = static_cast<views::GraphView*>(named("IR graph"));
    const size_t nodes = graph->nodes().size();
    QVERIFY(dropPath(write("b.cu", QByteArray(scale).replace("*= 3.0f", "= expf(v[i]) * v[i] + 1"))));
    QCOMPARE(graph->nodes().size(), nodes);
    QVERIFY(show("ir") && graph->nodes().size() > nodes);
    QVERIFY(show("threads") && named<QLabel>("stepText")->text().startsWith("Step "));
  }

  void coloursAndZoomReachTheEditors() {
    QVERIFY(dropPath(write("a.cu", scale)));
    const auto paper = [&] {
      return source()->grab().toImage().pixelColor(source()->width() - 30, source()->height() - 30);
    };
    trigger("dark");
    QVERIFY(paper().lightness() < 64);
    trigger("light");
    QCOMPARE(paper(), QColor(Qt::white));
    const int lineHeight = python()->textHeight(0);
    for (int step = 0; step < 3; ++step) press(Qt::Key_Equal);
    QVERIFY(python()->textHeight(0) > lineHeight && named<QLabel>("cost")->font().pointSizeF() > 11);
    press(Qt::Key_0);
    QCOMPARE(python()->textHeight(0), lineHeight);
  }

  void textIsFound() {
    QVERIFY(dropPath(write("a.cu", scale)));
    press(Qt::Key_F);
    QTest::keyClicks(QApplication::focusWidget(), "INT ");
    QCOMPARE(source()->caretLine(), 1);
    press(Qt::Key_Return, {});
    QCOMPARE(source()->caretLine(), 2);
    press(Qt::Key_Return, Qt::ShiftModifier);
    QCOMPARE(source()->caretLine(), 1);
    press(Qt::Key_Escape, {});
    QCOMPARE(QApplication::focusWidget(), source());
  }

  void theGalleryIsSearched() {
    click("allExamples");
    QTest::keyClicks(named("findKernel"), "radix4");
    QTreeWidget* gallery = table("Gallery");
    QTreeWidgetItem* row = gallery->findItems("fft_radix4", Qt::MatchRecursive).value(0);
    QVERIFY(row && !row->isHidden() && gallery->topLevelItem(0)->isHidden());
    clickRow(gallery, gallery->indexFromItem(row));
    QVERIFY(window_->windowTitle().startsWith("fft_radix4.cu"));
  }

  void everyControlHasAnAccessibleName() {
    QVERIFY(dropPath(write("a.cu", scale)));
    for (const QWidget* widget : window_->findChildren<QWidget*>()) {
      const auto* button = qobject_cast<const QAbstractButton*>(widget);
      const bool takesKeys =
          (widget->focusPolicy() & Qt::TabFocus) != 0 && !widget->focusProxy() && widget->isVisible();
      QVERIFY2(!takesKeys || !widget->accessibleName().isEmpty() || (button && !button->text().isEmpty()) ||
                   widget->inherits("QTabBar"),
               widget->metaObject()->className() + widget->objectName().toUtf8());
    }
  }
};

int testShell(int argc, char** argv) { return QTest::qExec(std::make_unique<ShellTest>().get(), argc, argv); }

} // namespace tilescope::test

#include "shell_test.moc"
