#include "core/project/edits.h"

#include "core/base/decoding.h"
#include "core/os/files.h"
#include "core/os/paths.h"
#include "core/project/entries.h"
#include "core/project/launch_json.h"
#include "core/project/project_file.h"
#include "core/sim/launch/json_edits.h"

#include <algorithm>
#include <filesystem>
#include <regex>

namespace tilescope::project {
namespace {

namespace fs = std::filesystem;
using Key = Edit::Key;
using sim::JsonPath;

constexpr std::array<std::string_view, 8> keyNames{"include_folders", "defines", "undefines", "instantiations",
                                                   "launches",        "block",   "grid",      "shared_bytes"};

std::string nameOf(Key key) { return std::string(keyNames.at(static_cast<size_t>(key))); }
std::string macroOf(const std::string& define) { return define.substr(0, define.find_first_of("=(")); }

JsonPath operator/(JsonPath path, JsonPath::value_type step) {
  path.push_back(std::move(step));
  return path;
}

/// Throws what is wrong with a value, where reading the file would not tell.
void check(const Edit& edit) {
  if (edit.removes) return;
  if (edit.key == Key::Instantiation && !edit.value.ends_with('>'))
    throw BadEdit("an instantiation is a kernel with its template arguments, such as scale<64, float>");
  const std::string macro = edit.key == Key::Define ? macroOf(edit.value) : edit.value;
  if ((edit.key == Key::Define || edit.key == Key::Undefine) && !std::regex_match(macro, std::regex("[A-Za-z_]\\w*")))
    throw BadEdit("'" + macro + "' is not the name of a macro");
}

class Editor {
public:
  Editor(std::string text, std::string projectPath, std::string sourcePath)
      : text_(std::move(text)), path_(std::move(projectPath)), source_(std::move(sourcePath)), json_(parsed(text_)) {}

  const std::string& text() const { return text_; }

  void make(const Edit& edit) {
    check(edit);
    if (edit.key >= Key::Launch) return editLaunch(edit);
    const JsonPath entry = entryOf(edit), list = entry / nameOf(edit.key);
    if (edit.removes) return removeIf(list, [&](const std::string& item) { return item == edit.value; });
    const std::string value = edit.key == Key::IncludeFolder ? folderAsWritten(edit.value) : edit.value;
    if (edit.key == Key::Define || edit.key == Key::Undefine)
      for (const Key key : {Key::Define, Key::Undefine})
        removeIf(entry / nameOf(key), [&](const std::string& item) {
          return macroOf(item) == macroOf(value) && (key != edit.key || item != value);
        });
    if (const Json items = at(list); std::find(items.begin(), items.end(), value) == items.end())
      set(list / items.size(), value);
  }

private:
  /// Null if there is none.
  Json at(const JsonPath& path) const {
    const Json* json = &json_;
    for (const auto& step : path) {
      const auto* key = std::get_if<std::string>(&step);
      if (key != nullptr ? !json->contains(*key) : std::get<size_t>(step) >= json->size()) return {};
      json = key != nullptr ? &json->at(*key) : &json->at(std::get<size_t>(step));
    }
    return *json;
  }

  void adopt(std::string text) {
    json_ = parsed(text);
    text_ = std::move(text);
  }

  void set(const JsonPath& path, const Json& value) {
    // Each file's entry, each of its keys and each launch gets a line of its own.
    if (path.front() == JsonPath::value_type("files"))
      for (size_t depth = 1; depth <= std::min<size_t>(path.size() - 1, 3); ++depth) {
        const JsonPath outer(path.begin(), path.begin() + static_cast<ptrdiff_t>(depth));
        if (!at(outer).is_null() || (depth == 3 && path[2] != JsonPath::value_type("launches"))) continue;
        const std::string indent(2 * depth, ' ');
        const JsonPath rest(path.begin() + static_cast<ptrdiff_t>(depth), path.end());
        return adopt(sim::withJsonValue(text_, outer, laidOut(rest, value, indent)));
      }
    adopt(sim::withJsonValue(text_, path, inOneLine(value)));
  }

  /// What holds `value` at `path`, one level a line.
  static std::string laidOut(const JsonPath& path, const Json& value, const std::string& indent) {
    if (path.empty()) return inOneLine(value);
    const auto* key = std::get_if<std::string>(&path.front());
    if (key == nullptr && !value.is_object()) return inOneLine(Json::array({value}));
    const std::string inner = laidOut({path.begin() + 1, path.end()}, value, indent + "  ");
    return key != nullptr ? "{\n  " + indent + inOneLine(*key) + ": " + inner + "\n" + indent + "}"
                          : "[\n  " + indent + inner + "\n" + indent + "]";
  }

  /// Also takes out the lists and objects that this leaves empty.
  void remove(JsonPath path) {
    do {
      adopt(sim::withoutJsonValue(text_, path));
      path.pop_back();
    } while (!path.empty() && at(path).is_structured() && at(path).empty());
  }

  template <class Test>
  void removeIf(const JsonPath& list, const Test& test) {
    const Json items = at(list);
    for (size_t place = items.size(); place-- > 0;)
      if (test(items[place].template get<std::string>())) remove(list / place);
  }

  JsonPath entryOf(const Edit& edit) const {
    if (edit.entry) return edit.entry->empty() ? JsonPath() : JsonPath{"files", *edit.entry};
    std::string key = keyFor(path_, source_);
    const Json files = at({"files"});
    for (const auto& [pattern, entry] : files.items())
      if (reachOf(pattern, path_, source_) == Reach::Own) key = pattern;
    return {"files", key};
  }

