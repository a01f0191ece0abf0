#pragma once

#include "app/window/opener.h"

class QMenu;
class QMimeData;
class QSettings;

namespace tilescope::window {

class Workspace;

/// The ways into and out of a document, and the prompts that guard edits.
class FileCommands : public QObject {
public:
  /// Each document starts with `options`. All else must outlive it.
  FileCommands(Documents& documents, Workspace& workspace, QSettings& settings, ConvertOptions options);

  Opener& opener() { return opener_; }
  /// Opens files and folders in the background, and shows the first.
  void open(const std::vector<std::string>& paths);
  void askForFiles();
  void askForFolder();
  /// Opens a text that is an edit until it is saved.
  void openText(const QByteArray& text);
  /// False if the gallery has no kernel of that name.
  bool openExample(const QString& name);
  void openLesson(int lesson);
  static bool canTake(const QMimeData& data);
  /// Opens the files or the text of a drop or a clipboard.
  void take(const QMimeData& data);
  void fillWithRecent(QMenu& menu);

  bool save(Document& document, bool asksForPath);
  void closeCurrent();
  void closeAll();
  /// Offers to save each document's edits; false if the user would rather go on with them.
  bool mayDiscardAll();

private:
  /// Shows a built-in text, which is opened only once.
  void show(const QString& name, const QByteArray& text, std::string_view launch, const ConvertOptions& options);
  QString lastFolder() const;
  void remember(const QString& path);
  /// Gives the button that was pressed; Discard if there are no edits, and Cancel if saving failed.
  int offerToSave(int place, bool isOneOfMany);

  Documents& documents_;
  Workspace& workspace_;
  QSettings& settings_;
  const ConvertOptions options_;
  Opener opener_;
  int untitledCount_ = 0;
};

} // namespace tilescope::window
