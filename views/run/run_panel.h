#pragma once

#include "core/run/protocol/results.h"
#include "views/common/latest_job.h"
#include "views/common/panel.h"
#include "views/run/run_worker.h"

class QCheckBox;
class QComboBox;
class QPushButton;
class QSettings;

namespace tilescope::advisor {
struct Measurement;
struct Model;
} // namespace tilescope::advisor
namespace tilescope::project {
struct Edit;
}

namespace tilescope::views {

class RunBanner;
class RunPages;
class TargetBox;

/// Runs the current kernel and its conversion on a GPU, and plots the results. Nothing runs until the user asks.
class RunPanel : public Panel {
public:
  RunPanel(Selection& selection, QSettings& settings, QWidget* parent = nullptr);

  /// Shows the results that `tilescope run` or a runner wrote, or says why it cannot.
  void openRun(const QString& path);
  /// The last run, or the one that was opened; null if there is none.
  std::shared_ptr<const run::Results> results() const {
    return results_ ? std::make_shared<run::Results>(*results_) : nullptr;
  }
  bool isRunning() const { return worker_.isBusy(); }
  /// From the user's last run, if that was of this very kernel at its modelled sizes, or else from a recorded one.
  std::optional<advisor::Measurement> measurementOf(const Subject& subject) const;

  std::function<void()> runEnded = [] {};
  std::function<void(project::Edit)> editAsked;

protected:
  void refresh() override;

private:
  /// What a run was made from.
  struct Origin {
    QString path;
    QByteArray text;
    std::string kernel;
    std::string code;    ///< The conversion, which also stands for the options.
    bool isUsual = true; ///< In the form and precision that a launch file's tile is for.
    std::string sizes;   ///< Of the kernel's model, if it had one yet.
  };

  QWidget* makeControls(QSettings& settings);
  void makeActions();
  QAction* addCommand(const QString& name, const QString& text, const std::function<void()>& act);

  void findRecording();
  void remodel();
  void runKernel();
  void runNative();
  void checkSetUp();
  void start(RunWorker::Work work, std::function<void(run::Results)> done);
  void take(run::Results results, std::optional<Origin> origin);
  void saveLaunch();
  void keepLaunch();
  void keepTile();
  void pin(bool isPinned);

  bool showsRecording() const;
  const run::Results* shownResults() const;
  const run::KernelRun* shownKernel() const;
  bool isRunOf(const Subject& subject) const;
  Status status() const;
  void showResults();

  std::optional<run::Results> results_;
  std::optional<Origin> origin_;         ///< Missing for a run that was opened.
  std::optional<run::Results> latest_;   ///< Of a later check or native run, which the banner then tells of.
  std::optional<run::Results> recorded_; ///< The one that ships for the subject, if any does.
  std::optional<run::KernelRun> pinned_;
  bool isPinnedShown_ = false; ///< It is still the current run, and so is not drawn twice.
  std::vector<run::NativeRun> native_;
  std::optional<Status> notice_; ///< Progress, or the answer to the last command.

  std::shared_ptr<const advisor::Model> model_;
  QString modelNote_; ///< What the model says, or why there is none.
  std::pair<std::shared_ptr<const advisor::Inspection>, QString> modelled_; ///< With the launch's text.

  TargetBox* target_ = nullptr;
  QPushButton* runButton_ = nullptr;
  QCheckBox* sweep_ = nullptr;
  QCheckBox* tune_ = nullptr;
  QComboBox* kernels_ = nullptr;
  RunBanner* banner_ = nullptr;
  RunPages* pages_ = nullptr;
  QAction* run_ = nullptr;
  QAction* cancel_ = nullptr;
  QAction* bothForms_ = nullptr;
  QAction* pin_ = nullptr;
  QAction* save_ = nullptr;
  QList<QAction*> idleActions_;
  RunWorker worker_;
  LatestJob modelJob_{this};
};

} // namespace tilescope::views
