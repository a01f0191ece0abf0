#pragma once

#include <QColor>
#include <QIcon>
#include <QString>

#include <functional>

class QApplication;
class QLabel;
class QToolButton;

namespace tilescope::views {

/// What a state means to the user. Each tone has its own sign as well as its colour.
enum class Tone { Good, Caution, Bad, Neutral };

struct Theme {
  QColor text, muted, paper, panel, border, accent, selection;
  QColor link; ///< Behind the lines and rows that belong to the current selection.
  QColor glow; ///< Around the shapes that do.
  QColor good, caution, bad;
  QColor keyword, builtin, literal, comment;

  QColor colourOf(Tone tone) const;
  /// A pale wash of a colour, to put behind text.
  QColor wash(const QColor& colour, double strength = 0.125) const;
};

/// What the user chooses in the View menu.
struct Look {
  enum class Scheme { System, Light, Dark };
  static constexpr int leastZoom = -3;
  static constexpr int mostZoom = 10;

  Scheme scheme = Scheme::System;
  int zoom = 0; ///< Each step makes all text a tenth larger.
};

/// Light or dark, as the application's palette is.
Theme currentTheme();
void applyTheme(QApplication& application, const Look& look = {});
/// Calls `restyle` now, and whenever the colours or the size of text change.
void onThemeChange(QWidget* widget, std::function<void()> restyle);
QFont codeFont();

QIcon iconOf(Tone tone);
/// Rich text that shows `text` as it stands, for tooltips.
QString plainTooltip(const QString& text);
/// A wrapping label that never reads its text as markup.
QLabel* plainLabel(QWidget* parent, const QString& name);
/// The same in bold, `scale` times as large as other text.
QLabel* headingLabel(QWidget* parent, const QString& name, double scale);
/// A flat button whose text is a sign. `meaning` is its tooltip and its accessible name.
QToolButton* signButton(QWidget* parent, const QString& name, const QString& sign, const QString& meaning);

inline QString toQt(std::string_view text) { return QString::fromUtf8(QByteArrayView(text)); }

} // namespace tilescope::views
