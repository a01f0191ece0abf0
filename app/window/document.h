#pragma once

#include "app/window/job_queue.h"
#include "core/base/decoding.h"
#include "core/output/writer.h"
#include "views/common/mailbox.h"
#include "views/common/panel.h"

#include <QTimer>

namespace tilescope::window {

/// What a document starts from.
struct Opening {
  QString path; ///< Absolute, or only a name for a text that is not on disk.
  QByteArray text;
  ConvertOptions options;
  std::string suggestedLaunch;         ///< See JobQueue::Job.
  TextFormat format;                   ///< Of the file. The text is UTF-8.
  std::optional<QByteArray> savedText; ///< Where the text has edits: what it was before them.
  std::optional<Stamp> stamp;          ///< Of the file, from before it was read.
};

/// One open text with its options, and its conversion, which follows them in the background.
class Document : public QObject {
  Q_OBJECT

public:
  /// Its conversion waits behind all others.
  Document(Opening opening, JobQueue& jobs);
  ~Document() override;

  const QString& path() const { return path_; }
  bool isOnDisk() const { return path_.startsWith('/'); }
  QString name() const { return path_.section('/', -1); }
  const QByteArray& text() const { return text_; }
  /// Also while its file is gone, since the text is then the only copy.
  bool isModified() const { return text_ != savedText_ || (stamp_ && !stamp_->exists()); }
  /// Whether the file holds something else than when it was last read or saved.
  bool hasChangedOnDisk() const;
  const ConvertOptions& options() const { return *options_; }
  const std::string& suggestedLaunch() const { return suggestedLaunch_; }
  const TextFormat& format() const { return format_; }
  /// What would open it again with its edits, but for the options.
  Opening draft() const { return {path_, text_, {}, suggestedLaunch_, format_, savedText_}; }

  /// Converts again after a pause.
  void setText(QByteArray text);
  void setOptions(ConvertOptions options);
  /// Lets its conversion go ahead of all others, at once, and starts it again if it was put off.
  void hurry();
  /// Stops its conversion, if that has not ended, until it is hurried or changed.
  void putOff();
  /// Takes up a conversion that was put off, behind all others.
  void resume();
  /// Takes a changed file's text, unless that would lose edits. Converts again if a header or launch file has changed.
  void followDisk();
  /// Why the file's encoding cannot hold the text; empty if it can.
  std::string encodingFault() const;
  /// In the file's encoding if that can hold the text, and else in UTF-8.
  output::Outcome saveAs(const output::Writer& writer, const QString& path);

  views::Freshness freshness() const { return freshness_; }
  bool isIdle() const { return !isAwaited_; }
  /// How many of the kernels of the conversion under way are done, out of how many; zeros until that is known.
  std::pair<int, int> progress() const;
  bool isBeingTyped() const { return pause_.isActive(); }
  /// The last good result, or else the last; null before the first.
  const Conversion* shown() const { return shown_.get(); }
  /// The last result, whose diagnostics are the text's problems; null before the first.
  const Conversion* latest() const { return latest_.get(); }

  views::Subject subject() const { return {shown_, latest_, kernel(), freshness_, path_, text_, options_}; }

  /// The chosen kernel's place in the shown result, or -1 if that has none.
  int kernelPlace() const;
  const KernelResult* kernel() const { return kernelPlace() < 0 ? nullptr : &shown_->kernels[kernelPlace()]; }
  void chooseKernel(int place);

Q_SIGNALS:
  void changed();
  /// It was saved under another path.
  void moved();
  void reloaded(const QByteArray& text);

private:
  void followOwnFile();
  void invalidate();
  void convert();
  void accept(std::shared_ptr<const Conversion> result, const std::optional<JobQueue::Inputs>& inputs);

  JobQueue& jobs_;
  QString path_;
  QByteArray text_;
  QByteArray savedText_;
  TextFormat format_;
  std::optional<Stamp> stamp_; ///< Of the file when it was last looked at.
  Dependencies dependencies_;
  std::shared_ptr<const ConvertOptions> options_;
  std::string suggestedLaunch_;
  QTimer pause_;
  views::Mailbox results_;
  int revision_ = 0;
  bool isAwaited_ = true;
  views::Freshness freshness_ = views::Freshness::Converting;
  std::shared_ptr<const Conversion> shown_;
  std::shared_ptr<const Conversion> latest_;
  std::string kernelName_; ///< The choice survives a new result by name, or else by place.
  int kernelPlace_ = 0;
  /// The same name, which the conversion asks for while it runs.
  struct SharedName {
    std::mutex mutex;
    std::string name;
  };
  std::shared_ptr<SharedName> chosen_ = std::make_shared<SharedName>();
};

} // namespace tilescope::window
