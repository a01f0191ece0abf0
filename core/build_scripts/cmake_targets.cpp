#include "core/build_scripts/cmake_targets.h"

#include "core/base/letter_case.h"
#include "core/build_scripts/cmake_conditions.h"
#include "core/os/paths.h"

#include <algorithm>

namespace tilescope::build_scripts::cmake {

void Targets::enterFolder(const std::string& folder) {
  Options inherited = entered_.empty() ? Options() : folders_[entered_.back()].options;
  entered_.push_back(folders_.size());
  folders_.push_back({folder, std::move(inherited)});
}

void Targets::leaveFolder(const Variables& variables) {
  Folder& folder = folders_[entered_.back()];
  entered_.pop_back();
  folder.configuration = valueOf(variables, "CMAKE_BUILD_TYPE");
  for (const std::string& name : Words{"CMAKE_CUDA_FLAGS", "CUDA_NVCC_FLAGS"})
    for (const std::string& flags :
         {valueOf(variables, name), valueOf(variables, name + '_' + inUpperCase(folder.configuration))})
      append(folder.languageFlags, shellWords(replaced(flags, ";", " ")));
  if (const std::string standard = valueOf(variables, "CMAKE_CUDA_STANDARD"); !standard.empty())
    folder.languageFlags.push_back("-std=c++" + standard);
}

void Targets::add(Options& options, Property property, const Words& words) const {
  for (const std::string& word : words)
    if (property != &Options::includes || word.starts_with('$') || word.ends_with('>'))
      (options.*property).push_back(word);
    else if (!isOneOf(word, {"AFTER", "BEFORE", "SYSTEM"}))
      options.includes.push_back(os::pathFrom(folders_[entered_.back()].path, word));
}

void Targets::addToTarget(Property property, const Words& arguments) {
  if (!has(arguments[0])) return;
  Target& target = targets_[arguments[0]];
  std::string scope = "PUBLIC";
  for (auto word = arguments.begin() + 1; word != arguments.end(); ++word)
    if (isOneOf(*word, {"PRIVATE", "PUBLIC", "INTERFACE"})) {
      scope = *word;
    } else {
      if (scope != "INTERFACE") add(target.own, property, {*word});
      if (scope != "PRIVATE") add(target.exported, property, {*word});
    }
}

void Targets::setProperty(Options& options, const std::string& name, const Words& values) const {
  if (name == "COMPILE_DEFINITIONS") add(options, &Options::definitions, values);
  if (name == "INCLUDE_DIRECTORIES") add(options, &Options::includes, values);
  if (name == "COMPILE_OPTIONS") add(options, &Options::flags, values);
  if (name == "COMPILE_FLAGS") add(options, &Options::flags, shellWords(joined(values, " ")));
  if (name == "CUDA_STANDARD") options.flags.push_back("-std=c++" + joined(values, ""));
}

void Targets::setProperties(const Words& arguments, bool isOfSources) {
  const auto keyword = std::ranges::find(arguments, "PROPERTIES");
  for (auto owner = arguments.begin(); owner != keyword; ++owner)
    for (auto name = keyword; arguments.end() - name > 2; name += 2)
      if (isOfSources)
        setProperty(ofSources_[os::pathFrom(folders_[entered_.back()].path, *owner)], name[1], splitAt(name[2], ";"));
      else if (has(*owner))
        setProperty(targets_[*owner].own, name[1], splitAt(name[2], ";"));
}

void Targets::setOneProperty(const Words& arguments) {
  const auto keyword = std::ranges::find(arguments, "PROPERTY");
  if (arguments.end() - keyword < 3 || !isOneOf(arguments[0], {"SOURCE", "TARGET"})) return;
  Words plain(arguments.begin() + 1, keyword);
  append(plain, {"PROPERTIES", keyword[1], joined({keyword + 2, arguments.end()}, ";")});
  setProperties(plain, arguments[0] == "SOURCE");
}

void Targets::run(const std::string& name, const Words& arguments) {
  if (arguments.empty()) return;
  Folder& folder = folders_[entered_.back()];
  // FindCUDA, FindPython and pybind11 have commands of their own.
  const bool adds = name.ends_with("add_library") || name.ends_with("add_executable") || name.ends_with("_add_module");
  if (adds && !has(arguments[0])) {
    order_.push_back(arguments[0]);
    Target& target = targets_[arguments[0]] = {entered_.back()};
    if (arguments.size() == 3 && arguments[1] == "ALIAS") target.exported.libraries = {arguments[2]};
  }
  if ((adds || name == "target_sources") && has(arguments[0]))
    for (const std::string& source : generated(arguments, ""))
      targets_[arguments[0]].sources.push_back(os::pathFrom(folder.path, source));
  if (name == "include_directories" || name == "cuda_include_directories")
    add(folder.options, &Options::includes, arguments);
  if (name == "add_compile_definitions") add(folder.options, &Options::definitions, arguments);
  if (name == "add_compile_options" || name == "add_definitions") add(folder.options, &Options::flags, arguments);
  if (name == "link_libraries") add(folder.options, &Options::libraries, arguments);
  if (name == "target_include_directories") addToTarget(&Options::includes, arguments);
  if (name == "target_compile_definitions") addToTarget(&Options::definitions, arguments);
  if (name == "target_compile_options") addToTarget(&Options::flags, arguments);
  if (name == "target_link_libraries") addToTarget(&Options::libraries, arguments);
  if (name == "set_source_files_properties" || name == "set_target_properties")
    setProperties(arguments, name == "set_source_files_properties");
  if (name == "set_property") setOneProperty(arguments);
}

Words Targets::wordsOf(const Options& options, const Folder& folder, std::set<std::string>& linked) const {
  Words words;
  for (const std::string& path : generated(options.includes, folder.configuration)) words.push_back("-I" + path);
  for (const std::string& macro : generated(options.definitions, folder.configuration))
    words.push_back(macro.starts_with("-D") ? macro : "-D" + macro);
  for (const std::string& flag : generated(options.flags, folder.configuration))
    append(words, flag.starts_with("SHELL:") ? shellWords(flag.substr(flag.find(':') + 1)) : Words{flag});
  for (const std::string& library : generated(options.libraries, folder.configuration))
    if (has(library) && linked.insert(library).second)
      append(words, wordsOf(targets_.at(library).exported, folder, linked));
  return words;
}

void Targets::addCompilationsTo(Script& script) const {
  for (const std::string& name : order_) {
    const Target& target = targets_.at(name);
    if (std::ranges::none_of(target.sources, [](const std::string& path) { return path.ends_with(".cu"); })) continue;
    const Folder& folder = folders_[target.folder];
    std::set<std::string> linked;
    Compilation plain{folder.path, {}, folder.languageFlags};
    for (const Options* options : {&folder.options, &target.own})
      append(plain.options, wordsOf(*options, folder, linked));
    for (const std::string& source : target.sources) {
      const auto own = ofSources_.find(source);
      if (own == ofSources_.end()) {
        plain.sources.push_back(source);
        continue;
      }
      Compilation special{folder.path, {source}, plain.options};
      append(special.options, wordsOf(own->second, folder, linked));
      addCompilation(script, std::move(special));
    }
    addCompilation(script, std::move(plain));
  }
}

} // namespace tilescope::build_scripts::cmake
