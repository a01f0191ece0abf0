#include "core/report/report.h"

#include "core/advisor/catalogue/catalogue.h"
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

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

class Page {
public:
  Page(const Contents& contents, Format format, const std::stop_token& stop)
      : contents_(contents), format_(format), stop_(stop), folder_(commonFolder(sourcePathsOf(contents))),
        rows_(migrationOf(contents)), kernels_(format, stop) {}

  Report render() {
    const bool isHtml = format_ == Format::Html;
    Data data = record({{"title", title()},
                        {"styleMarkup", style},
                        {"scriptMarkup", script},
                        {"scope", scope()},
                        {"totals", totals()},
                        {"isMany", Data(contents_.files.size() > 1)},
                        {"hasRun", Data(contents_.run != nullptr)},
                        {"migration", rowsOf(rows_, [&](const MigrationRow& row) { return describe(row); })},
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
  std::string idOf(const MigrationRow& row) const {
    return row.kernel ? fmt::format("k{}", &row - rows_.data() + 1) : fmt::format("f{}", row.file + 1);
  }

  /// The file's name, or the folder's. A report is passed on, so it keeps the rest of the path to itself.
  std::string title() const {
    if (contents_.files.size() == 1) return nameOf(0);
    const std::string name = folder_.size() < 2 ? "" : folder_.substr(folder_.rfind('/', folder_.size() - 2) + 1);
    return name.empty() || name.starts_with('.') ? counted(contents_.files.size(), "file") : name;
  }

  std::string scope() const {
    const auto kernels = std::ranges::count_if(rows_, [](const MigrationRow& row) { return row.kernel != nullptr; });
    return counted(kernels, "kernel") + " in " + counted(contents_.files.size(), "file");
  }

  Data totals() const {
    const auto total = [&](std::string_view name, std::string_view tone, const auto& applies) {
      const auto count = std::ranges::count_if(rows_, [&](auto& row) { return row.kernel && applies(*row.kernel); });
      return record({{"count", count}, {"says", name}, {"tone", count > 0 ? tone : "open"}});
    };
    const auto matches = [](const KernelResult& kernel) { return kernel.verdict == sim::Verdict::Matches; };
    const std::vector<Data> all{
        total("lifted", "good", [](const KernelResult& kernel) { return kernel.form == Form::Lifted; }),
        total("faithful", "open", [](const KernelResult& kernel) { return kernel.form == Form::Faithful; }),
        total("refused", "bad", [](const KernelResult& kernel) { return !kernel.isConverted(); }),
        total("matching in simulation", "good", matches), total("converted but not checked", "open", [&](auto& kernel) {
          return kernel.isConverted() && !matches(kernel);
        })};
    return rowsOf(all, std::identity());
  }

  Data describe(const MigrationRow& row) const {
    return record({{"id", idOf(row)},
                   {"path", nameOf(row.file)},
                   {"kernel", row.kernel ? row.kernel->fullName() : ""},
                   {"patternName", row.pattern},
                   {"form", row.form},
                   {"formTone", toneOf(row.form)},
                   {"check", row.check},
                   {"checkTone", toneOf(row.check)},
                   {"speed", row.speed},
                   {"gpu", row.gpu},
                   {"blocker", row.blocker}});
  }

  /// Those with a row in the migration table.
  Data files() {
    Data all(Data::type::list);
    for (auto row = rows_.begin(); row != rows_.end() && !stop_.stop_requested();) {
      const size_t place = row->file;
      const Conversion& file = fileAt(place);
      const Listings listings(contents_.files[place], format_);
      Data kernels(Data::type::list);
      for (; row != rows_.end() && row->file == place; ++row)
        if (row->kernel) kernels.push_back(kernels_.describe(file, listings, *row, idOf(*row)));
      all.push_back(record({{"fileId", idOf({.file = place})},
                            {"path", nameOf(place)},
                            {"language", std::array{"CUDA", "OpenCL", "Metal"}.at(static_cast<size_t>(file.platform))},
                            {"fileDiagnostics", diagnosticsOf(file, file.diagnostics)},
                            {"kernels", std::move(kernels)},
                            {"moduleMarkup", listings.module()}}));
    }
    return all;
  }

  /// What the diagnostics that occur mean.
  Data codes() const {
    std::set<const advisor::CodeEntry*> entries;
    for (const MigrationRow& row : rows_)
      for (const Diagnostic& diagnostic : fileAt(row.file).allDiagnostics())
        entries.insert(advisor::explain(diagnostic.code));
    entries.erase(nullptr);
    return rowsOf(entries, [](const advisor::CodeEntry* entry) {
      return record({{"code", entry->code}, {"name", entry->title}, {"says", entry->explanation}, {"fix", entry->fix}});
    });
  }

  const Contents& contents_;
  Format format_;
  const std::stop_token& stop_;
  std::string folder_;
  std::vector<MigrationRow> rows_;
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

Report makeReport(const Contents& contents, Format format, const std::stop_token& stop) {
  const Contents told = withoutPrivateNames(contents);
  Report report = format == Format::Json ? Report{reportJson(told, stop)} : Page(told, format, stop).render();
  return stop.stop_requested() ? Report() : std::move(report);
}

} // namespace tilescope::report
