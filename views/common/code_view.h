#pragma once

#include "views/common/theme.h"

#include <Qsci/qsciscintilla.h>

#include <vector>

namespace tilescope::views {

/// What the source and cuTile editors share. Lines count from 1, and text is bytes, so that no encoding is lost.
class CodeView : public QsciScintilla {
public:
  QByteArray bytes() const;
  int caretLine() const;
  std::vector<int> litLines() const;

  void lightLines(const std::vector<int>& lines);
  /// Scrolls the first of the lines into view, unless one of them is in view already.
  void reveal(const std::vector<int>& lines);

protected:
  explicit CodeView(QWidget* parent);

  /// Replaces the text in one step that can be undone, and keeps the scroll position.
  void replaceBytes(const QByteArray& text);
  /// Takes the lexer, and gives the listed styles their colours and all others the plain one.
  void useLexer(QsciLexer* lexer, const std::vector<std::pair<int, QColor>>& colours, const QColor& plain);

  /// The user has moved the caret, or clicked where it was.
  virtual void caretChosen(int line) = 0;
  void mouseReleaseEvent(QMouseEvent* event) override;

  const Theme theme = currentTheme();

private:
  void fitLineNumbers();

  long caret_ = 0; ///< Scintilla also reports a caret that it has only painted, or that new text has displaced.
};

} // namespace tilescope::views
