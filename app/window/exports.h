#pragma once

#include "views/common/latest_job.h"

#include <QWidget>

#include <optional>

namespace tilescope::views {
class Activity;
}

namespace tilescope::window {

class Documents;

/// Writes conversions to files. It asks before it replaces any, and never replaces an open source.
class Exports {
public:
  /// The dialogs open over `window`. All must outlive it.
  Exports(Documents& documents, views::Activity& activity, QWidget* window);

  // These two need the current document to have checked code.
  void exportFile();
  void exportKernel();
  /// One module for each open file that has code, in folders like the sources'.
  void exportAll();

  bool isBusy() const { return job_.isBusy(); }
  void cancel() { job_.cancel(); }

private:
  struct Output {
    QString path;
    std::string text;
  };

  std::optional<QString> askForModule(const QString& stem);
  /// False, after saying so, while any document lacks its final result.
  bool areAllConverted();
  /// `agreed` is a path that the user has already agreed to replace.
  void write(std::vector<Output> outputs, const QString& agreed);

  Documents& documents_;
  views::Activity& activity_;
  QWidget* window_;
  views::LatestJob job_;
};

} // namespace tilescope::window
