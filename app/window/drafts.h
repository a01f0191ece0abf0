#pragma once

#include <QLockFile>
#include <QTimer>

#include <future>

namespace tilescope {
struct ConvertOptions;
}

namespace tilescope::window {

class Documents;

/// Keeps a copy of all unsaved edits on disk, so that the next window finds them if this one crashes or is killed.
/// Each window has one file, which it locks while it lives.
class Drafts : public QObject {
public:
  Drafts(Documents& documents, const QString& folder);
  ~Drafts() override;

  /// Opens the edits that dead windows left, as unsaved documents with these options. Gives their names.
  QStringList recover(const ConvertOptions& options);
  /// Brings the copy up to date before it returns. False if it could not be written.
  bool saveNow();
  /// The user has saved or given up all edits, and the window closes.
  void discard();

  std::function<void(const QString& reason)> failed;

private:
  void startSaving();
  bool finishSaving();

  Documents& documents_;
  const QString path_;
  QLockFile lock_;
  QTimer delay_;
  QByteArray saved_;                 ///< Empty while there is no file.
  std::future<std::string> writing_; ///< Gives the error, if there is one.
  bool isDiscarded_ = false;
};

} // namespace tilescope::window
