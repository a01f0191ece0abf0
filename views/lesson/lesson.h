#pragma once

#include <QMap>
#include <QString>

namespace tilescope {
struct ConvertOptions;
}

namespace tilescope::views {

struct Subject;

/// One file of resources/lessons, with the kernel beside it. docs/internals/extending.md gives the format.
struct Lesson {
  QString fileName; ///< Of the kernel: "04-banks.cu".
  QByteArray kernel;
  QMultiMap<QString, QString> fields; ///< The `key: value` lines that open the file.
  // Markdown:
  QString text;
  QString task;
  QString outcome;

  QString field(const QString& key) const { return fields.value(key); }
  /// Those with which its kernel opens.
  ConvertOptions optionsFrom(ConvertOptions options) const;
  /// Whether a checked result shows that the task has been done.
  bool isDoneIn(const Subject& subject) const;
  /// The text with the lesson's own edits made.
  QByteArray solved(QByteArray source) const;
};

/// The lessons that are built into the program, in order.
QList<Lesson> loadLessons();

} // namespace tilescope::views
