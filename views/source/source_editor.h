#pragma once

#include "core/base/diagnostic.h"
#include "core/base/platform.h"
#include "views/common/code_view.h"

#include <QMap>

namespace tilescope::advisor {
struct LineTraffic;
}

namespace tilescope::views {

class KernelLexer;

/// Edits one source file, with squiggles, memory traffic in the margin, and help on hovering.
class SourceEditor : public CodeView {
public:
  SourceEditor(const QByteArray& text, QWidget* parent);

  void setPlatform(Platform platform);
  /// Squiggles, whose messages show on hover. They move with the text until they are set again.
  void setDiagnostics(const std::vector<Diagnostic>& diagnostics);
  void setTraffic(const std::vector<advisor::LineTraffic>& traffic);
  /// What hovering at a place says: the messages of its squiggles, and the meaning of an intrinsic.
  QString helpAt(int line, int column) const;
  /// What hovering over a line's margin says.
  QString trafficAt(int line) const { return traffic_.value(line); }
  void moveCaret(int line, int column);
  /// An edit that can be undone.
  void replaceRange(const SourceRange& range, const QByteArray& text);

private:
  bool viewportEvent(QEvent* event) override;
  long positionOf(int line, int column) const;
  QString helpAt(long position) const;
  QString intrinsicAt(long position) const;

  KernelLexer* lexer_;
  QStringList messages_; ///< A squiggle's value is its place here, counting from 1.
  QMap<int, QString> traffic_;
};

} // namespace tilescope::views
