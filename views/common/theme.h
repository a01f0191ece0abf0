#pragma once

#include <QColor>
#include <QIcon>
#include <QString>

class QApplication;
class QLabel;

namespace tilescope::views {

/// What a state means to the user. Each tone has its own sign as well as its colour.
enum class Tone { Good, Caution, Bad, Neutral };

struct Theme {
  QColor text, muted, paper, panel, border, accent, selection;
  QColor link; ///< Behind the lines and rows that belong to the current selection.
  QColor good, caution, bad;
  QColor keyword, builtin, literal, comment;

  QColor colourOf(Tone tone) const;
  /// A pale wash of a colour, to put behind text.
  QColor wash(const QColor& colour) const;
};

/// Light or dark, as the application's palette is.
Theme currentTheme();
void applyTheme(QApplication& application);

QIcon iconOf(Tone tone);
/// Rich text that shows `text` as it stands, for tooltips.
QString plainTooltip(const QString& text);
/// A wrapping label that never reads its text as markup.
QLabel* plainLabel(QWidget* parent, const QString& name);

inline QString toQt(std::string_view text) { return QString::fromUtf8(QByteArrayView(text)); }

} // namespace tilescope::views
