#pragma once

#include <QMessageBox>

#include <functional>
#include <optional>

class QAbstractItemModel;

namespace tilescope::output {
struct Failure;
}

namespace tilescope::views {

/// A message box that reads nothing as markup, and whose default button loses nothing. Gives the button that was
/// pressed.
int ask(QWidget* parent, QMessageBox::Icon icon, const QString& text, QMessageBox::StandardButtons buttons);
/// Yes or No.
bool confirm(QWidget* parent, const QString& question);
void complain(QWidget* parent, const QString& message);
void complain(QWidget* parent, const output::Failure& failure);
/// A dialog for plain text that is too long for a message box.
void showText(QWidget* parent, const QString& title, const QString& text);

/// A file to write, with one of the suffixes; the first is the default.
std::optional<QString> askForName(QWidget* parent, const QString& title, const QString& suggestion,
                                  const QStringList& suffixes);
/// The same, but it asks before it gives one that exists.
std::optional<QString> askForPath(QWidget* parent, const QString& title, const QString& suggestion,
                                  const QStringList& suffixes);
/// Asks for a file and writes it, or says why not. It never replaces an input of the panel that holds `parent`.
void saveBytes(QWidget* parent, const QString& name, const QString& suffix, const QByteArray& bytes);

struct Picture {
  QString name; ///< Of the file, without a suffix.
  QSizeF size;
  std::function<void(QPainter&)> paint;
};

struct Table {
  QString name;
  QList<QStringList> rows; ///< The first holds the headings.
};

QByteArray toSvg(const Picture& picture);
/// At twice the size, so that it stays sharp on a slide.
QByteArray toPng(const Picture& picture);
/// A spreadsheet runs no cell of it as a formula.
QByteArray toCsv(const Table& table);
/// The top-level rows of a model.
Table tableOf(const QString& name, const QAbstractItemModel& model);

// These give a panel actions that export: "Export Graph as SVG…" for `what` = "Graph".
void addPictureActions(QWidget* panel, const QString& what, const std::function<Picture()>& picture);
void addTableAction(QWidget* panel, const QString& what, const std::function<Table()>& table);
QAction* addExportAction(QWidget* panel, const QString& what, const QString& suffix, std::function<void()> run);

} // namespace tilescope::views
