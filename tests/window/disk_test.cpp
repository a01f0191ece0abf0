#include "app/window/documents.h"
#include "tests/window/driver.h"

#include <QClipboard>
#include <QListWidget>
#include <QProcess>

#include <csignal>

namespace tilescope::test {

/// Files that change under the window, and work that must not be lost.
class DiskTest : public Driver {
  Q_OBJECT

  static QByteArray scaledByFactor(const QByteArray& include) {
    return include + "\n" + QByteArray(scale).replace("3.0f", "FACTOR");
  }
  bool comesToShow(const QString& code) const {
    return QTest::qWaitFor([&] { return window_->isIdle() && python()->text().contains(code); }, 60'000);
  }
  QStringList drafts() const { return QDir(folder_->filePath(".settings/unsaved")).entryList({"*.json"}); }

private Q_SLOTS:
  void aChangedHeaderConvertsAgainEvenAfterItWasDeleted() {
    write("lib/inner.h", "#define FACTOR 111.0f\n");
    write("lib/outer.h", "#include \"inner.h\"\n");
    QVERIFY(dropPath(write("a.cu", scaledByFactor("#include \"lib/outer.h\""))) && comesToShow("111.0"));
    write("lib/inner.h", "#define FACTOR 222.0f\n");
    QVERIFY(comesToShow("222.0"));
    QVERIFY(QDir(folder_->filePath("lib")).removeRecursively());
    QTRY_VERIFY_WITH_TIMEOUT(window_->isIdle() && verdict() != "Matches the source", 60'000);
    write("lib/outer.h", "#define FACTOR 333.0f\n");
    QVERIFY(comesToShow("333.0"));
    QCOMPARE(verdict(), "Matches the source");
  }

  void aHeaderOrLaunchFileThatAppearsIsUsed() {
    QVERIFY(dropPath(write("a.cu", scaledByFactor("#include \"late.h\""))));
    write("late.h", "#define FACTOR 111.0f\n");
    QVERIFY(comesToShow("111.0"));
    const QString launch = write("a.launch.json", R"({"block": [96]})");
    QVERIFY(comesToShow("block 96"));
    write("a.launch.json", R"({"block": [64]})");
    QVERIFY(comesToShow("block 64"));
    QVERIFY(QFile::remove(launch) && comesToShow("block 256"));
  }

  void aBuildScriptOrProjectFileThatAppearsIsUsed() {
    QVERIFY(dropPath(write("a.cu", scaledByFactor(""))));
    write("Makefile", "a: a.cu\n\tnvcc -DFACTOR=111.0f a.cu");
    QVERIFY(comesToShow("111.0"));
    write("tilescope.json", R"({"defines": ["FACTOR=222.0f"]})");
    QVERIFY(comesToShow("222.0"));
  }

  void theChosenKernelOfALongFileIsShownWhileOthersWait() {
    QByteArray text;
    for (int number = 0; number < 20; ++number)
      text += QByteArray(scale).replace("scale", "k" + QByteArray::number(number));
    QVERIFY(dropPath(write("a.cu", text)));
    window::Document& document = *window_->documents().current();
    document.chooseKernel(18);
    QString first;
    connect(&document, &window::Document::changed, this, [&] {
      if (first.isEmpty() && document.freshness() == views::Freshness::Checking) first = python()->text();
    });
    write("a.cu", text.replace("3.0f", "444.0f"));
    QVERIFY(comesToShow("444.0"));
    document.disconnect(this);
    QVERIFY(first.contains("def launch_k18(") && !first.contains("def launch_k0("));
    click("wholeModule");
    QVERIFY(python()->text().contains("def launch_k0("));
  }

  void aLaunchFileFromTheCommandLineIsFollowedToo() {
    reopen({.launch = sim::readLaunchFile(write("given.json", R"({"block": [96]})").toStdString()).value()});
    QVERIFY(dropPath(write("a.cu", scale)) && comesToShow("block 96"));
    write("given.json", "{");
    QVERIFY(comesToShow("block 256"));
    write("given.json", R"({"block": [64]})");
    QVERIFY(comesToShow("block 64"));
    QCOMPARE(window_->documents().current()->options().launch.value().block, (Dim3{64, 1, 1}));
  }

  void theDefaultOfAMacroThatAMissingHeaderMayDecideCanBeAccepted() {
    QVERIFY(
        dropPath(write("a.cu", scaledByFactor("#include \"gone.h\"\n#ifndef FACTOR\n#define FACTOR 111.0f\n#endif"))));
    QCOMPARE(verdict(), "Refused");
    QVERIFY(named<QLabel>("noticeText", "cutile")->text().startsWith("E106"));
    QCOMPARE(evidence()->item(0)->text(), "elementwise");
    click("acceptDefaults", "cutile");
    QVERIFY(comesToShow("111.0"));
    QCOMPARE(verdict(), "Matches the source");
  }

  void staleCodeNeverLeavesTheWindow() {
    write("factor.h", "#define FACTOR 111.0f\n");
    QVERIFY(dropPath(write("a.cu", scaledByFactor("#include \"factor.h\""))) && comesToShow("111.0"));
    write("factor.h", "#define FACTOR 222.0f\n");
    willChoose(folder_->filePath("a.py"));
    willPress(QMessageBox::Ok);
    trigger("export");
    QVERIFY(prompt_.contains("just changed") && comesToShow("222.0"));
    QVERIFY(!QFile::exists(folder_->filePath("a.py")));

    write("factor.h", "#define FACTOR 333.0f\n");
    willPress(QMessageBox::Ok);
    trigger("copy");
    QVERIFY(!QApplication::clipboard()->text().contains("222.0"));
  }

  void aFileThatIsDeletedAndRestoredIsStillFollowed() {
    const QString path = write("src/a.cu", scale);
    QVERIFY(dropPath(path));
    QVERIFY(QDir(folder_->filePath("src")).removeRecursively());
    QTRY_VERIFY(window_->isWindowModified());
    QCOMPARE(source()->bytes(), scale);
    for (const QByteArray& text : {QByteArray("\n" + scale), QByteArray("\n\n" + scale)}) {
      write("src/a.cu", text);
      QTRY_COMPARE(source()->bytes(), text);
      QVERIFY(!window_->isWindowModified());
    }
  }

  void aChangeOnDiskIsTakenOnceTheEditsAreUndone() {
    QVERIFY(dropPath(write("a.cu", scale)));
    QTest::keyClicks(source(), " ");
    write("a.cu", "\n" + scale);
    window_->documents().current()->followDisk();
    QCOMPARE(source()->bytes(), " " + scale);
    trigger("undo");
    QTRY_COMPARE(source()->bytes(), "\n" + scale);
  }

  void unsavedEditsComeBackUnlessTheyWereGivenUp() {
    const QByteArray latin = QByteArray("// caf\xe9\n" + scale).replace("\n", "\r\n");
    const QString path = write("a.cu", latin);
    QVERIFY(dropPath(path));
    QTest::keyClicks(source(), " ");
    trigger("new");
    QTest::keyClicks(source(), "// idea");
    // A window that lives keeps its own.
    QTRY_COMPARE(drafts().size(), 1);
    QCOMPARE(window::MainWindow({}, folder_->filePath(".settings/window.ini")).documents().count(), 0);

    reopen({});
    QCOMPARE(window_->documents().count(), 2);
    QCOMPARE(window_->documents().at(1).text(), "// idea");
    QVERIFY(window_->isWindowModified() && read(path) == latin && settles());
    QTRY_COMPARE(named<QLabel>("activity")->text(), "Recovered unsaved edits: a.cu, untitled1.cu");
    press(Qt::Key_S);
    QCOMPARE(read(path), " " + latin);
    willPress(QMessageBox::Discard);
    restart();
    QCOMPARE(window_->documents().count(), 0);
    QCOMPARE(drafts(), QStringList());
  }

  void unsavedEditsOutliveASignal_data() {
    QTest::addColumn<int>("signal");
    QTest::newRow("SIGTERM") << SIGTERM;
    QTest::newRow("SIGKILL") << SIGKILL;
  }

  /// The real program takes the edits over, and dies with them.
  void unsavedEditsOutliveASignal() {
    QFETCH(int, signal);
    trigger("new");
    QTest::keyClicks(source(), "// idea");
    window_.reset();
    const QString first = drafts().value(0);
    QVERIFY(QFile::link(folder_->filePath(".settings"), folder_->filePath("tilescope")));
    QProcess program;
    program.setEnvironment({"QT_QPA_PLATFORM=offscreen", "XDG_CONFIG_HOME=" + folder_->path()});
    program.start(QApplication::applicationDirPath() + "/tilescope-window", {});
    QTRY_VERIFY_WITH_TIMEOUT(!drafts().contains(first), 60'000);
    QCOMPARE(kill(program.processId(), signal), 0);
    QVERIFY(program.waitForFinished(60'000));
    reopen({});
    QCOMPARE(window_->documents().count(), 1);
    QCOMPARE(source()->bytes(), "// idea");
  }

  void enterLosesNothing() {
    const QString path = write("a.cu", scale);
    QVERIFY(dropPath(path));
    const QString mine = write("mine.py", "mine");
    for (const char* action : {"export", "saveAs"}) {
      willChoose(mine);
      willPressEnter();
      trigger(action);
      QVERIFY(settles() && std::exchange(prompt_, {}).contains("Replace it?"));
      QCOMPARE(read(mine), "mine");
    }
    QTest::keyClicks(source(), " ");
    write("a.cu", QByteArray("\0\1binary\0now", 12));
    willPressEnter();
    press(Qt::Key_S);
    QVERIFY(prompt_.contains("changed on disk") && read(path).endsWith("now"));
    write("a.cu", scale);
    QVERIFY(QFile::setPermissions(path, QFile::ReadOwner));
    willPressEnter();
    press(Qt::Key_S);
    QVERIFY(prompt_.contains("read-only") && read(path) == scale);
    QVERIFY(QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner));
    willPressEnter();
    press(Qt::Key_W);
    QCOMPARE(read(path), " " + scale);
  }

  void anExportAsksOnlyAboutAModuleThatWasEdited() {
    QVERIFY(dropPath(write("a.cu", scale)));
    const QString module = folder_->filePath("a.py");
    for (const char* form : {"faithful", "lifted"}) {
      click(form);
      QVERIFY(settles());
      willChoose(module);
      press(Qt::Key_E);
      QVERIFY(settles() && read(module).startsWith(python()->bytes()));
    }
    write("a.py", read(module) + "# mine\n");
    willChoose(module);
    willPress(QMessageBox::No);
    press(Qt::Key_E);
    QVERIFY(settles() && prompt_.contains("has been edited") && read(module).endsWith("# mine\n"));
  }

  void aPanelsExportSparesTheSourceAndItsLaunchFile() {
    const QString launch = write("a.launch.json", "{}");
    const QString path = write("a.cu", scale);
    QVERIFY(dropPath(path) && show("ir"));
    for (const QString& input : {path, launch}) {
      willChoose(input);
      willPress(QMessageBox::Yes);
      willPress(QMessageBox::Ok);
      trigger("graph.dot", "ir");
      QVERIFY(std::exchange(prompt_, {}).contains("would overwrite an input"));
    }
    QVERIFY(read(path) == scale && read(launch) == "{}");
  }

  void savingNeverDamagesAFile() {
    const QByteArray unclear = QByteArray(scale).replace("\n\n", "\n  // LUT\x95\\\n");
    const QString path = write("a.cu", unclear);
    QVERIFY(dropPath(path));
    QVERIFY(named<QLabel>("noticeText", "cutile")->text().contains("its encoding is ambiguous"));
    QTest::keyClicks(source(), " ");
    press(Qt::Key_S);
    QCOMPARE(read(path), " " + unclear);

    const QByteArray damaged = "// " + QString("é").repeated(20).toUtf8() + "\xff\n" + scale;
    const QString other = write("b.cu", damaged);
    QVERIFY(dropPath(other));
    QTest::keyClicks(source(), " ");
    willPress(QMessageBox::Ok);
    press(Qt::Key_S);
    QVERIFY(prompt_.contains("not valid UTF-8"));
    QCOMPARE(read(other), damaged);
  }
};

int testDisk(int argc, char** argv) { return QTest::qExec(std::make_unique<DiskTest>().get(), argc, argv); }

} // namespace tilescope::test

#include "disk_test.moc"
