#include "app/window/examples.h"

#include <QDir>

namespace tilescope::window {

QList<views::Example> loadExamples() {
  QList<views::Example> examples;
  for (const QFileInfo& entry : QDir(":/examples").entryInfoList(QDir::Files, QDir::Size | QDir::Reversed)) {
    QFile file(entry.filePath());
    if (!file.open(QIODevice::ReadOnly)) continue;
    const QByteArray text = file.readAll();
    const QString heading = QString::fromUtf8(text).section('\n', 0, 0).mid(3);
    const QString summary = heading.section(": ", 1);
    examples.append({entry.fileName(), heading.section(": ", 0, 0), summary.left(1).toUpper() + summary.mid(1), text});
  }
  return examples;
}

} // namespace tilescope::window
