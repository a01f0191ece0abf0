#include "core/project/launch_json.h"

#include "core/os/paths.h"
#include "core/project/edits.h"
#include "core/project/entries.h"
#include "core/sim/launch/lenient_json.h"
#include "core/sim/launch/size_expression.h"

#include <filesystem>
#include <regex>

namespace tilescope::project {
namespace {

std::string withoutSpaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

/// "scale<float>" of "ops::scale< float >".
std::string unqualified(const std::string& kernel) {
  return withoutSpaces(kernel.substr(kernel.substr(0, kernel.find('<')).rfind(':') + 1));
}

void moveArrayPaths(Json& json, const std::string& from, const std::string& to) {
  if (!json.is_structured()) return;
  for (const auto& [key, value] : json.items())
    if (key == "file" && value.is_string())
      value = std::filesystem::path(os::pathFrom(from, value)).lexically_relative(to).string();
    else
      moveArrayPaths(value, from, to);
}

} // namespace

Json parsed(std::string_view text) { return Json::parse(sim::toStrictJson(text).text); }

std::string inOneLine(const Json& json) {
  if (!json.is_structured()) return json.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::string text;
  for (const auto& [key, value] : json.items())
    text.append(text.empty() ? "" : ", ")
        .append(json.is_object() ? inOneLine(key) + ": " : "")
        .append(inOneLine(value));
  return json.is_object() ? "{" + text + "}" : "[" + text + "]";
}

size_t placeOfLaunch(const Json& launches, const std::string& kernel, bool isExact) {
  const std::string whole = unqualified(kernel);
  for (const std::string& name : {whole, isExact ? whole : whole.substr(0, whole.find('<'))})
    for (size_t place = 0; place < launches.size(); ++place)
      if (unqualified(launches[place].value("kernel", "")) == name) return place;
  return launches.size();
}

Json launchFor(const std::string& kernel, const std::string& object) {
  Json launch{{"kernel", kernel}};
  if (!object.empty()) launch.update(parsed(object));
  launch["kernel"] = kernel;
  return launch;
}

Json scalarFrom(const std::string& text) try {
  if (Json json = Json::parse(text, nullptr, false); json.is_number() || json.is_boolean()) return json;
  if (text == "inf" || text == "-inf" || text == "nan") return text;
  return sim::evaluateSize(text, {}, "the value");
} catch (const sim::BadLaunchFile&) {
  throw BadEdit("'" + text + "' is not a number");
}

Json sizesFrom(const std::string& text) {
  const std::string withCommas = std::regex_replace(text, std::regex(R"((\d) *x *(?=\d))"), "$1,");
  std::vector<std::string> sizes(1);
  int depth = 0;
  for (const char letter : withCommas) {
    depth += int{letter == '('} - int{letter == ')'};
    if (letter == ',' && depth == 0)
      sizes.emplace_back();
    else if (letter != ' ' || !sizes.back().empty())
      sizes.back() += letter;
  }
  Json list = Json::array();
  for (const std::string& size : sizes) {
    if (size.empty()) throw BadEdit("a size is missing in '" + text + "'");
    const Json number = Json::parse(size, nullptr, false);
    list.push_back(number.is_number() ? number : Json(size));
  }
  return list.size() == 1 ? list.front() : list;
}

std::string launchFrom(std::string_view text, const std::string& kernel, const std::string& folder,
                       const Project& project) try {
  Json launch = parsed(text);
  if (launch.contains("kernel")) launch["kernels"] = Json::array({{{"kernel", launch["kernel"]}}});
  if (launch.contains("kernels")) {
    const Json own = launch["kernels"].at(placeOfLaunch(launch["kernels"], kernel, false));
    for (const auto& [key, value] : own.items())
      if (key == "args" && launch.contains(key))
        launch[key].update(value);
      else
        launch[key] = value;
  }
  for (const char* key : {"format", "kernels", "tuned"}) launch.erase(key);
  if (launch.contains("args")) moveArrayPaths(launch["args"], absolutePath(folder), folderOf(project.path));
  return inOneLine(launchFor(kernel, launch.dump()));
} catch (const std::exception&) {
  return {};
}

} // namespace tilescope::project
