#pragma once

#include "core/base/diagnostic.h"

#include <QListWidget>

namespace tilescope::views {

/// Every diagnostic of a file, errors first, each with its way round.
class ProblemList : public QListWidget {
  Q_OBJECT

public:
  explicit ProblemList(QWidget* parent);

  void present(std::vector<Diagnostic> diagnostics, const std::vector<std::string>& files, bool isStale);

Q_SIGNALS:
  /// A place in the user's own file.
  void placeChosen(int line, int column);
};

} // namespace tilescope::views
