#pragma once

#include "core/base/python_functions.h"
#include "views/common/code_view.h"

#include <memory>

namespace tilescope::views {

/// Generated text, to read only. Each line knows the source lines that it stands for.
class ListingView : public CodeView {
public:
  enum class Language { Python, Ir };
  using SourceLines = std::vector<std::vector<int>>;

  ListingView(Language language, QWidget* parent);

  using CodeView::setGrey;
  /// Says whether the text has changed.
  bool setListing(std::string_view text, std::shared_ptr<const SourceLines> sourceLines);
  /// Empty for line 0.
  std::vector<int> sourcesOf(int line) const;
  /// The lines that stand for any of these source lines.
  std::vector<int> linesFor(const std::vector<int>& sources) const;
  /// Draws a bar beside the lines that a pass added or removed.
  void markChanges(const std::vector<int>& lines, Tone tone);
  void scrollToLine(int line);
  /// Folds each stretch between these, which are in order, down to its first line. A click opens one again.
  void foldAllBut(const std::vector<LineSpan>& shown);

private:
  void fold(LineSpan lines);

  std::shared_ptr<const SourceLines> sourceLines_ = std::make_shared<SourceLines>();
};

} // namespace tilescope::views
