#include "views/common/theme.h"

#include <QApplication>
#include <QFontDatabase>
#include <QLabel>
#include <QPainter>
#include <QPixmapCache>
#include <QPointer>
#include <QToolButton>

#include <cmath>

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
          .glow = 0xffd54d,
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
          .glow = 0xc79f1e,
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
QToolButton[flat="true"] { color: @muted; border: 1px solid transparent; border-radius: 3px; padding: 1px 2px; }
QToolButton[flat="true"]:hover { background: @border; color: @text; }
QToolButton[flat="true"]:checked { background: @selection; color: @text; }
QToolButton[flat="true"]:focus { border-color: @accent; }
QToolButton[flat="true"]:disabled { color: @border; }
QToolButton::menu-indicator { image: none; }
QTreeView, QListView, QTextBrowser, QScrollArea, QGraphicsView { border: none; outline: none; }
QTreeView { background: @paper; }
QTreeView::item { padding: 2px 0; }
#Triage::item { padding: 2px 3px; }
QHeaderView::section {
  background: @paper; color: @muted; border: none; border-bottom: 1px solid @border; padding: 3px 4px; }
QLineEdit[search="true"] { background: @paper; border: 1px solid @border; border-radius: 4px; padding: 1px 4px; }
QLineEdit[search="true"]:focus { border-color: @accent; }
QLineEdit[missed="true"] { color: @bad; }
QTabBar { qproperty-drawBase: 0; }
QTabBar::tab { color: @muted; border: none; border-top: 2px solid transparent; padding: 3px 9px 4px; }
QTabBar::tab:selected { color: @text; background: @paper; border-top-color: @accent; }
QTabBar::tab:hover { color: @text; }
QSplitter::handle { background: @border; }
QSlider::groove:horizontal { height: 4px; background: @border; border-radius: 2px; }
QSlider::sub-page:horizontal { background: @accent; border-radius: 2px; }
QSlider::handle:horizontal { background: @accent; width: 12px; margin: -4px 0; border-radius: 6px; }
QSlider::handle:horizontal:focus { background: @text; }
QProgressBar { background: @border; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: @accent; border-radius: 3px; }
QToolTip { color: @text; background: @paper; border: 1px solid @border; padding: 4px; }
QStatusBar { border-top: 1px solid @border; }
QStatusBar::item { border: none; }
#stale { color: @caution; }
#paper QWidget { font-size: @pointspt; }
#controls QWidget { font-size: @barPointspt; }
#dockBar QWidget, #kernelTools QWidget { font-size: @titlePointspt; }
#paper { background: @paper; }
QScrollBar { background: @paper; border: none; }
QAbstractScrollArea::corner { background: @paper; border: none; }
#runControls { background: @panel; }
QCheckBox::indicator:unchecked { background: @paper; border: 1px solid @muted; border-radius: 2px; }
QScrollBar:vertical { width: 11px; }
QScrollBar:horizontal { height: 11px; }
QScrollBar::handle { background: @border; border-radius: 3px; margin: 2px; min-height: 24px; min-width: 24px; }
QScrollBar::handle:vertical { min-width: 0; }
QScrollBar::handle:horizontal { min-height: 0; }
QScrollBar::handle:hover { background: @muted; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QPushButton, QToolButton[framed="true"] {
  background: @paper; border: 1px solid @border; border-radius: 5px; padding: 4px 10px; }
QPushButton:hover, QPushButton:focus, QToolButton[framed="true"]:hover, QToolButton[framed="true"]:focus {
  border-color: @accent; }
QToolButton[framed="true"]:checked { background: @selection; }
QToolButton[segment="middle"] { border-radius: 0; }
QToolButton[segment="first"] { border-top-right-radius: 0; border-bottom-right-radius: 0; }
QToolButton[segment="last"] { border-top-left-radius: 0; border-bottom-left-radius: 0; }
QPushButton#primary { background: @accent; border-color: @accent; color: @paper; font-weight: bold; }
QPushButton#primary:focus { border-color: @text; }
QLabel[muted="true"] { color: @muted; }
#controls { border: none; border-bottom: 1px solid @border; }
#controls QComboBox { min-height: 22px; }
#dropZone { background: @paper; border: 2px dashed @border; border-radius: 12px; }
#dropZone[armed="true"] { background: @selection; border-color: @accent; }
)";

constexpr auto restyleEvent = static_cast<QEvent::Type>(QEvent::User + 1);

