#include "views/project/sizes_form.h"

#include "core/advisor/model.h"
#include "core/convert/conversion.h"
#include "core/sim/launch/numbers.h"

#include <QFormLayout>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace tilescope::views {
namespace {

using Key = project::Edit::Key;
using Origin = LaunchInUse::Origin;

QString textOf(const QJsonValue& value) {
  if (!value.isArray()) return value.toVariant().toString();
  QStringList sizes;
  for (const auto& size : value.toArray()) sizes << size.toVariant().toString();
  return sizes.join(", ");
}

QString givenText(const QJsonDocument& launch, Key key, const QString& name) {
  if (key == Key::Argument) return textOf(launch["args"][name]);
  return textOf(launch[key == Key::Block ? "block" : key == Key::Grid ? "grid" : "shared_bytes"]);
}

QString noteOn(const LaunchInUse& launch) {
  switch (launch.origin) {
  case Origin::Option: return "These are from " + launch.name + ", which was given with --launch. Edit them there.";
  case Origin::File: return "These are from " + launch.name + ". A change copies them to the project.";
  case Origin::Project: return "The check, Memory, Summary and Run use these. Grey values are inferred.";
  case Origin::None: break;
  }
  return "Grey values are inferred. Type a size, and the check, Memory, Summary and Run use it.";
}

} // namespace

SizesForm::SizesForm(QWidget* parent)
    : QWidget(parent), heading_(headingLabel(this, "sizesTitle", 1)), note_(plainLabel(this, "sizesNote")),
      form_(new QFormLayout), reset_(new QPushButton("Clear the Sizes", this)) {
  heading_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  note_->setProperty("muted", true);
  reset_->setObjectName("clearSizes");
  reset_->setToolTip("Remove this kernel's launch from the project file");
  form_->setVerticalSpacing(3);
  form_->setRowWrapPolicy(QFormLayout::WrapLongRows);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(4);
  column->addWidget(heading_);
  column->addLayout(form_);
  column->addWidget(note_);
  column->addWidget(reset_, 0, Qt::AlignLeft);
  connect(reset_, &QPushButton::clicked, this, [this] {
    const QString named = QJsonDocument::fromJson(QByteArray::fromStdString(launch_))["kernel"].toString();
    editAsked({.key = Key::Launch, .removes = true, .kernel = named.toStdString()});
  });
}

void SizesForm::present(const Subject& subject) {
  const KernelResult& kernel = *subject.kernel;
  const LaunchInUse launch = launchInUse(subject);
  launch_ = launch.origin == Origin::Project ? launch.text
                                             : project::launchFrom(launch.text, kernel.fullName(), launch.folder,
                                                                   projectOf(subject).value_or(project::Project()));
  QList<Field> fields;
  for (const Parameter& parameter : kernel.parameters)
    if (parameter.kind == Parameter::Kind::Scalar && parameter.role == Parameter::Role::Declared)
      fields << Field{Key::Argument, toQt(parameter.name)};
  fields << Field{Key::Block, "Block"} << Field{Key::Grid, "Grid"};
  const bool hasShared = kernel.inspection
                             ? std::ranges::any_of(kernel.inspection->kernel.buffers, &simt::Buffer::isDynamic)
                             : fields_.contains(Field{Key::SharedBytes, "Shared bytes"});
  if (hasShared) fields << Field{Key::SharedBytes, "Shared bytes"};
  if (fields != fields_ || path_ != subject.path || kernel_ != kernel.fullName()) makeFields(fields);
  path_ = subject.path;
  kernel_ = kernel.fullName();

  heading_->setText("Sizes of " + toQt(kernel.name));
  heading_->setToolTip(plainTooltip(toQt(kernel_)));
  note_->setText(noteOn(launch));
  reset_->setVisible(launch.origin == Origin::Project);
  const QJsonDocument given = QJsonDocument::fromJson(QByteArray::fromStdString(launch_));
  for (const auto& [key, name, line] : fields_) {
    line->setReadOnly(launch.origin == Origin::Option);
    const QString text = givenText(given, key, name);
    if (line->isModified() || line->text() == text) continue;
    line->setText(text);
    line->setCursorPosition(0);
  }
  showInferred(kernel);
}

void SizesForm::makeFields(QList<Field> fields) {
  // A field that goes would report what was half typed for another kernel.
  for (const Field& field : fields_) field.line->blockSignals(true);
  while (form_->rowCount() > 0) form_->removeRow(0);
  fields_ = std::move(fields);
  for (Field& field : fields_) {
    field.line = new QLineEdit(this);
    field.line->setObjectName("size " + field.name);
    field.line->setProperty("search", true);
    field.line->setAccessibleName(field.name);
    if (field.key == Key::Grid)
      field.line->setToolTip("Sizes, or expressions such as cdiv(n, 256), with commas between");
    QLabel* label = plainLabel(this, {});
    label->setWordWrap(false);
    label->setText(field.name);
    form_->addRow(label, field.line);
    connect(field.line, &QLineEdit::editingFinished, this, [this, field] {
      if (!field.line->isModified()) return;
      field.line->setModified(false);
      const std::string value = field.line->text().trimmed().toStdString();
      editAsked({field.key, value, value.empty(), {}, kernel_, field.name.toStdString(), launch_});
    });
  }
}

void SizesForm::showInferred(const KernelResult& kernel) {
  if (!kernel.inspection || !kernel.inspection->model) return;
  const advisor::Model& model = *kernel.inspection->model;
  for (const auto& [key, name, line] : fields_) {
    if (key == Key::Block) line->setPlaceholderText(toQt(formatShape(model.profile.block)));
    if (key == Key::Grid) line->setPlaceholderText(toQt(formatShape(model.profile.grid)));
    if (key == Key::SharedBytes) line->setPlaceholderText(QString::number(model.profile.dynamicSharedBytes));
    if (key != Key::Argument) continue;
    const auto parameter = std::ranges::find(kernel.parameters, name.toStdString(), &Parameter::name);
    const uint64_t bits = model.launch->launch.arguments.at(parameter - kernel.parameters.begin()).bits;
    line->setPlaceholderText(toQt(sim::formatValue(parameter->type, parameter->isUnsigned, bits)));
  }
}

QLineEdit* SizesForm::firstField(bool isBlock) const {
  const auto found =
      std::ranges::find_if(fields_, [&](const Field& field) { return isBlock == (field.key == Key::Block); });
  return found == fields_.end() ? nullptr : found->line;
}

QList<QStringList> SizesForm::values() const {
  QList<QStringList> rows;
  for (const auto& [key, name, line] : fields_)
    rows << QStringList{name, line->text().isEmpty() ? line->placeholderText() : line->text(),
                        line->text().isEmpty() ? "inferred" : toQt(kernel_)};
  return rows;
}

} // namespace tilescope::views
