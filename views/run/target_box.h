#pragma once

#include "core/run/client/target.h"

#include <QComboBox>

class QSettings;

namespace tilescope::views {

/// Where to run: this machine, or a prefix that the user types. It remembers those that were used.
class TargetBox : public QComboBox {
public:
  TargetBox(QSettings& settings, QWidget* parent);

  run::Target target() const;
  /// Puts the current one first among those that are remembered.
  void remember();
  void forget();

private:
  void refill(const QStringList& targets, const QString& current);

  QSettings& settings_;
};

} // namespace tilescope::views
