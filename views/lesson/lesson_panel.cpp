#include "views/lesson/lesson_panel.h"

#include "views/common/widgets.h"

#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QTextBlock>
#include <QTextBrowser>
#include <QVBoxLayout>

namespace tilescope::views {
namespace {

/// Qt sets Markdown tightly, and code in whatever size the desktop's fixed font has.
void typeset(QTextDocument& document, const QString& markdown) {
  document.setMarkdown(markdown);
  QTextCursor cursor(&document);
  QTextBlockFormat paragraph;
  paragraph.setLineHeight(116, QTextBlockFormat::ProportionalHeight);
  paragraph.setBottomMargin(8);
  cursor.select(QTextCursor::Document);
  cursor.mergeBlockFormat(paragraph);
  QTextCharFormat code;
  code.setFont(codeFont(), QTextCharFormat::FontPropertiesSpecifiedOnly);
  code.setForeground(currentTheme().builtin);
  for (QTextBlock block = document.begin(); block.isValid(); block = block.next())
    for (const QTextLayout::FormatRange& range : block.textFormats()) {
      if (!range.format.fontFixedPitch() && !range.format.hasProperty(QTextFormat::FontFamilies)) continue;
      cursor.setPosition(block.position() + range.start);
      cursor.setPosition(block.position() + range.start + range.length, QTextCursor::KeepAnchor);
      cursor.mergeCharFormat(code);
    }
}

Lines linesOf(const QUrl& link) { return link.scheme() == "line" ? Lines{link.path().toInt()} : Lines(); }

} // namespace

LessonPanel::LessonPanel(Selection& selection, QWidget* parent)
    : Panel(selection, parent), choice_(narrowCombo(this, "lessonChoice", "The lesson")), text_(new QTextBrowser(this)),
      card_(new QFrame(this)), task_(plainLabel(card_, "task")), act_(new QPushButton(card_)),
      next_(new QPushButton("Next lesson", card_)) {
  neverLooksStale();
  for (const Lesson& lesson : lessons_)
    choice_->addItem(QString::number(choice_->count() + 1) + ". " + lesson.field("title"));
  text_->setObjectName("lessonText");
  text_->setAccessibleName("Lesson");
  text_->setOpenLinks(false);
  text_->document()->setDocumentMargin(12);
  card_->setObjectName("card");
  task_->setTextFormat(Qt::RichText);
  act_->setObjectName("showMe");
  next_->setObjectName("nextLesson");
  auto* buttons = new QHBoxLayout;
  buttons->addWidget(act_);
  buttons->addStretch();
  buttons->addWidget(next_);
  auto* card = new QVBoxLayout(card_);
  card->setContentsMargins(12, 10, 12, 10);
  card->addWidget(task_);
  card->addLayout(buttons);
  content()->addWidget(text_, 1);
  content()->addWidget(card_);
  addTool(choice_, 1);
  setFocusProxy(text_);

  connect(choice_, &QComboBox::activated, this, [this](int place) { lessonChosen(place); });
  connect(next_, &QPushButton::clicked, this, [this] { lessonChosen(place_ + 1); });
  connect(act_, &QPushButton::clicked, this,
          [this] { isOpen_ ? solutionAsked(lessons_[place_]) : lessonChosen(place_); });
  connect(text_, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) { select(linesOf(link)); });
  connect(text_, &QTextBrowser::highlighted, this, [this](const QUrl& link) { point(linesOf(link)); });
  onThemeChange(this, [this] {
    showLesson();
    showTask();
  });
}

void LessonPanel::refresh() {
  const auto open = std::ranges::find(lessons_, subject().path, &Lesson::fileName);
  isOpen_ = open != lessons_.end();
  if (isOpen_ && std::exchange(place_, open - lessons_.begin()) != place_) {
    isDone_ = false;
    showLesson();
  }
  if (isCurrent() || !isOpen_) isDone_ = isOpen_ && open->isDoneIn(subject());
  showTask();
}

void LessonPanel::showLesson() {
  choice_->setCurrentIndex(place_);
  typeset(*text_->document(), "## " + lessons_[place_].field("title") + "\n\n" + lessons_[place_].text);
  text_->moveCursor(QTextCursor::Start);
}

void LessonPanel::showTask() {
  const Lesson& lesson = lessons_[place_];
  const Theme theme = currentTheme();
  QTextDocument task;
  typeset(task, isDone_ ? "**Done.** " + lesson.outcome.trimmed() : "**Try it.** " + lesson.task.trimmed());
  task_->setText(isOpen_ ? task.toHtml() : "Each lesson comes with a kernel that you can edit.");
  act_->setText(isOpen_ ? "Show me" : "Open its kernel");
  act_->setVisible(!isDone_);
  next_->setVisible(isOpen_ && place_ + 1 < lessons_.size());
  card_->setStyleSheet("#card { background: " + theme.wash(isDone_ ? theme.good : theme.accent).name() + "; }");
}

} // namespace tilescope::views
