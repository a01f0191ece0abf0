#include "core/port/python/runtime.h"

#include "core/base/letter_case.h"
#include "core/emit/python_text.h"
#include "core/emit/runtime.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::port {
namespace {

constexpr std::string_view source =
#include "port.py.inc"
    ;

const emit::HelperFile& hostHelpers() {
  static const emit::HelperFile parsed(source);
  return parsed;
}

const std::vector<std::string> standardModules{"dataclasses", "functools", "math", "os", "sys", "warnings"};

/// In isort's order: constants, classes and then the rest.
std::string importOf(const std::string& module, const std::set<std::string>& given) {
  std::vector<std::string> names(given.begin(), given.end());
  std::ranges::sort(names, {}, [](std::string name) {
    const int group = std::ranges::none_of(name, ::islower) ? 0 : std::isupper(name.front()) != 0 ? 1 : 2;
    return std::pair(group, inLowerCase(std::move(name)));
  });
  const std::string line = fmt::format("from {} import {}", module, fmt::join(names, ", "));
  return line.size() <= emit::maxLineLength
             ? line
             : fmt::format("from {} import (\n    {},\n)", module, fmt::join(names, ",\n    "));
}

} // namespace

void reserveRuntimeNames(emit::Names& names) {
  for (const std::string& helper : hostHelpers().helpers()) names.reserve(helper);
  for (const std::string& helper : emit::launcherHelpers().helpers()) names.reserve(helper);
  for (const std::string& module : standardModules) names.reserve(module);
  for (const std::string& name :
       emit::identifiersIn("torch abs bool dict float int len list max min print range round slice "
                           "str sum tuple IndexError NotImplementedError RuntimeError SystemExit"))
    names.reserve(name);
}

emit::Lines importsFor(const std::set<std::string>& mentioned, const std::string& runtime) {
  emit::Lines lines;
  const auto addGroup = [&](const std::vector<std::string>& modules) {
    const int before = lines.count();
    for (const std::string& module : modules)
      if (mentioned.contains(module)) lines.code(0, "import " + module);
    if (lines.count() > before) lines.blank();
  };
  addGroup(standardModules);
  addGroup({"torch"});
  std::set<std::string> helpers = hostHelpers().helpers();
  helpers.merge(emit::launcherHelpers().helpers());
  std::erase_if(helpers, [&](const std::string& name) { return !mentioned.contains(name); });
  if (!helpers.empty()) lines.verbatim(importOf(runtime, helpers));
  return lines;
}

std::string runtimeModule(std::set<std::string> mentioned) {
  const emit::RuntimePart host = hostHelpers().partFor(mentioned);
  const emit::RuntimePart launchers = emit::launcherHelpers().partFor(mentioned);
  std::set<std::string> modules;
  std::map<std::string, std::set<std::string>> names;
  for (const emit::RuntimePart* part : {&launchers, &host})
    for (const std::string& line : part->imports)
      if (const size_t start = line.find(' ') + 1; line.starts_with("from"))
        names[line.substr(start, line.find(' ', start) - start)].insert(line.substr(line.rfind(' ') + 1));
      else
        modules.insert(line);
  const bool usesTorch = modules.erase("import torch") > 0;
  emit::Lines lines;
  lines.docstring(0, "What the launchers and the host code of this package share.");
  lines.blank();
  for (const std::string& line : modules) lines.verbatim(line);
  for (const auto& [module, own] : names) lines.verbatim(importOf(module, own));
  lines.blank();
  if (mentioned.contains("ct")) lines.verbatim("import cuda.tile as ct");
  if (usesTorch) lines.verbatim("import torch");
  for (const emit::RuntimePart* part : {&launchers, &host})
    for (const std::string& definition : part->definitions) {
      lines.blank(2);
      lines.verbatim(definition);
    }
  return lines.text();
}

} // namespace tilescope::port
