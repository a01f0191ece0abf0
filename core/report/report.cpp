#include "core/report/report.h"

#include "core/advisor/catalogue/catalogue.h"
#include "core/advisor/inspection.h"
#include "core/base/detection.h"
#include "core/base/short_paths.h"
#include "core/report/markup.h"
#include "core/report/page.h"
#include "core/report/privacy.h"
#include "core/report/report_json.h"
#include "core/run/protocol/results.h"

#include <algorithm>

namespace tilescope::report {
namespace {

constexpr const char* htmlTemplate =
#include "report.html.inc"
    ;
constexpr const char* markdownTemplate =
#include "report.md.inc"
    ;
constexpr const char* style =
#include "report.css.inc"
    ;
constexpr const char* script =
#include "report.js.inc"
    ;

/// In full, a kernel takes 100 KB or more. A project that exceeds both of these numbers is described briefly.
constexpr size_t mostKernelsInFull = 20;
constexpr size_t mostInstantiationsInFull = 100;
/// What all listings of a brief report share, and the least that one gets.
constexpr size_t briefListingBytes = 3'000'000;
constexpr size_t shortestListingBytes = 1'000;
constexpr size_t longestModuleBytes = 300'000;

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

size_t instantiationsIn(const triage::Triage& triage) {
  size_t count = 0;
  for (const triage::Kernel& kernel : triage.kernels) count += kernel.instantiations.size();
  return count;
}

class Page {
public:
  Page(const Contents& contents, const triage::Triage& triage, Format format, const std::stop_token& stop)
      : contents_(contents), triage_(triage), format_(format), stop_(stop),
        folder_(commonFolder(sourcePathsOf(contents))),
        isBrief_(triage.kernels.size() > mostKernelsInFull && instantiationsIn(triage) > mostInstantiationsInFull),
        kernels_(contents, format, isBrief_, stop) {}

  Report render() {
    const bool isHtml = format_ == Format::Html;
    if (isBrief_)
      kernels_.leaveOut("The project is large, so evidence, memory tables, pictures and launchers are omitted, and "
                        "long listings are cut. To see them, make a report of one file or kernel.");
    Data data = record({{"title", title()},
                        {"styleMarkup", style},
                        {"scriptMarkup", script},
                        {"scope", scope()},
                        {"triage", triagePage(triage_)},
                        {"isMany", Data(contents_.files.size() > 1)},
                        {"isBrief", Data(isBrief_)},
                        {"hasRun", Data(contents_.run != nullptr)},
                        {"migration", migration()},
                        {"run", contents_.run ? runPage(withShortPaths(*contents_.run)) : Data(false)},
                        {"codes", codes()}});
    data["files"] = files();
    data["leftOut"] = rowsOf(kernels_.leftOut(), [](const std::string& text) { return record({{"says", text}}); });
    kainjow::mustache::mustache page(isHtml ? htmlTemplate : markdownTemplate);
    page.set_custom_escape(isHtml ? htmlText : markdownText);
    if (!page.is_valid()) throw InternalError("the report template is invalid: " + page.error_message());
    return {page.render(data), kernels_.leftOut()};
  }

private:
  const Conversion& fileAt(size_t place) const { return *contents_.files[place].conversion; }
  std::string nameOf(size_t file) const { return fileAt(file).files.front().substr(folder_.size()); }
  static std::string idOf(size_t file) { return fmt::format("f{}", file + 1); }
  std::string idOf(const triage::Kernel& kernel) const {
    return fmt::format("k{}", &kernel - triage_.kernels.data() + 1);
  }

  /// Those whose details are made from this file.
  std::vector<const triage::Kernel*> kernelsIn(size_t file) const {
    std::vector<const triage::Kernel*> found;
    for (const triage::Kernel& kernel : triage_.kernels)
      if (kernel.example().file == file) found.push_back(&kernel);
    return found;
  }

  /// The file's name, or the folder's. A report is passed on, so it keeps the rest of the path to itself.
  std::string title() const {
    if (contents_.files.size() == 1) return nameOf(0);
    const std::string name = folder_.size() < 2 ? "" : folder_.substr(folder_.rfind('/', folder_.size() - 2) + 1);
    return name.empty() || name.starts_with('.') ? counted(contents_.files.size(), "file") : name;
  }

  std::string scope() const {
    const size_t instantiations = instantiationsIn(triage_);
    return counted(triage_.kernels.size(), "kernel") + " in " + counted(contents_.files.size(), "file") +
           (instantiations > triage_.kernels.size() ? ", with " + counted(instantiations, "instantiation") : "");
  }

