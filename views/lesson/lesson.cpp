#include "views/lesson/lesson.h"

#include "core/convert/conversion.h"
#include "views/common/panel.h"

#include <QDir>

namespace tilescope::views {
namespace {

QByteArray contentsOf(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QString squeezed(const QString& text) { return text.simplified().remove(' '); }

/// `goal` is "WHERE has WORDS" or "WHERE lacks WORDS".
bool isMet(const QString& goal, const Subject& subject) {
  const QString where = goal.section(' ', 0, 0);
  QString text;
  if (where == "source") text = QString::fromUtf8(subject.text);
  if (where == "code")
    text = toQt(subject.conversion->code).section('\n', subject.kernel->firstLine - 1, subject.kernel->lastLine);
  if (where == "problems")
    for (const Diagnostic& diagnostic : subject.kernel->diagnostics) text += toQt(diagnostic.code);
  return squeezed(text).contains(squeezed(goal.section(' ', 2))) == (goal.section(' ', 1, 1) == "has");
}

} // namespace

ConvertOptions Lesson::optionsFrom(ConvertOptions options) const {
  options.form = Form::Lifted;
  if (fields.contains("tile"))
    options.tileOfKernel[field("tile").section(' ', 0, 0).toStdString()] =
        tile::parseConfiguration(field("tile").section(' ', 1).toStdString()).value();
  return options;
}

bool Lesson::isDoneIn(const Subject& subject) const {
  return subject.freshness == Freshness::Fresh && subject.kernel && subject.kernel->isConverted() &&
         std::ranges::all_of(fields.values("goal"), [&](const QString& goal) { return isMet(goal, subject); });
}

QByteArray Lesson::solved(QByteArray source) const {
  for (const QString& edit : fields.values("edit"))
    source.replace(edit.section(" => ", 0, 0).toUtf8(), edit.section(" => ", 1).replace("\\n", "\n").toUtf8());
  return source;
}

QList<Lesson> loadLessons() {
  QList<Lesson> lessons;
  for (const QFileInfo& entry : QDir(":/lessons").entryInfoList({"*.md"}, QDir::Files, QDir::Name)) {
    const QString whole = QString::fromUtf8(contentsOf(entry.filePath()));
    const QStringList parts = whole.section("\n\n", 1).split("\n---\n");
    Lesson lesson{entry.baseName() + ".cu",
                  contentsOf(":/lessons/" + entry.baseName() + ".cu"),
                  {},
                  parts.value(0),
                  parts.value(1),
                  parts.value(2)};
    for (const QString& line : whole.section("\n\n", 0, 0).split('\n'))
      lesson.fields.insert(line.section(": ", 0, 0), line.section(": ", 1));
    lessons << lesson;
  }
  return lessons;
}

} // namespace tilescope::views
