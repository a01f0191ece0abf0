#include "views/welcome/welcome_page.h"

#include "core/gallery/gallery.h"
#include "views/common/theme.h"

#include <QGridLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QStyle>
#include <QToolButton>

namespace tilescope::views {
namespace {

constexpr int columns = 3;
constexpr int pageWidth = 780;

struct Example {
  const char* name;
  const char* title;
  const char* summary;
};

constexpr Example examples[] = {{"simple", "Elementwise", "A block of threads becomes one tile load and store."},
                                {"tree_reduction", "Tree reduction", "A sum in shared memory becomes one ct.sum."},
                                {"naive_gemm", "Matrix multiply", "The multiply-add loop becomes ct.mma."},
                                {"transpose", "Transpose", "Rows become columns through a shared tile."},
                                {"warp_shuffle", "Warp shuffle", "A reduction across the threads of a warp."},
                                {"stencil_2d_5pt", "Stencil", "Each point is computed from four neighbours."}};

QLabel* textLabel(const QString& text, QWidget* parent, bool isMuted, double scale = 1) {
  QLabel* label = isMuted ? plainLabel(parent, {}) : headingLabel(parent, {}, scale);
  label->setText(text);
  label->setProperty("muted", isMuted);
  return label;
}

/// Threads on the left become tiles on the right.
QPixmap emblem(double pixelRatio) {
  const Theme theme = currentTheme();
  QPixmap picture(QSize(176, 56) * pixelRatio);
  picture.setDevicePixelRatio(pixelRatio);
  picture.fill(Qt::transparent);
  QPainter painter(&picture);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(theme.muted);
  for (int row = 0; row < 4; ++row)
    for (int column = 0; column < 4; ++column) painter.drawEllipse(QPointF(7 + 14 * column, 7 + 14 * row), 3.5, 3.5);
  for (int row = 0; row < 2; ++row)
    for (int column = 0; column < 2; ++column) {
      painter.setBrush(row == column ? theme.accent : theme.selection);
      painter.drawRoundedRect(QRectF(121 + 28 * column, 1 + 28 * row, 25, 25), 4, 4);
    }
  painter.setPen(QPen(theme.muted, 2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  painter.drawLine(74, 28, 102, 28);
  painter.drawPolyline(QPolygon({{95, 21}, {102, 28}, {95, 35}}));
  return picture;
}

QPushButton* exampleCard(const Example& example, QWidget* parent) {
  auto* card = new QPushButton(parent);
  card->setObjectName(example.name + QString(".cu"));
  card->setAccessibleName(example.title);
  card->setCursor(Qt::PointingHandCursor);
  onThemeChange(card, [card] { card->setMinimumHeight(QFontMetrics(QFont()).height() * 3 + 32); });
  auto* layout = new QVBoxLayout(card);
  layout->setContentsMargins(14, 11, 14, 8);
  layout->setSpacing(4);
  layout->addWidget(textLabel(example.title, card, false));
  layout->addWidget(textLabel(example.summary, card, true));
  layout->addStretch();
  return card;
}

} // namespace

WelcomePage::WelcomePage(QWidget* parent) : QWidget(parent), dropZone_(buildDropZone()) {
  auto* content = new QWidget(this);
  content->setMaximumWidth(pageWidth);
  auto* grid = new QGridLayout(content);
  grid->setSpacing(12);
  grid->addWidget(dropZone_, 0, 0, 1, columns);
  QLabel* invitation = textLabel("Or start from an example", content, true);
  invitation->setContentsMargins(2, 14, 0, 0);
  grid->addWidget(invitation, 1, 0, 1, columns - 1);
  QToolButton* all = signButton(content, "allExamples", QString("All %1 examples →").arg(gallery::entries().size()),
                                "Browse the gallery");
  connect(all, &QToolButton::clicked, this, &WelcomePage::galleryAsked);
  grid->addWidget(all, 1, columns - 1, Qt::AlignRight | Qt::AlignBottom);
  for (int place = 0; place < std::ssize(examples); ++place) {
    QPushButton* card = exampleCard(examples[place], content);
    connect(card, &QPushButton::clicked, this, [this, place] { Q_EMIT exampleChosen(examples[place].name); });
    grid->addWidget(card, 2 + place / columns, place % columns);
  }

  auto* page = new QGridLayout(this);
  page->addWidget(content, 1, 1);
  page->setRowStretch(0, 2);
  page->setRowStretch(2, 3);
  page->setColumnStretch(0, 1);
  page->setColumnStretch(1, 100);
  page->setColumnStretch(2, 1);
}

QWidget* WelcomePage::buildDropZone() {
  auto* zone = new QFrame(this);
  zone->setObjectName("dropZone");
  auto* picture = new QLabel(zone);
  onThemeChange(picture, [picture] { picture->setPixmap(emblem(picture->devicePixelRatioF())); });
  auto* open = new QPushButton("Open a file…", zone);
  open->setObjectName("primary");
  auto* type = new QPushButton("Type a kernel", zone);
  type->setObjectName("type");
  auto* learn = new QPushButton("Learn tiles, lesson by lesson", zone);
  learn->setObjectName("startLessons");
  connect(learn, &QPushButton::clicked, this, &WelcomePage::lessonAsked);
  connect(open, &QPushButton::clicked, this, &WelcomePage::openAsked);
  connect(type, &QPushButton::clicked, this, &WelcomePage::typingAsked);

  auto* layout = new QVBoxLayout(zone);
  layout->setContentsMargins(24, 44, 24, 40);
  layout->setSpacing(14);
  for (QLabel* label : {picture, textLabel("Drop a CUDA file here", zone, false, 2),
                        textLabel("Each kernel is converted to cuTile Python and checked against its source in "
                                  "simulation.\nFolders, plain text, OpenCL and Metal work too. No GPU is needed.",
                                  zone, true)}) {
    label->setAlignment(Qt::AlignCenter);
    layout->addWidget(label);
  }
  auto* buttons = new QHBoxLayout;
  buttons->setContentsMargins(0, 8, 0, 0);
  buttons->addStretch();
  buttons->addWidget(open);
  buttons->addWidget(type);
  buttons->addWidget(learn);
  buttons->addStretch();
  layout->addLayout(buttons);
  return zone;
}

void WelcomePage::setArmed(bool armed) {
  dropZone_->setProperty("armed", armed);
  style()->unpolish(dropZone_);
  style()->polish(dropZone_);
  dropZone_->update();
}

} // namespace tilescope::views
