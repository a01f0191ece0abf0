#include "core/build_scripts/cmake_variables.h"

#include "core/base/letter_case.h"
#include "core/os/paths.h"

#include <algorithm>
#include <filesystem>

namespace tilescope::build_scripts::cmake {
namespace {

namespace fs = std::filesystem;

Words from(const Words& words, size_t first) { return {words.begin() + std::min(first, words.size()), words.end()}; }

/// Such as WITH_CUDA. Whoever converts a project's kernels builds it with CUDA, whatever its default.
bool enablesCuda(const std::string& option) {
  const Words parts = splitAt(option, "_");
  const auto negates = [](const std::string& part) { return isOneOf(part, {"NO", "DISABLE", "WITHOUT", "SKIP"}); };
  return !parts.empty() && parts.back() == "CUDA" && std::ranges::none_of(parts, negates);
}

void findPackage(const Words& arguments, Variables& variables) {
  const std::string& name = arguments[0];
  if (!isOneOf(name, {"CUDA", "CUDAToolkit", "Torch"}) && std::ranges::count(arguments, "REQUIRED") == 0) return;
  variables[name + "_FOUND"] = variables[inUpperCase(name) + "_FOUND"] = "TRUE";
  if (name == "Torch") variables["CUDA_FOUND"] = "TRUE";
}

void runList(const Words& arguments, Variables& variables) {
  const std::string& operation = arguments[0];
  const Words rest = from(arguments, 2);
  Words list = splitAt(valueOf(variables, arguments[1]), ";");
  if (operation == "APPEND" || operation == "PREPEND") {
    list.insert(operation == "APPEND" ? list.end() : list.begin(), rest.begin(), rest.end());
  } else if (operation == "REMOVE_ITEM") {
    std::erase_if(list, [&](const std::string& item) { return std::ranges::count(rest, item) > 0; });
  } else if (isOneOf(operation, {"JOIN", "LENGTH", "GET", "FIND"}) && !rest.empty()) {
    variables[rest.back()] = operation == "JOIN"     ? joined(list, rest[0])
                             : operation == "LENGTH" ? std::to_string(list.size())
                                                     : std::string{unknownMark};
    return;
  }
  variables[arguments[1]] = joined(list, ";");
}

void runString(const Words& arguments, Variables& variables) {
  const std::string& operation = arguments[0];
  const std::string rest = joined(from(arguments, 2), "");
  if (operation == "APPEND") variables[arguments[1]] += rest;
  if (operation == "PREPEND") variables[arguments[1]].insert(0, rest);
  if (operation == "CONCAT") variables[arguments[1]] = rest;
  if (operation == "TOUPPER" || operation == "STRIP")
    variables[arguments.back()] = operation == "STRIP" ? trimmed(arguments[1]) : inUpperCase(arguments[1]);
  if (operation == "REPLACE" && arguments.size() > 3)
    variables[arguments[3]] = replaced(joined(from(arguments, 4), ""), arguments[1], arguments[2]);
}

void listFiles(const Words& arguments, Variables& variables, Script& script) {
  const std::string folder = variables["CMAKE_CURRENT_SOURCE_DIR"];
  std::string base;
  Words files;
  for (size_t at = 2; at < arguments.size(); ++at) {
    if (arguments[at] == "RELATIVE" && at + 1 < arguments.size()) base = arguments[++at];
    const fs::path pattern = os::pathFrom(folder, arguments[at]);
    // Only CUDA sources and subfolders matter, and listing takes time.
    if (!pattern.string().ends_with('*') && !isOneOf(pattern.extension().string(), {".cu", ".txt"})) continue;
    for (const fs::path file :
         listInput(script, pattern.parent_path().string() + (arguments[0] == "GLOB" ? "/" : "/**/") +
                               pattern.filename().string()))
      files.push_back(base.empty() ? file : file.lexically_relative(base));
  }
  variables[arguments[1]] = joined(files, ";");
}

std::string partOfPath(const fs::path& path, const std::string& part, const std::string& folder) {
  if (part == "NAME" || part == "NAME_WE" || part == "NAME_WLE") return part == "NAME" ? path.filename() : path.stem();
  if (part == "DIRECTORY" || part == "PATH") return path.parent_path();
  return part == "ABSOLUTE" || part == "REALPATH" ? os::pathFrom(folder, path) : std::string{unknownMark};
}

void addItem(std::string& list, const std::string& item) { list.append(list.empty() ? "" : ";").append(item); }

void parseArguments(Words arguments, Variables& variables) {
  if (arguments[0] == "PARSE_ARGV") {
    const size_t skipped = std::strtoul(arguments[1].c_str(), nullptr, 10);
    arguments = from(arguments, 2);
    append(arguments, from(splitAt(valueOf(variables, "ARGV"), ";"), skipped));
  }
  if (arguments.size() < 4) return;
  const std::string prefix = arguments[0] + '_';
  const Words options = splitAt(arguments[1], ";"), keywords = splitAt(arguments[2] + ';' + arguments[3], ";");
  for (const std::string& option : options) variables[prefix + option] = "FALSE";
  for (const std::string& keyword : keywords) variables.erase(prefix + keyword);
  std::string keyword = "UNPARSED_ARGUMENTS";
  variables.erase(prefix + keyword);
  for (const std::string& word : from(arguments, 4))
    if (std::ranges::count(options, word) > 0)
      variables[prefix + word] = "TRUE";
    else if (std::ranges::count(keywords, word) > 0)
      keyword = word;
    else
      addItem(variables[prefix + keyword], word);
}

} // namespace

Variables initialVariables(const std::string& folder) {
  Variables variables{{"CMAKE_SOURCE_DIR", folder},
                      {"CMAKE_BINARY_DIR", folder + "/build"},
                      {"CMAKE_VERSION", "3.30"},
                      {"UNIX", "1"},
                      {"LINUX", "1"},
                      {"CMAKE_SYSTEM_NAME", "Linux"},
                      {"CMAKE_SYSTEM_PROCESSOR", "x86_64"},
                      {"CMAKE_SIZEOF_VOID_P", "8"},
                      {"CMAKE_CXX_COMPILER_ID", "GNU"},
                      {"CMAKE_CUDA_COMPILER_ID", "NVIDIA"},
                      {"CMAKE_CUDA_COMPILER", "nvcc"},
                      {"CUDA_VERSION_MAJOR", "13"},
                      {"CUDAToolkit_VERSION_MAJOR", "13"}};
  for (const char* name : {"CUDA_VERSION", "CUDAToolkit_VERSION", "CMAKE_CUDA_COMPILER_VERSION"})
    variables[name] = "13.0";
  for (const char* type : {"RELEASE", "RELWITHDEBINFO", "MINSIZEREL"})
    variables[std::string("CMAKE_CUDA_FLAGS_") + type] = "-DNDEBUG";
  return variables;
}

bool runVariableCommand(const std::string& name, const Words& arguments, Variables& variables, Script& script) {
  if (arguments.empty()) return false;
  const std::string& first = arguments[0];
  const bool hasTwo = arguments.size() > 1;
  if (name == "set" && hasTwo) {
    const auto cache = std::ranges::find(arguments.begin() + 1, arguments.end(), "CACHE");
    if (cache == arguments.end() || arguments.back() == "FORCE" || !variables.contains(first))
      variables[first] = joined({arguments.begin() + 1, cache}, ";");
  } else if (name == "set" || name == "unset") {
    variables.erase(first);
  } else if (name == "option") {
    variables.try_emplace(first, enablesCuda(first) ? "ON" : arguments.size() > 2 ? arguments[2] : "OFF");
  } else if (name == "project") {
    variables["PROJECT_NAME"] = first;
    variables["PROJECT_SOURCE_DIR"] = variables[first + "_SOURCE_DIR"] = variables["CMAKE_CURRENT_SOURCE_DIR"];
  } else if (name == "find_package") {
    findPackage(arguments, variables);
  } else if (name == "list" && hasTwo) {
    runList(arguments, variables);
  } else if (name == "string" && hasTwo) {
    runString(arguments, variables);
  } else if (name == "math" && hasTwo) {
    variables[arguments[1]] = {unknownMark};
  } else if (name == "file" && hasTwo && first.starts_with("GLOB")) {
    listFiles(arguments, variables, script);
  } else if (name == "get_filename_component" && arguments.size() > 2) {
    variables[first] = partOfPath(arguments[1], arguments[2], variables["CMAKE_CURRENT_SOURCE_DIR"]);
  } else if (name == "cmake_parse_arguments" && hasTwo) {
    parseArguments(arguments, variables);
  } else {
    return false;
  }
  return true;
}

} // namespace tilescope::build_scripts::cmake
