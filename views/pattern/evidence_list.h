#pragma once

#include <QListWidget>

namespace tilescope::views {

/// Rows of wrapped text, in sections; a row of evidence has a signed bar.
class EvidenceList : public QListWidget {
public:
  enum Role { KindRole = Qt::UserRole, WeightRole, LineRole, LitRole, SubtitleRole };
  enum class Row { Best, Section, Evidence, Fact };

  explicit EvidenceList(QWidget* parent);

  /// Line 0 is none. The subtitle is optional.
  QListWidgetItem* addRow(Row kind, const QString& text, const QString& subtitle = {}, int line = 0);
};

} // namespace tilescope::views
