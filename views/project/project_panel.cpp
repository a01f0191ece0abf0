#include "views/project/project_panel.h"

#include "core/convert/conversion.h"
#include "core/project/entries.h"
#include "views/common/widgets.h"
#include "views/project/item_list.h"
#include "views/project/remedy_buttons.h"
#include "views/project/sizes_form.h"

#include <QCheckBox>
#include <QDir>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QRegularExpression>
#include <QScrollArea>
#include <QToolButton>
#include <QVBoxLayout>

namespace tilescope::views {

using Key = project::Edit::Key;
using Option = project::Remedy::Option;

ProjectPanel::ProjectPanel(Selection& selection, QWidget* parent)
    : Panel(selection, parent), scroll_(new QScrollArea(this)), fault_(noteLabel(this, "projectFault")),
      place_(plainLabel(this, "projectFile")), remedies_(new RemedyButtons(this)),
      folders_(new ItemList("Include folders", "addFolder", "Add a folder", this)),
      macros_(new ItemList("Macros", "addMacro", "Add NAME=VALUE or -U NAME", this)),
      instantiations_(new ItemList("Instantiations", "addInstantiation", "Add kernel<float, 4>", this)),
      launches_(new ItemList("Other kernels with sizes", {}, {}, this)),
      forAll_(new QCheckBox("Add for all files", this)), sizes_(new SizesForm(this)) {
  neverLooksStale();
  place_->setProperty("muted", true);
  place_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  forAll_->setObjectName("forAllFiles");
  forAll_->setToolTip("New folders and macros hold for every file of the project, and not only for this one");
  fault_->hide();
  onThemeChange(fault_, [this] {
    const Theme theme = currentTheme();
    fault_->setStyleSheet("background: " + theme.wash(theme.bad).name());
  });
  auto* page = new QWidget;
  page->setObjectName("paper");
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(9, 6, 6, 6);
  column->setSpacing(8);
  for (QWidget* part : std::initializer_list<QWidget*>{remedies_, folders_, macros_, forAll_, instantiations_, sizes_,
                                                       launches_, place_})
    column->addWidget(part);
  column->addStretch();
  page->setMaximumWidth(720);
  scroll_->setAccessibleName("Project settings");
  scroll_->setWidget(page);
  scroll_->viewport()->setObjectName("paper");
  scroll_->setWidgetResizable(true);
  scroll_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  content()->addWidget(fault_);
  content()->addWidget(scroll_, 1);
  setFocusProxy(folders_->field());
  addTableAction(this, "Settings", [this] { return table(); });
  connectLists();
}

void ProjectPanel::connectLists() {
  QToolButton* browse = signButton(this, "browse", "Browse…", "Choose an include folder");
  folders_->addButton(browse);
  connect(browse, &QToolButton::clicked, this, &ProjectPanel::chooseFolder);
  // Options may be pasted as a compiler takes them.
  folders_->added = [this](QString text) {
    add(Key::IncludeFolder, text.remove(QRegularExpression("^-I *")), folders_->field());
  };
  macros_->added = [this](QString text) {
    const Key key = text.startsWith("-U") ? Key::Undefine : Key::Define;
    add(key, text.remove(QRegularExpression("^-[DU] *")), macros_->field());
  };
  instantiations_->added = [this](const QString& text) { add(Key::Instantiation, text, instantiations_->field()); };
  for (ItemList* list : {folders_, macros_, instantiations_, launches_})
    list->removed = [this](project::Item item) {
      item.removes = true;
      // A text that is saved later has another name by then.
      if (!subject().path.startsWith('/')) item.entry.reset();
      editAsked(std::move(item));
    };
  sizes_->editAsked = [this](project::Edit edit) { editAsked(std::move(edit)); };
  remedies_->chosen = [this](const project::Remedy& remedy) { remedyChosen(remedy); };
}

void ProjectPanel::add(Key key, const QString& value, QLineEdit* field) {
  askingField_ = field;
  const bool isForAll = forAll_->isChecked() && forAll_->isVisibleTo(this) && key != Key::Instantiation;
  editAsked(
      {.key = key, .value = value.toStdString(), .entry = isForAll ? std::optional<std::string>("") : std::nullopt});
}

void ProjectPanel::answer(const QString& fault, bool wasMade) {
  if (QLineEdit* field = std::exchange(askingField_, nullptr); field && wasMade) field->clear();
  fault_->setText(fault);
  fault_->setVisible(!fault.isEmpty());
}

void ProjectPanel::chooseFolder() {
  const QString start = subject().path.startsWith('/') ? QFileInfo(subject().path).path() : QString();
  const QString folder = QFileDialog::getExistingDirectory(this, "Add an Include Folder", start);
  if (!folder.isEmpty()) add(Key::IncludeFolder, folder, nullptr);
}

void ProjectPanel::prompt(const project::Remedy& remedy) {
  if (remedy.option == Option::IncludeFolder) return chooseFolder();
  QLineEdit* field = remedy.option == Option::Define          ? macros_->field()
                     : remedy.option == Option::Instantiation ? instantiations_->field()
                                                              : sizes_->firstField(remedy.option == Option::Block);
  if (field == nullptr) return;
  focusField(field);
  scroll_->widget()->layout()->activate();
  scroll_->ensureWidgetVisible(field, 0, 120);
  if (remedy.value.empty()) return;
  field->setText(toQt(remedy.value));
  // Typing replaces the template's parameters.
  if (const auto open = field->text().indexOf('<'); open >= 0)
    field->setSelection(static_cast<int>(open + 1), static_cast<int>(field->text().size() - open - 2));
}

void ProjectPanel::refresh() {
  const Subject& now = subject();
  if (std::exchange(path_, now.path) != now.path) answer({}, false);
  const auto project = projectOf(now);
  const std::string source = now.path.toStdString();
  items_ = project ? project::itemsOf(*project, source) : std::vector<project::Item>();
  const bool hasSizes = now.kernel && !now.kernel->isPending && !now.kernel->blocks.shapes.empty();
  const project::Item* ownLaunch = hasSizes ? project::launchOf(items_, now.kernel->fullName()) : nullptr;
  const auto show = [&](ItemList* list, std::initializer_list<Key> keys) {
    std::vector<project::Item> some;
    for (const project::Item& item : items_)
      if (std::ranges::count(keys, item.key) > 0 && &item != ownLaunch) some.push_back(item);
    list->setItems(some, [&](const project::Item& item) {
      return item.entry->empty() || project::reachOf(*item.entry, project->path, source) != project::Reach::Own;
    });
  };
  show(folders_, {Key::IncludeFolder});
  show(macros_, {Key::Define, Key::Undefine});
  show(instantiations_, {Key::Instantiation});
  show(launches_, {Key::Launch});
  if (hasSizes) sizes_->present(now);
  // A kernel that waits for its turn keeps the form, in which the user may be typing.
  sizes_->setEnabled(hasSizes || (now.kernel && now.kernel->isPending));
  if (!now.kernel || !now.kernel->isPending) sizes_->setVisible(hasSizes);
  if (now.freshness != Freshness::Converting) remedies_->offer(remediesFor(now));
  forAll_->setVisible(project && !project->path.empty());
  showPlace(project);
}

void ProjectPanel::showPlace(const tl::expected<project::Project, std::string>& project) {
  if (!project) return place_->setText(toQt(project.error()));
  place_->setToolTip(plainTooltip(toQt(project->path)));
  if (project->path.empty()) return place_->setText("These settings go into a project file once this text is saved.");
  const QString path = QFileInfo(subject().path).dir().relativeFilePath(toQt(project->path));
  if (subject().options->unsavedEdits) return place_->setText("Some settings could not be saved in " + path + ".");
  place_->setText((project->exists ? "Saved in " : "Settings will be saved in ") + path +
                  ", which the command line reads too.");
}

Table ProjectPanel::table() const {
  Table table{"project", {{"setting", "value", "for"}}};
  const QStringList kinds{"include folder", "define", "undefine", "instantiation", "launch"};
  for (const project::Item& item : items_)
    table.rows << QStringList{kinds.at(static_cast<int>(item.key)), toQt(item.value),
                              item.entry->empty() ? "all files" : toQt(*item.entry)};
  if (!sizes_->isHidden()) table.rows << sizes_->values();
  return table;
}

} // namespace tilescope::views
