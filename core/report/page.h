#pragma once

#include "core/report/exhibits.h"
#include "core/report/listing.h"

#include <fmt/format.h>
#include <kainjow/mustache.hpp>

// The values that the templates in resources/report are filled with. A name that ends in "Markup" is already in the
// page's language, and only such a name may stand in triple braces.

namespace tilescope::report {

using Data = kainjow::mustache::data;

/// An empty text is false, so that a section can test it.
struct Field {
  Field(const char* key, std::string_view text)
      : name(key), value(text.empty() ? Data(false) : Data(std::string(text))) {}
  Field(const char* key, std::integral auto number) : Field(key, std::to_string(number)) {}
  Field(const char* key, std::same_as<Data> auto data) : name(key), value(std::move(data)) {}

  const char* name;
  Data value;
};

inline Data record(std::initializer_list<Field> fields) {
  Data data;
  for (const Field& field : fields) data.set(field.name, field.value);
  return data;
}

/// False without items; else a record whose `rows` are the items, so that a section can hold a heading too.
template <class Items, class Describe>
Data rowsOf(const Items& items, const Describe& describe) {
  Data rows(Data::type::list);
  for (const auto& item : items) rows.push_back(describe(item));
  if (rows.is_empty_list()) return {false};
  Data table;
  table["rows"] = std::move(rows);
  return table;
}

/// "good", "bad" or "open": the colour of a form, a verdict or a run's status.
std::string_view toneOf(std::string_view outcome);

/// Describes kernels, and notes what it has to leave out.
class KernelPages {
public:
  KernelPages(const Contents& contents, Format format, bool isBrief, std::stop_token stop)
      : contents_(contents), format_(format), isBrief_(isBrief), stop_(std::move(stop)) {}

  Data describe(const Listings& listings, const triage::Instantiation& shown, const std::string& id);
  void leaveOut(std::string sentence);
  const std::vector<std::string>& leftOut() const { return leftOut_; }

private:
  Data graphs(const KernelResult& kernel);
  Data heatmaps(const Conversion& file, const KernelResult& kernel);

  const Contents& contents_;
  Format format_;
  bool isBrief_;
  std::stop_token stop_;
  std::vector<std::string> leftOut_;
};

Data diagnosticsOf(const Conversion& file, const std::vector<Diagnostic>& diagnostics);
/// The counts and the blockers with which a report opens.
Data triagePage(const triage::Triage& triage);
/// False for a kernel that has only one.
Data instantiationRows(const Contents& contents, const triage::Kernel& kernel);
Data migrationRow(const Contents& contents, const triage::Triage& triage, const triage::Kernel& kernel);
Data runPage(const run::Results& results);

} // namespace tilescope::report
