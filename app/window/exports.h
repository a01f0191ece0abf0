#pragma once

#include "views/common/latest_job.h"

#include <QWidget>

#include <optional>
#include <tl/expected.hpp>

namespace tilescope::run {
struct Results;
}

namespace tilescope::views {
class Activity;
struct Subject;
} // namespace tilescope::views

namespace tilescope::window {

class Documents;

/// Writes conversions, their tests and reports to files. It asks before it replaces any, and never replaces an open
/// source.
class Exports {
public:
  /// The dialogs open over `window`. All must outlive it.
  Exports(Documents& documents, views::Activity& activity, QWidget* window);

  // These two need the current document to have checked code.
  void exportFile();
  void exportKernel();
  /// One module for each open file that has code, in folders like the sources'.
  void exportAll();
  /// Whether each module gets a pytest file beside it.
  void setWritesTests(bool writesTests) { writesTests_ = writesTests; }
  /// On the current document, or on all.
  void report(bool isOnAll);

  /// The results that a report includes, or null.
  std::function<std::shared_ptr<const run::Results>()> lastRun = [] { return nullptr; };

  bool isBusy() const { return job_.isBusy(); }
  void cancel() { job_.cancel(); }

private:
  struct Output {
    QString path;
    /// Runs off the GUI thread, and may add a remark for the user.
    std::function<tl::expected<std::string, std::string>(const std::stop_token&, QStringList& remarks)> make;
  };

  /// The module of the subject's conversion, and its test if that is wanted.
  std::vector<Output> outputsFor(const views::Subject& subject, const QString& path) const;
  std::optional<QString> askForModule(const QString& stem);
  /// False, after saying so, while the current document, or any of all, lacks its final result.
  bool areConverted(bool all);
  /// `agreed` is a path that the user has already agreed to replace.
  void write(std::vector<Output> outputs, const QString& agreed);

  Documents& documents_;
  views::Activity& activity_;
  QWidget* window_;
  bool writesTests_ = false;
  views::LatestJob job_;
};

} // namespace tilescope::window
