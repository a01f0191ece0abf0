#pragma once

#include "core/project/remedies.h"

#include <QWidget>

#include <functional>

namespace tilescope::views {

struct Subject;

/// What would let the chosen kernel, or else its file, be converted as the user means it. None while that is stale.
std::vector<project::Remedy> remediesFor(const Subject& subject);

/// A button for each option that some diagnostics name. They stand side by side if there is room.
class RemedyButtons : public QWidget {
public:
  explicit RemedyButtons(QWidget* parent);

  void offer(const std::vector<project::Remedy>& remedies);

  std::function<void(const project::Remedy&)> chosen;

private:
  void resizeEvent(QResizeEvent* event) override;
  void arrange();

  std::vector<project::Remedy> remedies_;
};

} // namespace tilescope::views
