#include "views/common/theme.h"

#include <QApplication>
#include <QLabel>
#include <QPainter>

namespace tilescope::views {
namespace {

Theme lightTheme() {
  return {.text = 0x1f2430,
          .muted = 0x646c7c,
          .paper = 0xffffff,
          .panel = 0xf3f4f7,
          .border = 0xd8dbe2,
          .accent = 0x1f66d0,
          .selection = 0xd6e4fa,
          .link = 0xfff2c4,
          .good = 0x16794a,
          .caution = 0x9a5b00,
          .bad = 0xc0342b,
          .keyword = 0x7a3db8,
          .builtin = 0x0b6aa8,
          .literal = 0xa84b0c,
          .comment = 0x6f7888};
}

Theme darkTheme() {
  return {.text = 0xdfe3ea,
          .muted = 0x9aa3b3,
          .paper = 0x1b1e25,
          .panel = 0x252932,
          .border = 0x3a404c,
          .accent = 0x6ea8ff,
          .selection = 0x2c4268,
          .link = 0x4a4120,
          .good = 0x5fcf97,
          .caution = 0xe5b155,
          .bad = 0xff8a80,
          .keyword = 0xc9a0f5,
          .builtin = 0x74c3f7,
          .literal = 0xf0a868,
          .comment = 0x8791a3};
}

constexpr auto styleSheet = R"(
QMainWindow::separator { background: @border; width: 1px; height: 1px; }
#dockTitle { color: @muted; font-weight: bold; }
#dockClose { color: @muted; border: none; border-radius: 3px; }
#dockClose:hover { background: @border; }
QTreeView, QListView { border: none; outline: none; }
QTreeView { background: @paper; padding: 2px 5px; }
QTreeView::item { padding: 3px 0; }
QScrollBar { background: @paper; border: none; }
QScrollBar:vertical { width: 11px; }
QScrollBar:horizontal { height: 11px; }
QScrollBar::handle { background: @border; border-radius: 3px; margin: 2px; min-height: 24px; min-width: 24px; }
QScrollBar::handle:vertical { min-width: 0; }
QScrollBar::handle:horizontal { min-height: 0; }
QScrollBar::handle:hover { background: @muted; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QPushButton, QToolButton[framed="true"] {
  background: @paper; border: 1px solid @border; border-radius: 5px; padding: 5px 12px; }
QPushButton:hover, QPushButton:focus, QToolButton[framed="true"]:hover, QToolButton[framed="true"]:focus {
  border-color: @accent; }
QToolButton[framed="true"]:checked { background: @selection; }
QToolButton#lifted { border-top-right-radius: 0; border-bottom-right-radius: 0; }
QToolButton#faithful { border-top-left-radius: 0; border-bottom-left-radius: 0; }
QPushButton#primary { background: @accent; border-color: @accent; color: @paper; font-weight: bold; }
QPushButton#primary:focus { border-color: @text; }
QLabel[muted="true"] { color: @muted; }
#controls { border: none; border-bottom: 1px solid @border; }
#block { min-height: 24px; }
#dropZone { background: @paper; border: 2px dashed @border; border-radius: 12px; }
#dropZone[armed="true"] { background: @selection; border-color: @accent; }
)";

} // namespace

QColor Theme::colourOf(Tone tone) const {
  switch (tone) {
  case Tone::Good: return good;
  case Tone::Caution: return caution;
  case Tone::Bad: return bad;
  case Tone::Neutral: break;
  }
  return muted;
}

QColor Theme::wash(const QColor& colour) const {
  const auto mix = [](int over, int under) { return (over + 7 * under) / 8; };
  return {mix(colour.red(), paper.red()), mix(colour.green(), paper.green()), mix(colour.blue(), paper.blue())};
}

Theme currentTheme() {
  return QApplication::palette().color(QPalette::Window).lightness() < 128 ? darkTheme() : lightTheme();
}

void applyTheme(QApplication& application) {
  const Theme theme = currentTheme();
  QApplication::setStyle("Fusion");
  QPalette palette(theme.panel, theme.panel);
  for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText, QPalette::HighlightedText}) {
    palette.setColor(role, theme.text);
    palette.setColor(QPalette::Disabled, role, theme.comment);
  }
  palette.setColor(QPalette::Base, theme.paper);
  palette.setColor(QPalette::Highlight, theme.selection);
  palette.setColor(QPalette::PlaceholderText, theme.muted);
  QApplication::setPalette(palette);

  QString sheet = styleSheet;
  for (const auto& [name, colour] : {std::pair{"@text", theme.text},
                                     {"@muted", theme.muted},
                                     {"@paper", theme.paper},
                                     {"@panel", theme.panel},
                                     {"@border", theme.border},
                                     {"@accent", theme.accent},
                                     {"@selection", theme.selection}})
    sheet.replace(name, colour.name());
  application.setStyleSheet(sheet);
}

QIcon iconOf(Tone tone) {
  const Theme theme = currentTheme();
  QPixmap picture(64, 64);
  picture.fill(Qt::transparent);
  QPainter painter(&picture);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(theme.colourOf(tone));
  painter.drawEllipse(QRect(4, 4, 56, 56));
  painter.setPen(QPen(theme.paper, 7, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  switch (tone) {
  case Tone::Good: painter.drawPolyline(QPolygon({{19, 33}, {28, 42}, {45, 23}})); break;
  case Tone::Caution: painter.drawLines(QList{QLine(32, 17, 32, 35), QLine(32, 46, 32, 47)}); break;
  case Tone::Bad: painter.drawLines(QList{QLine(22, 22, 42, 42), QLine(42, 22, 22, 42)}); break;
  case Tone::Neutral: painter.drawLine(21, 32, 43, 32); break;
  }
  painter.end();
  QIcon icon(picture);
  icon.addPixmap(picture, QIcon::Selected);
  return icon;
}

QString plainTooltip(const QString& text) {
  return text.isEmpty() ? text : "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

QLabel* plainLabel(QWidget* parent, const QString& name) {
  auto* label = new QLabel(parent);
  label->setObjectName(name);
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  return label;
}

} // namespace tilescope::views
