#pragma once

#include "core/patterns/pattern.h"
#include "views/common/selection.h"

#include <QListWidget>

namespace tilescope::views {

/// The best pattern and the runners-up, each with its evidence as signed bars that add up to its score.
class PatternPanel : public QListWidget {
public:
  enum Role { KindRole = Qt::UserRole, WeightRole, LineRole, LitRole, SubtitleRole };
  enum class Row { Best, RunnerUp, Evidence, Note };

  PatternPanel(Selection& selection, QWidget* parent);

  /// Null where there is nothing to explain. Stale evidence is greyed and links to no line.
  void present(const patterns::Recognition* recognition, bool isStale);

private:
  QListWidgetItem* addRow(Row kind, const QString& text);
  void addMatch(const patterns::Match& match, Row kind);
  void light(bool scroll);

  Selection& selection_;
};

} // namespace tilescope::views
