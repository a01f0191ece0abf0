#pragma once

#include "views/common/latest_job.h"
#include "views/common/panel.h"

#include <QBitArray>

class QStackedWidget;

namespace tilescope::views {

class FindBar;
class SourceEditor;

/// The editors of the open files, of which one shows. Its caret drives the selection.
class SourcePanel : public Panel {
public:
  SourcePanel(Selection& selection, QWidget* parent);

  /// Deleting the editor removes it.
  SourceEditor* addEditor(const QByteArray& text);
  void showEditor(SourceEditor* editor);
  /// Null if no file is open.
  SourceEditor* editor() const;
  bool startSearch() override;
  void startReplacing();

private:
  void refresh() override;
  void light(bool scrolls) override;
  bool isLinked(int line) const;

  QStackedWidget* editors_;
  FindBar* find_;
  std::shared_ptr<const Conversion> annotated_; ///< The result that the squiggles and the margin are of.
  QBitArray linkedLines_; ///< Those that another panel has something for. Only these are ever tinted.
  LatestJob linking_{this};
};

} // namespace tilescope::views
