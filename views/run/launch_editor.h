#pragma once

#include "core/sim/launch/launch_file.h"
#include "views/common/panel.h"

#include <QPlainTextEdit>

namespace tilescope::views {

/// The launch file that a run uses. Each kernel keeps its own edits, and no file is changed by them.
class LaunchEditor : public QPlainTextEdit {
public:
  explicit LaunchEditor(QWidget* parent);

  void present(const Subject& subject);
  /// Nothing while it has only the outline that it began with: the document's own launch then holds.
  tl::expected<std::optional<sim::LaunchFile>, std::string> launch() const;
  bool isEdited() const { return toPlainText() != first_; }
  /// From which its paths start.
  const QString& folder() const { return folder_; }

private:
  QString kernel_; ///< Its path and name.
  QString folder_;
  QString first_; ///< The text before any edit.
  bool isOutline_ = false;
  QMap<QString, std::pair<QString, QString>> edits_; ///< The first text, and the edited one.
};

} // namespace tilescope::views
