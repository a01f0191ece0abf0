#include "views/project/remedy_buttons.h"

#include "core/convert/conversion.h"
#include "views/common/panel.h"

#include <QBoxLayout>
#include <QPushButton>

namespace tilescope::views {
namespace {

constexpr size_t mostButtons = 4;

} // namespace

std::vector<project::Remedy> remediesFor(const Subject& subject) {
  if (!subject.latest || subject.freshness == Freshness::Converting) return {};
  const KernelResult* kernel = subject.latest == subject.conversion ? subject.kernel : nullptr;
  std::vector<Diagnostic> diagnostics = kernel ? kernel->diagnostics : subject.latest->allDiagnostics();
  if (kernel) addOnce(diagnostics, subject.latest->diagnostics);
  // A header that was not found is only a note, but it is the likeliest cause of any error.
  const bool hasError = firstError(diagnostics) != nullptr;
  std::erase_if(diagnostics, [&](const Diagnostic& each) {
    return each.severity() == Severity::Info && !(hasError && each.code == "I101");
  });
  std::ranges::sort(diagnostics, {}, [](const Diagnostic& each) {
    return std::tuple(each.code != "I101", each.severity(), each.range.line);
  });
  return project::remediesFor(diagnostics);
}

RemedyButtons::RemedyButtons(QWidget* parent) : QWidget(parent) {
  setObjectName("remedies");
  auto* buttons = new QBoxLayout(QBoxLayout::TopToBottom, this);
  buttons->setContentsMargins({});
  buttons->setSpacing(4);
  buttons->addStretch();
  hide();
}

void RemedyButtons::offer(const std::vector<project::Remedy>& remedies) {
  if (std::exchange(remedies_, remedies) == remedies) return;
  // One of them may be what asked for this.
  for (QPushButton* button : findChildren<QPushButton*>()) {
    button->setParent(nullptr);
    button->deleteLater();
  }
  for (size_t place = 0; place < std::min(remedies.size(), mostButtons); ++place) {
    auto* button = new QPushButton(toQt(remedies[place].title()), this);
    button->setObjectName(button->text());
    button->setToolTip(plainTooltip(button->text()));
    button->setMinimumWidth(60);
    connect(button, &QPushButton::clicked, this, [this, remedy = remedies[place]] { chosen(remedy); });
    static_cast<QBoxLayout*>(layout())->insertWidget(layout()->count() - 1, button, 0, Qt::AlignLeft);
    button->show();
  }
  setVisible(!remedies.empty());
  arrange();
}

void RemedyButtons::resizeEvent(QResizeEvent* /*event*/) { arrange(); }

void RemedyButtons::arrange() {
  int needed = 0;
  for (const QPushButton* button : findChildren<QPushButton*>()) needed += button->sizeHint().width() + 4;
  static_cast<QBoxLayout*>(layout())->setDirection(needed <= width() ? QBoxLayout::LeftToRight
                                                                     : QBoxLayout::TopToBottom);
}

} // namespace tilescope::views
