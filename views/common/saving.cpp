#include "views/common/saving.h"

#include "core/output/writer.h"
#include "views/common/panel.h"
#include "views/common/theme.h"

#include <QAbstractItemModel>
#include <QAction>
#include <QBuffer>
#include <QFileDialog>
#include <QPainter>
#include <QPlainTextEdit>
#include <QSvgGenerator>
#include <QVBoxLayout>

#include <cmath>

namespace tilescope::views {
namespace {

constexpr double mostPixels = 64e6;

void draw(const Picture& picture, QPaintDevice& device, double scale) {
  QPainter painter(&device);
  painter.scale(scale, scale);
  painter.fillRect(QRectF({}, picture.size), currentTheme().paper);
  picture.paint(painter);
}

QString csvCell(QString text) {
  bool isNumber = false;
  text.toDouble(&isNumber);
  if (!isNumber && !text.isEmpty() && QString("=+-@\t\r").contains(text.front())) text.prepend('\'');
  const bool needsQuotes = std::ranges::any_of(text, [](QChar letter) { return QString(",\"\r\n").contains(letter); });
  return needsQuotes ? '"' + text.replace('"', "\"\"") + '"' : text;
}

} // namespace

int ask(QWidget* parent, QMessageBox::Icon icon, const QString& text, QMessageBox::StandardButtons buttons) {
  QMessageBox box(icon, "tilescope", text, buttons, parent);
  box.setTextFormat(Qt::PlainText);
  // Enter must lose nothing. Beside Discard, Save is the safe answer; elsewhere it stands for a risk that is asked
  // about.
  for (const auto safe : {QMessageBox::Ok, QMessageBox::No, QMessageBox::Cancel})
    if (buttons.testFlag(safe)) box.setDefaultButton(safe);
  if (buttons.testFlag(QMessageBox::Discard)) box.setDefaultButton(QMessageBox::Save);
  return box.exec();
}

bool confirm(QWidget* parent, const QString& question) {
  return ask(parent, QMessageBox::Warning, question, QMessageBox::Yes | QMessageBox::No) == QMessageBox::Yes;
}

void complain(QWidget* parent, const QString& message) { ask(parent, QMessageBox::Warning, message, QMessageBox::Ok); }

void complain(QWidget* parent, const output::Failure& failure) {
  complain(parent, "Nothing was saved: " + toQt(failure.message) + ".");
}

void showText(QWidget* parent, const QString& title, const QString& text) {
  QDialog dialog(parent);
  dialog.setWindowTitle(title);
  auto* view = new QPlainTextEdit(text, &dialog);
  view->setAccessibleName(title);
  view->setReadOnly(true);
  view->setTabStopDistance(view->fontMetrics().height() * 8);
  (new QVBoxLayout(&dialog))->addWidget(view);
  dialog.resize(view->fontMetrics().height() * QSize(40, 38));
  dialog.exec();
}

std::optional<QString> askForName(QWidget* parent, const QString& title, const QString& suggestion,
                                  const QStringList& suffixes) {
  QFileDialog dialog(parent, title, suggestion);
  QStringList filters;
  for (const QString& suffix : suffixes) filters << "*." + suffix;
  dialog.setNameFilters(filters << "All files (*)");
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(suffixes.front());
  QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, [&](const QString& filter) {
    if (filter.startsWith("*.")) dialog.setDefaultSuffix(filter.mid(2));
  });
  // Some desktops' dialogs ask about the name before the default suffix is added, so the question is ours.
  dialog.setOption(QFileDialog::DontConfirmOverwrite);
  if (dialog.exec() != QDialog::Accepted) return std::nullopt;
  return dialog.selectedFiles().front();
}

std::optional<QString> askForPath(QWidget* parent, const QString& title, const QString& suggestion,
                                  const QStringList& suffixes) {
  const auto path = askForName(parent, title, suggestion, suffixes);
  return path && (!QFileInfo::exists(*path) || confirm(parent, *path + " exists. Replace it?")) ? path : std::nullopt;
}

void saveBytes(QWidget* parent, const QString& name, const QString& suffix, const QByteArray& bytes) {
  const auto path = askForPath(parent, "Export", name + "." + suffix, {suffix});
  if (!path) return;
  output::Writer agreed(true);
  for (const QObject* holder = parent; holder != nullptr; holder = holder->parent())
    if (const auto* panel = dynamic_cast<const Panel*>(holder)) agreed.protectAll(panel->inputs());
  if (const auto written = agreed.write(path->toStdString(), output::Kind::Plain, bytes.toStdString()); !written)
    complain(parent, written.error());
}

QByteArray toSvg(const Picture& picture) {
  QBuffer bytes;
  QSvgGenerator generator;
  generator.setOutputDevice(&bytes);
  generator.setTitle(picture.name.toHtmlEscaped());
  generator.setDescription("Drawn by tilescope");
  generator.setResolution(QImage(1, 1, QImage::Format_RGB32).logicalDpiY());
  generator.setSize(picture.size.toSize());
  generator.setViewBox(QRectF({}, picture.size));
  draw(picture, generator, 1);
  return bytes.data();
}

QByteArray toPng(const Picture& picture) {
  const QSizeF size = picture.size.expandedTo({1, 1});
  const double scale = std::min(2.0, std::sqrt(mostPixels / (size.width() * size.height())));
  QImage image((size * scale).toSize(), QImage::Format_RGB32);
  image.fill(currentTheme().paper);
  draw(picture, image, scale);
  QBuffer bytes;
  image.save(&bytes, "PNG");
  return bytes.data();
}

QByteArray toCsv(const Table& table) {
  QString text;
  for (QStringList row : table.rows) {
    for (QString& cell : row) cell = csvCell(cell);
    text += row.join(',') + "\r\n";
  }
  return text.toUtf8();
}

Table tableOf(const QString& name, const QAbstractItemModel& model) {
  Table table{name, QList<QStringList>(model.rowCount() + 1)};
  for (int column = 0; column < model.columnCount(); ++column) {
    table.rows.front() << model.headerData(column, Qt::Horizontal).toString();
    for (int row = 0; row < model.rowCount(); ++row) table.rows[row + 1] << model.index(row, column).data().toString();
  }
  return table;
}

QAction* addExportAction(QWidget* panel, const QString& what, const QString& suffix, std::function<void()> run) {
  QAction* action = panel->addAction("Export " + what + " as " + suffix.toUpper() + "…", panel, std::move(run));
  action->setObjectName(what.toLower() + "." + suffix);
  return action;
}

void addPictureActions(QWidget* panel, const QString& what, const std::function<Picture()>& picture) {
  for (const auto& [suffix, encode] : {std::pair{"svg", &toSvg}, {"png", &toPng}}) {
    addExportAction(panel, what, suffix, [=, suffix = suffix, encode = encode] {
      const Picture drawn = picture();
      saveBytes(panel, drawn.name, suffix, encode(drawn));
    });
  }
}

void addTableAction(QWidget* panel, const QString& what, const std::function<Table()>& table) {
  addExportAction(panel, what, "csv", [=] {
    const Table filled = table();
    saveBytes(panel, filled.name, "csv", toCsv(filled));
  });
}

} // namespace tilescope::views
