#pragma once

#include "app/window/layouts.h"
#include "views/common/selection.h"

#include <QHash>
#include <QMainWindow>

namespace tilescope {
struct ConvertOptions;
namespace advisor {
struct SourceEdit;
}
namespace project {
struct Edit;
struct Remedy;
} // namespace project
} // namespace tilescope

namespace tilescope::views {
class ControlBar;
class KernelsPanel;
struct Lesson;
class LessonPanel;
class Panel;
class PanelDock;
class ProjectPanel;
class RemedyButtons;
class SourceEditor;
class SourcePanel;
} // namespace tilescope::views

namespace tilescope::window {

class Document;
class Documents;
class ProjectSaver;

/// The docked panels. It shows them the current document, and carries their requests back to it.
class Workspace : public QMainWindow {
public:
  /// `actions` get buttons in the control bar.
  Workspace(Documents& documents, QSettings& settings, const QList<QAction*>& actions, QWidget* parent);
  ~Workspace() override;

  Layouts& layouts() { return layouts_; }
  const QList<views::PanelDock*>& docks() const { return docks_; }
  /// Null if there is none of that name.
  views::PanelDock* dock(const QString& name) const;
  /// The one that has the keyboard, or else the source's.
  views::PanelDock* focusedDock() const;
  /// Brings a panel to the front and gives it the keyboard.
  void raisePanel(const QString& name);
  /// Null if nothing is open.
  views::SourceEditor* editor() const;
  const QList<views::Lesson>& lessons() const;
  void showGallery();

  std::function<void(const QString& name)> exampleChosen;
  std::function<void(int lesson)> lessonChosen;

private:
  template <class Panel>
  Panel* addPanel(const QString& name, const QString& title, Panel* panel);
  void addPanels();
  void addTuningPanels(QSettings& settings);
  void connectControls();
  void showEvent(QShowEvent* event) override;
  void changeOptions(const std::function<void(ConvertOptions&, const std::string& kernel)>& change);
  void editSource(const advisor::SourceEdit& edit);
  void editProject(project::Edit edit);
  void apply(const project::Remedy& remedy);
  void solve(const views::Lesson& lesson);

  void documentChanged(int place);
  void switchDocument();
  void present();
  /// Scrolls to the first kernel of a newly opened file, and highlights its most informative line.
  void introduce();
  void chooseKernel(int file, int kernel);
  void followSelection();

  struct Editing {
    views::SourceEditor* editor = nullptr; ///< Made when the file is first shown.
    bool wasIntroduced = false;
  };

  Documents& documents_;
  QHash<const Document*, Editing> editing_;
  views::Selection selection_;
  Layouts layouts_;
  views::ControlBar* controls_;
  QList<views::PanelDock*> docks_;
  views::KernelsPanel* kernels_ = nullptr;
  views::SourcePanel* source_ = nullptr;
  views::LessonPanel* lesson_ = nullptr;
  views::ProjectPanel* project_ = nullptr;
  views::RemedyButtons* remedies_ = nullptr; ///< Below the reason why there is no cuTile code.
  ProjectSaver* saver_ = nullptr;
};

} // namespace tilescope::window