class Restyler : public QObject {
public:
  Restyler(QWidget* widget, std::function<void()> restyle) : QObject(widget), restyle_(std::move(restyle)) {
    widget->installEventFilter(this);
  }

private:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() == restyleEvent) restyle_();
    return false;
  }

  std::function<void()> restyle_;
};

bool paletteIsDark() { return QApplication::palette().color(QPalette::Window).lightness() < 128; }

/// What the desktop chose, before the first theme replaced it.
QVariant original(QApplication& application, const char* name, const QVariant& now) {
  if (!application.property(name).isValid()) application.setProperty(name, now);
  return application.property(name);
}

QPixmap signOf(Tone tone, const Theme& theme) {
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
  return picture;
}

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

QColor Theme::wash(const QColor& colour, double strength) const {
  const auto mix = [&](int over, int under) { return qRound(under + strength * (over - under)); };
  return {mix(colour.red(), paper.red()), mix(colour.green(), paper.green()), mix(colour.blue(), paper.blue())};
}

Theme currentTheme() { return paletteIsDark() ? darkTheme() : lightTheme(); }

void applyTheme(QApplication& application, const Look& look) {
  const bool systemIsDark = original(application, "systemIsDark", paletteIsDark()).toBool();
  const bool isDark = look.scheme == Look::Scheme::System ? systemIsDark : look.scheme == Look::Scheme::Dark;
  const Theme theme = isDark ? darkTheme() : lightTheme();
  application.setStyleSheet({}); // A style sheet keeps widgets from taking the new palette and font.
  QApplication::setStyle("Fusion");
  QFont font = QApplication::font();
  font.setPointSizeF(original(application, "systemPoints", font.pointSizeF()).toDouble() * std::pow(1.1, look.zoom));
  QApplication::setFont(font);
  QPalette palette(theme.panel, theme.panel);
  for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText, QPalette::HighlightedText}) {
    palette.setColor(role, theme.text);
    palette.setColor(QPalette::Disabled, role, theme.comment);
  }
  palette.setColor(QPalette::Base, theme.paper);
  palette.setColor(QPalette::Highlight, theme.selection);
  palette.setColor(QPalette::PlaceholderText, theme.muted);
  palette.setColor(QPalette::Link, theme.accent);
  QApplication::setPalette(palette);

  QString sheet = styleSheet;
  for (const auto& [name, colour] : {std::pair{"@text", theme.text},
                                     {"@muted", theme.muted},
                                     {"@paper", theme.paper},
                                     {"@panel", theme.panel},
                                     {"@border", theme.border},
                                     {"@accent", theme.accent},
                                     {"@caution", theme.caution},
                                     {"@bad", theme.bad},
                                     {"@selection", theme.selection}})
    sheet.replace(name, colour.name());
  sheet.replace("@points", QString::number(font.pointSizeF()));
  // Rows of controls stop growing where they would no longer fit a small screen.
  sheet.replace("@barPoints", QString::number(std::min(font.pointSizeF(), 16.0)));
  sheet.replace("@titlePoints", QString::number(std::min(font.pointSizeF(), 12.0)));
  application.setStyleSheet(sheet);

  const QWidgetList all = QApplication::allWidgets();
  for (const QPointer<QWidget>& widget : QList<QPointer<QWidget>>(all.begin(), all.end())) {
    QEvent event(restyleEvent);
    if (widget) QApplication::sendEvent(widget, &event);
  }
}

void onThemeChange(QWidget* widget, std::function<void()> restyle) {
  restyle();
  new Restyler(widget, std::move(restyle));
}

QFont codeFont() {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setStyleHint(QFont::Monospace);
  font.setPointSizeF(QFont().pointSizeF());
  return font;
}

QIcon iconOf(Tone tone) {
  const Theme theme = currentTheme();
  const QString key = "tone" + theme.colourOf(tone).name();
  QPixmap picture;
  if (!QPixmapCache::find(key, &picture)) QPixmapCache::insert(key, picture = signOf(tone, theme));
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

QLabel* headingLabel(QWidget* parent, const QString& name, double scale) {
  QLabel* label = plainLabel(parent, name);
  onThemeChange(label, [label, scale] {
    label->setStyleSheet(QString("font-size: %1pt; font-weight: bold;").arg(QFont().pointSizeF() * scale));
  });
  return label;
}

QToolButton* signButton(QWidget* parent, const QString& name, const QString& sign, const QString& meaning) {
  auto* button = new QToolButton(parent);
  button->setObjectName(name);
  button->setProperty("flat", true);
  button->setText(sign);
  button->setToolTip(meaning);
  button->setAccessibleName(meaning);
  return button;
}

} // namespace tilescope::views
