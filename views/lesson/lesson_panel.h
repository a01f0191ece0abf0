#pragma once

#include "views/common/panel.h"
#include "views/lesson/lesson.h"

class QComboBox;
class QFrame;
class QPushButton;
class QTextBrowser;

namespace tilescope::views {

/// A lesson's text and its task. It sees when the task has been done, and can do it.
class LessonPanel : public Panel {
public:
  LessonPanel(Selection& selection, QWidget* parent);

  const QList<Lesson>& lessons() const { return lessons_; }

  /// The user wants a lesson's kernel opened.
  std::function<void(int lesson)> lessonChosen;
  /// The user wants the task done to the current document.
  std::function<void(const Lesson&)> solutionAsked;

private:
  void refresh() override;
  void showLesson();
  void showTask();

  const QList<Lesson> lessons_ = loadLessons();
  int place_ = 0;
  bool isOpen_ = false; ///< Its kernel is the current document.
  bool isDone_ = false;
  QComboBox* choice_;
  QTextBrowser* text_;
  QFrame* card_;
  QLabel* task_;
  QPushButton* act_;
  QPushButton* next_;
};

} // namespace tilescope::views