  /// Within the project it is relative, so that the project can move.
  std::string folderAsWritten(const std::string& folder) const {
    std::string whole = os::pathFrom(folderOf(path_), folder);
    if (std::error_code error; !fs::is_directory(whole, error)) throw BadEdit(whole + " is not a folder");
    if (path_.empty()) return whole;
    return os::isWithin(whole, folderOf(path_)) ? fs::path(whole).lexically_relative(folderOf(path_)).string() : folder;
  }

  /// A member such as "p.size.x" goes into its struct, as far as that is written as an object.
  JsonPath pathOfArgument(const JsonPath& within, const std::string& name) const {
    const size_t dot = name.find('.');
    const JsonPath whole = within / name.substr(0, dot);
    return dot != std::string::npos && at(whole).is_object() ? pathOfArgument(whole, name.substr(dot + 1))
                                                             : within / name;
  }

  void editLaunch(const Edit& edit) {
    const JsonPath list = entryOf(edit) / "launches";
    const Json launches = at(list);
    const size_t place = placeOfLaunch(launches, edit.kernel, edit.key == Key::Launch);
    const JsonPath launch = list / place;
    if (edit.key == Key::Launch && edit.removes) return place < launches.size() ? remove(launch) : void();
    if (edit.key == Key::Launch) return set(launch, launchFor(edit.kernel, edit.value));
    if (place == launches.size()) set(launch, launchFor(edit.kernel, edit.firstLaunch));
    const JsonPath part =
        edit.key == Key::Argument ? pathOfArgument(launch / "args", edit.argument) : launch / nameOf(edit.key);
    if (edit.removes) return remove(part);
    set(part, edit.key == Key::Argument ? scalarFrom(edit.value) : sizesFrom(edit.value));
  }

  std::string text_;
  std::string path_;
  std::string source_;
  Json json_;
};

/// The nearest that exists, or else a new one at the root of the repository, or beside a source that is in none.
Project locate(const std::string& sourcePath) {
  const std::vector<std::string> places = placesFor(sourcePath);
  std::error_code error;
  for (const std::string& path : places)
    if (fs::exists(path, error)) return {path, true};
  if (places.empty()) return {};
  return {fs::exists(fs::path(places.back()).replace_filename(".git"), error) ? places.back() : places.front()};
}

} // namespace

tl::expected<Project, std::string> projectOf(const std::string& sourcePath, std::span<const Edit> edits) {
  Project project = locate(sourcePath);
  auto bytes = project.exists ? os::readFile(project.path) : "{\n  \"format\": 1\n}\n";
  if (!bytes) return tl::unexpected(bytes.error());
  project.bytes = std::move(*bytes);
  if (edits.empty()) return project;

  if (const auto sound = settingsIn(project, sourcePath); !sound) return tl::unexpected(sound.error());
  const auto decoded = decodeText(project.bytes);
  if (!decoded || !decoded->format.isExact)
    return tl::unexpected(project.path + ": its encoding is damaged, so it cannot be edited without loss");
  try {
    Editor editor(decoded->text, project.path, sourcePath);
    for (const Edit& edit : edits) editor.make(edit);
    return encodeText(editor.text(), decoded->format).map([&](std::string edited) {
      return Project{project.path, project.exists, std::move(edited)};
    });
  } catch (const BadEdit& error) {
    return tl::unexpected(error.what());
  } catch (const std::exception&) {
    return tl::unexpected(project.path + ": it cannot be edited without risking damage to its contents");
  }
}

std::vector<Item> itemsOf(const Project& project, const std::string& sourcePath) try {
  std::vector<Item> items;
  const auto add = [&](const Json& entry, const std::string& name) {
    for (const Key key : {Key::IncludeFolder, Key::Define, Key::Undefine, Key::Instantiation})
      for (const Json& item : entry.value(nameOf(key), Json::array())) items.push_back({key, item, false, name});
    for (const Json& launch : entry.value("launches", Json::array()))
      items.push_back({Key::Launch, inOneLine(launch), false, name, launch.at("kernel")});
  };
  const Json json = parsed(project.bytes), files = json.value("files", Json::object());
  add(json, "");
  for (const auto& [pattern, entry] : files.items())
    if (reachOf(pattern, project.path, sourcePath) != Reach::Other) add(entry, pattern);
  return items;
} catch (const std::exception&) {
  return {}; // The conversion reports the mistake.
}

const Item* launchOf(std::span<const Item> items, const std::string& kernel) {
  Json launches = Json::array();
  for (const Item& item : items) launches.push_back({{"kernel", item.kernel}});
  const size_t place = placeOfLaunch(launches, kernel, false);
  return place < items.size() ? &items[place] : nullptr;
}

output::Outcome save(const std::string& sourcePath, std::span<const Edit> edits) {
  const auto project = projectOf(sourcePath, edits);
  if (!project) return tl::unexpected(output::Failure{project.error()});
  if (const auto sound = settingsIn(*project, sourcePath); !sound)
    return tl::unexpected(output::Failure{sound.error()});
  if (project->path.empty()) return tl::unexpected(output::Failure{"the source is not saved in a file"});
  return output::Writer().saveEdited(project->path, project->bytes);
}

} // namespace tilescope::project
