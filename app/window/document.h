#pragma once

#include "app/window/job_queue.h"
#include "views/common/status.h"

#include <QTimer>

namespace tilescope::window {

/// One open text with its options, and its conversion, which follows them in the background.
class Document : public QObject {
  Q_OBJECT

public:
  /// `path` is absolute, or only a name for a text that is not on disk.
  Document(QString path, QByteArray text, ConvertOptions options, JobQueue& jobs);
  ~Document() override;

  const QString& path() const { return path_; }
  bool isOnDisk() const { return path_.startsWith('/'); }
  QString name() const { return path_.section('/', -1); }
  const QByteArray& text() const { return text_; }
  bool isModified() const { return text_ != savedText_; }
  /// Whether the file holds something else than when it was last read or saved.
  bool hasChangedOnDisk() const;
  const ConvertOptions& options() const { return options_; }

  /// Converts again after a pause.
  void setText(QByteArray text);
  void setOptions(ConvertOptions options);
  /// Takes the file's text, unless that would lose edits.
  void reload();
  tl::expected<void, std::string> saveAs(const QString& path);

  views::Freshness freshness() const { return freshness_; }
  bool isIdle() const { return freshness_ == views::Freshness::Fresh || freshness_ == views::Freshness::Broken; }
  /// The last good result, or else the last; null before the first.
  const Conversion* shown() const { return shown_.get(); }
  /// The last result, whose diagnostics are the text's problems; null before the first.
  const Conversion* latest() const { return latest_.get(); }

  /// The chosen kernel's place in the shown result, or -1 if that has none.
  int kernelPlace() const;
  const KernelResult* kernel() const { return kernelPlace() < 0 ? nullptr : &shown_->kernels[kernelPlace()]; }
  void chooseKernel(int place);

Q_SIGNALS:
  void changed();
  void reloaded(const QByteArray& text);

private:
  void invalidate();
  void convert();
  void accept(std::shared_ptr<const Conversion> result, bool isFinal);

  JobQueue& jobs_;
  QString path_;
  QByteArray text_;
  QByteArray savedText_;
  ConvertOptions options_;
  QTimer pause_;
  int revision_ = 0;
  views::Freshness freshness_ = views::Freshness::Converting;
  std::shared_ptr<const Conversion> shown_;
  std::shared_ptr<const Conversion> latest_;
  std::string kernelName_; ///< The choice survives a new result by name, or else by place.
  int kernelPlace_ = 0;
};

} // namespace tilescope::window
