#pragma once

#include "core/base/diagnostic.h"
#include "views/common/code_view.h"
#include "views/common/selection.h"

#include <set>

namespace tilescope::views {

/// Edits one CUDA file.  Its caret drives the selection.
class SourceEditor : public CodeView {
public:
  SourceEditor(const QByteArray& text, Selection& selection, QWidget* parent);

  using CodeView::replaceBytes;
  /// Squiggles, whose messages show on hover. They move with the text until they are set again.
  void setDiagnostics(const std::vector<Diagnostic>& diagnostics);
  /// The lines that another panel has something for. Only these are ever tinted.
  void setLinkedLines(std::set<int> lines);
  /// The messages of the squiggles at a place, one a line.
  QString messagesAt(int line, int column) const;
  void moveCaret(int line, int column);

protected:
  void caretChosen(int line) override { selection_.select({line}, this); }
  bool viewportEvent(QEvent* event) override;

private:
  long positionOf(int line, int column) const;
  QString messagesAt(long position) const;
  void light();

  Selection& selection_;
  std::set<int> linkedLines_;
  QStringList messages_; ///< A squiggle's value is its place here, counting from 1.
};

} // namespace tilescope::views
