#include "core/project/project_file.h"

#include "core/base/macro_precedence.h"
#include "core/os/paths.h"
#include "core/project/entries.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tilescope::project {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

class Reader {
public:
  Reader(const std::string& path, std::string source)
      : path_(path), folder_(folderOf(path)), source_(std::move(source)) {}

  Settings run(std::string_view bytes) {
    sim::StrictJson strict = sim::toStrictJson(bytes);
    lines_ = std::move(strict.lines);
    const Json json = Json::parse(strict.text);
    checkKeys(json, {"format", "include_folders", "defines", "undefines", "fast_math", "files"}, "");
    if (json.value("format", Json(1)) != 1) fail("format", "must be 1");
    addOptions(json, "", settings_);
    const Json files = json.value("files", Json::object());
    if (!files.is_object()) fail("files", "must be an object, with a path or a pattern as each key");
    for (const auto& [pattern, entry] : files.items()) addEntry(pattern, entry);
    return std::move(settings_);
  }

private:
  [[noreturn]] void fail(const std::string& place, std::string_view what) const {
    const auto line = lines_.find(place);
    throw std::runtime_error(fmt::format("{}{} {}", line == lines_.end() ? "" : fmt::format("line {}: ", line->second),
                                         place.empty() ? "a project file" : place, what));
  }

  void checkKeys(const Json& object, const std::vector<std::string_view>& known, const std::string& prefix) const {
    if (!object.is_object()) fail(prefix.substr(0, prefix.rfind('.')), "must be an object");
    for (const auto& [key, value] : object.items())
      if (std::ranges::count(known, key) == 0)
        fail(prefix + key, fmt::format("is not known here; the keys are {}", fmt::join(known, ", ")));
  }

  std::vector<std::string> stringsAt(const Json& object, const std::string& key, const std::string& prefix) const {
    const Json list = object.value(key, Json::array());
    const auto isText = [](const Json& item) { return item.is_string() && !item.get<std::string>().empty(); };
    if (!list.is_array() || !std::all_of(list.begin(), list.end(), isText))
      fail(prefix + key, "must be a list of strings, none of them empty");
    return list;
  }

  void addOptions(const Json& object, const std::string& prefix, Settings& settings) const {
    std::vector<std::string> folders = stringsAt(object, "include_folders", prefix);
    for (std::string& folder : folders) folder = os::pathFrom(folder_, folder);
    settings.includeFolders.insert(settings.includeFolders.begin(), folders.begin(), folders.end());
    MacroOptions macros{stringsAt(object, "defines", prefix), stringsAt(object, "undefines", prefix)};
    if (object.contains("fast_math")) {
      if (!object["fast_math"].is_boolean()) fail(prefix + "fast_math", "must be true or false");
      (object["fast_math"] == true ? macros.defines : macros.undefines).emplace_back("__TILESCOPE_FAST_MATH__");
    }
    overrideMacros(settings.macros, macros);
  }

  /// A mistake in another file's entry is reported too, so that a misspelt one never goes unseen.
  void addEntry(const std::string& pattern, const Json& entry) {
    const std::string prefix = "files." + pattern + '.';
    checkKeys(entry, {"include_folders", "defines", "undefines", "fast_math", "instantiations", "launches"}, prefix);
    const Reach reach = reachOf(pattern, path_, source_);
    const bool isOwn = reach == Reach::Own, applies = reach != Reach::Other;
    Settings ofAnother;
    addOptions(entry, prefix, applies ? settings_ : ofAnother);
    std::vector<std::string> instantiations = stringsAt(entry, "instantiations", prefix);
    if (!std::ranges::all_of(instantiations, [](const std::string& name) { return name.ends_with('>'); }))
      fail(prefix + "instantiations", "must name kernels with their template arguments, such as \"scale<64, float>\"");
    for (const char* key : {"instantiations", "launches"})
      if (applies && !isOwn && entry.contains(key)) fail(prefix + key, "must be given for one file, by its path");
    if (!isOwn) return;
    settings_.instantiations = std::move(instantiations);
    if (entry.contains("launches") && entry["launches"] != Json::array())
      addLaunches(entry["launches"], prefix + "launches");
  }

  /// They are read as the `kernels` of a launch file.
  void addLaunches(const Json& launches, const std::string& place) {
    sim::StrictJson file{Json{{"kernels", launches}}.dump()};
    for (const auto& [inner, line] : lines_)
      if (inner.starts_with(place)) file.lines["kernels" + inner.substr(place.size())] = line;
    auto parsed = sim::parseLaunchJson(file, folder_);
    if (!parsed) {
      std::string message = parsed.error();
      if (const size_t key = message.find("kernels"); key != std::string::npos) message.replace(key, 7, "launches");
      throw std::runtime_error(message);
    }
    parsed->path = path_;
    for (sim::LaunchFile& launch : parsed->kernels) launch.path = path_;
    settings_.launches = std::move(*parsed);
  }

  std::string path_;
  std::string folder_;
  std::string source_;
  sim::LinesOfPlaces lines_;
  Settings settings_;
};

} // namespace

std::vector<std::string> placesFor(const std::string& sourcePath) {
  std::vector<std::string> places;
  std::error_code error;
  if (!fs::is_regular_file(sourcePath, error)) return places;
  for (fs::path folder = fs::path(absolutePath(sourcePath)).parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    places.push_back(folder / "tilescope.json");
    if (fs::exists(folder / ".git", error)) break;
  }
  return places;
}

tl::expected<Settings, std::string> settingsIn(const Project& project, const std::string& sourcePath) {
  const std::string lead = project.path.empty() ? "" : project.path + ": ";
  try {
    return Reader(project.path, sourcePath).run(project.bytes);
  } catch (const Json::exception& error) {
    const std::string message = error.what();
    return tl::unexpected(lead + message.substr(message.find("] ") + 2)); // Past the library's own number.
  } catch (const std::runtime_error& error) {
    return tl::unexpected(lead + error.what());
  }
}

tl::expected<Settings, std::string> settingsFor(const std::string& sourcePath, const std::vector<Edit>* unsaved) {
  return projectOf(sourcePath, unsaved != nullptr ? std::span(*unsaved) : std::span<const Edit>())
      .and_then([&](const Project& project) { return settingsIn(project, sourcePath); });
}

} // namespace tilescope::project
