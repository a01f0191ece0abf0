#pragma once

#include "views/project/launch_in_use.h"

class QFormLayout;
class QLineEdit;
class QPushButton;

namespace tilescope::views {

/// The chosen kernel's block, grid and scalars. A field that is empty shows the value that was inferred.
class SizesForm : public QWidget {
public:
  explicit SizesForm(QWidget* parent);

  /// The subject's kernel must have its parameters.
  void present(const Subject& subject);
  /// The field of the block, or else of the first size.
  QLineEdit* firstField(bool isBlock) const;
  /// A name and a value for each field.
  QList<QStringList> values() const;

  std::function<void(project::Edit)> editAsked;

private:
  struct Field {
    project::Edit::Key key;
    QString name;
    QLineEdit* line = nullptr;

    bool operator==(const Field& other) const { return key == other.key && name == other.name; }
  };

  void makeFields(QList<Field> fields);
  void showInferred(const KernelResult& kernel);

  QLabel* heading_;
  QLabel* note_;
  QFormLayout* form_;
  QPushButton* reset_;
  QList<Field> fields_;
  QString path_;
  std::string kernel_;
  std::string launch_; ///< The one in use, as the project file would have it.
};

} // namespace tilescope::views
