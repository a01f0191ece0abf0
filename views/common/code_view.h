#pragma once

#include "views/common/theme.h"

#include <Qsci/qsciscintilla.h>

#include <vector>

namespace tilescope::views {

/// What all editors and listings share. Lines count from 1, and text is UTF-8.
class CodeView : public QsciScintilla {
public:
  /// The style numbers of a lexer that get each of the theme's colours.
  struct Styles {
    std::vector<int> keyword, builtin, literal, comment;
  };

  /// Whether long lines wrap, in every editor and listing that has not been told `neverWrap`.
  static void setWrapsAll(bool wraps);
  void neverWrap();

  QByteArray bytes() const;
  int caretLine() const;
  std::vector<int> litLines() const;

  void lightLines(const std::vector<int>& lines);
  /// Scrolls the first of the lines into view, unless one of them is in view already.
  void reveal(const std::vector<int>& lines);
  /// Replaces the text in one step that can be undone, and keeps the scroll position.
  void replaceBytes(const QByteArray& text);

  /// The user has moved the caret to a line, or clicked where it was.
  std::function<void(int line)> lineChosen = [](int) {};
  /// The pointer is over a line's text; 0 when it is not.
  std::function<void(int line)> linePointed = [](int) {};

protected:
  explicit CodeView(QWidget* parent);

  /// Takes the lexer. Styles that are not listed are plain.
  void useLexer(QsciLexer* lexer, Styles styles);
  /// Stale text is grey.
  void setGrey(bool isGrey);
  /// Call this after a margin has changed its width.
  void marginsChanged();
  /// -1 if no character is near.
  long positionAt(const QPoint& point) const;
  void mouseReleaseEvent(QMouseEvent* event) override;
  bool viewportEvent(QEvent* event) override;

private:
  void resizeEvent(QResizeEvent* event) override;
  void followWrapping();
  void fitWrapIndent();
  void restyle();
  void colourText();
  void fitLineNumbers();

  Styles styles_;
  bool isGrey_ = false;
  bool mayWrap_ = true;
  int columnsForWords_ = 0;
  long caret_ = 0; ///< Scintilla also reports a caret that it has only painted, or that new text has displaced.
};

} // namespace tilescope::views
