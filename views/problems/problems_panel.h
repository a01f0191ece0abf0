#pragma once

#include "views/common/latest_job.h"
#include "views/common/panel.h"

class QComboBox;
class QLineEdit;
class QPushButton;
class QTextBrowser;
class QTreeWidget;

namespace tilescope::advisor {
struct SourceEdit;
}

namespace tilescope::views {

class RemedyButtons;

/// Every diagnostic of the file, errors first, with the explanation and the fix of the chosen one.
class ProblemsPanel : public Panel {
public:
  ProblemsPanel(Selection& selection, QWidget* parent);

  bool startSearch() override;

  RemedyButtons& remedies() const { return *remedies_; }

  /// A place in the user's own file.
  std::function<void(int line, int column)> placeChosen;
  std::function<void(const advisor::SourceEdit&)> editAsked;

private:
  void refresh() override;
  void light(bool scrolls) override;
  void filter();
  void explain();
  /// Looks for an edit that removes the chosen bug, and shows the button once one has passed its check.
  void offerFix();

  std::shared_ptr<const Conversion> shown_;
  std::vector<Diagnostic> diagnostics_; ///< Parallel to the rows.
  QComboBox* severity_;
  QLineEdit* search_;
  QTreeWidget* table_;
  QTextBrowser* explanation_;
  QPushButton* fix_;
  RemedyButtons* remedies_;
  std::optional<Diagnostic> offeredFor_;
  LatestJob fixSearch_;
};

} // namespace tilescope::views
