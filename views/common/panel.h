#pragma once

#include "views/common/selection.h"
#include "views/common/status.h"

#include <QWidget>

#include <memory>

class QHBoxLayout;
class QStackedLayout;
class QVBoxLayout;

namespace tilescope {
struct Conversion;
struct ConvertOptions;
namespace advisor {
struct Inspection;
}
} // namespace tilescope

namespace tilescope::views {

using Lines = std::vector<int>;
/// The line on which a range starts, if that is in the user's own file.
Lines linesOf(const SourceRange& range);

/// What the panels show: the current document and its chosen kernel. Any pointer may be null.
struct Subject {
  std::shared_ptr<const Conversion> conversion; ///< The last good result, or else the last.
  std::shared_ptr<const Conversion> latest;     ///< The last, whose diagnostics are the text's problems.
  const KernelResult* kernel = nullptr;         ///< Within `conversion`.
  Freshness freshness = Freshness::Converting;
  QString path; ///< Absolute, or only a name for a text that is not on disk.
  QByteArray text;
  std::shared_ptr<const ConvertOptions> options;
};

/// What every docked panel is. It does no work while it is hidden, and catches up when it shows. Its `actions()`
/// are the menu in its title bar.
class Panel : public QWidget {
public:
  void present(const Subject& subject);
  /// Its dock says whether it can be seen.
  void setOnScreen(bool isOnScreen);
  /// The controls that stand in the dock's title bar.
  QWidget* tools() const { return tools_; }
  /// The paths of the files that its subject is made from.
  std::vector<std::string> inputs() const;
  /// Starts a search. False if this panel has nothing to search.
  virtual bool startSearch() { return false; }
  /// Puts a button below the notice's text.
  void addNoticeButton(QWidget* button);

protected:
  Panel(Selection& selection, QWidget* parent);

  /// The subject has changed, if only in its freshness, or the theme has.
  virtual void refresh() = 0;
  /// The selection has changed. `scrolls` is set if another panel chose it.
  virtual void light(bool /*scrolls*/) {}

  const Subject& subject() const { return subject_; }
  bool isOnScreen() const { return isOnScreen_; }
  Selection& selection() const { return selection_; }
  /// Whether all of the result is of the text that the user sees.
  bool isCurrent() const { return subject_.freshness == Freshness::Fresh; }
  // A stale result's line numbers are of another text, so these three ignore it.
  bool isLit(const std::vector<int>& lines) const;
  void select(std::vector<int> lines);
  void point(std::vector<int> lines);

  /// Holds the panel's widgets, one below another.
  QVBoxLayout* content() const { return content_; }
  void addTool(QWidget* tool, int stretch = 0);
  /// Puts a message in place of the content, and hides the tools.
  void showNotice(const QString& title, const QString& text);
  /// The notice for a subject that has no kernel, or a refused one. `what` is "its graph", say.
  void showWhyEmpty(const QString& what);
  void showContent();
  /// The kernel's inspection, or else null and a notice. It comes with the check; until then the content stays as it
  /// is, so that it does not flicker at each edit.
  std::shared_ptr<const advisor::Inspection> awaitInspection(const QString& what);
  /// Turns off the "out of date" sign in the title bar, for a panel that is always of the current text.
  void neverLooksStale() { marksStale_ = false; }

private:
  void catchUp();
  void setHasContent(bool hasContent);

  Selection& selection_;
  Subject subject_;
  bool isOnScreen_ = false;
  bool isBehind_ = false;
  bool marksStale_ = true;
  QString inspectedPath_;
  QWidget* tools_;
  QHBoxLayout* toolRow_ = nullptr;
  QLabel* stale_;
  QStackedLayout* pages_;
  QVBoxLayout* content_ = nullptr;
  QVBoxLayout* notice_ = nullptr;
  QLabel* noticeTitle_ = nullptr;
  QLabel* noticeText_ = nullptr;
};

} // namespace tilescope::views
