#pragma once

#include "core/project/edits.h"
#include "core/project/remedies.h"
#include "views/common/panel.h"
#include "views/common/saving.h"

class QCheckBox;
class QLineEdit;
class QScrollArea;

namespace tilescope::views {

class ItemList;
class RemedyButtons;
class SizesForm;

/// What the project file says of the current file and kernel, to be changed in place.
class ProjectPanel : public Panel {
public:
  ProjectPanel(Selection& selection, QWidget* parent);

  /// Asks for the value that a remedy lacks.
  void prompt(const project::Remedy& remedy);
  /// The answer to an edit: why it was not made or not saved, or else nothing.
  void answer(const QString& fault, bool wasMade);

  std::function<void(project::Edit)> editAsked;
  std::function<void(const project::Remedy&)> remedyChosen;

private:
  void refresh() override;
  void connectLists();
  void add(project::Edit::Key key, const QString& value, QLineEdit* field);
  void chooseFolder();
  void showPlace(const tl::expected<project::Project, std::string>& project);
  Table table() const;

  QScrollArea* scroll_;
  QLabel* fault_;
  QLabel* place_;
  RemedyButtons* remedies_;
  ItemList* folders_;
  ItemList* macros_;
  ItemList* instantiations_;
  ItemList* launches_;
  QCheckBox* forAll_;
  SizesForm* sizes_;
  std::vector<project::Item> items_;
  QString path_;
  QLineEdit* askingField_ = nullptr; ///< It keeps its text until that has been accepted.
};

} // namespace tilescope::views