  /// A row for each kernel, and for each file that could not be read.
  Data migration() const {
    std::vector<Data> rows;
    for (size_t place = 0; place < contents_.files.size(); ++place) {
      const auto add = [&](Data row, const std::string& id) {
        row.set("id", id);
        row.set("path", nameOf(place));
        row.set("pathMarkup", htmlName(nameOf(place)));
        rows.push_back(std::move(row));
      };
      if (const Diagnostic* error = firstError(fileAt(place).diagnostics))
        add(record({{"blocker", triage::describe(fileAt(place), *error)}}), idOf(place));
      for (const triage::Kernel* kernel : kernelsIn(place))
        add(migrationRow(contents_, triage_, *kernel), idOf(*kernel));
    }
    return rowsOf(rows, std::identity());
  }

  Data files() {
    std::optional<size_t> listingBytes;
    if (isBrief_) listingBytes = std::max(briefListingBytes / 2 / triage_.kernels.size(), shortestListingBytes);
    Data all(Data::type::list);
    for (size_t place = 0; place < contents_.files.size() && !stop_.stop_requested(); ++place) {
      const Conversion& file = fileAt(place);
      if (file.kernels.empty() && !firstError(file.diagnostics)) continue;
      const Listings listings(contents_.files[place], format_, listingBytes);
      Data kernels(Data::type::list);
      for (const triage::Kernel* kernel : kernelsIn(place)) {
        Data section = kernels_.describe(listings, kernel->example(), idOf(*kernel));
        section.set("instantiations", instantiationRows(contents_, *kernel));
        kernels.push_back(section);
      }
      const bool hasModule = !isBrief_ && file.code.size() <= longestModuleBytes;
      if (!isBrief_ && !hasModule)
        kernels_.leaveOut("Long modules are not shown whole. Export or convert the file to get them.");
      all.push_back(record({{"fileId", idOf(place)},
                            {"path", nameOf(place)},
                            {"language", std::array{"CUDA", "OpenCL", "Metal"}.at(static_cast<size_t>(file.platform))},
                            {"fileDiagnostics", diagnosticsOf(file, file.diagnostics)},
                            {"kernels", std::move(kernels)},
                            {"moduleMarkup", hasModule ? listings.module() : ""}}));
    }
    return all;
  }

  /// What the diagnostics that occur mean.
  Data codes() const {
    std::set<const advisor::CodeEntry*> entries;
    for (const ReportedFile& file : contents_.files)
      for (const Diagnostic& diagnostic : file.conversion->allDiagnostics())
        entries.insert(advisor::explain(diagnostic.code));
    entries.erase(nullptr);
    return rowsOf(entries, [](const advisor::CodeEntry* entry) {
      return record({{"code", entry->code}, {"name", entry->title}, {"says", entry->explanation}, {"fix", entry->fix}});
    });
  }

  const Contents& contents_;
  const triage::Triage& triage_;
  Format format_;
  const std::stop_token& stop_;
  std::string folder_;
  bool isBrief_;
  KernelPages kernels_;
};

} // namespace

std::string_view toneOf(std::string_view outcome) {
  if (outcome == "lifted" || outcome == "matches") return "good";
  return outcome == "faithful" || outcome == "ran" || outcome == "not checked" || outcome == "not run" ? "open" : "bad";
}

std::optional<Format> formatOf(std::string_view path) {
  const std::string extension = lowerExtension(path);
  if (extension == ".html" || extension == ".htm") return Format::Html;
  if (extension == ".md") return Format::Markdown;
  return extension == ".json" ? std::optional(Format::Json) : std::nullopt;
}

output::Kind kindOf(Format format) {
  return format == Format::Json ? output::Kind::JsonReport : output::Kind::PageReport;
}

Conversion withoutUnshownDetails(Conversion file) {
  for (const triage::Kernel& kernel : triage::kernelsOf(file))
    for (const triage::Instantiation& each : kernel.instantiations) {
      if (&each == &kernel.example()) continue;
      KernelResult& result = file.kernels[each.place];
      result.ir = std::string();
      result.outline = nullptr;
      for (ShapeResult& shape : result.shapes) shape = {.block = shape.block, .form = shape.form, .check = shape.check};
      if (result.inspection)
        result.inspection =
            std::make_shared<advisor::Inspection>(advisor::Inspection{.speedUp = result.inspection->speedUp});
    }
  return file;
}

Report makeReport(const Contents& contents, Format format, const std::stop_token& stop) {
  // Before the headers lose their folders, by which their kernels are told apart.
  const triage::Triage triage = triageOf(contents);
  const Contents told = withoutPrivateNames(contents);
  Report report =
      format == Format::Json ? Report{reportJson(told, triage, stop)} : Page(told, triage, format, stop).render();
  return stop.stop_requested() ? Report() : std::move(report);
}

} // namespace tilescope::report
