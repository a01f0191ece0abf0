#include "core/frontend/worker/include_search.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

namespace tilescope::frontend {
namespace {

using llvm::StringRef;
using Words = std::vector<std::string>;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

constexpr int maxLevels = 8;
constexpr int maxEntriesSearched = 20'000;
constexpr uint64_t maxDatabaseBytes = uint64_t{32} << 20;

std::string within(StringRef folder, StringRef name) {
  llvm::SmallString<256> joined(name);
  fs::make_absolute(folder, joined);
  path::remove_dots(joined, true);
  return joined.str().str();
}

bool holdsAny(StringRef folder, std::initializer_list<const char*> names) {
  return llvm::any_of(names, [&](const char* name) { return fs::exists(within(folder, name)); });
}

/// The file's folder and those above it, up to the root of its repository.
Words parentsOf(StringRef file) {
  Words parents;
  for (StringRef folder = path::parent_path(file); path::has_relative_path(folder) && parents.size() < maxLevels;
       folder = path::parent_path(folder)) {
    parents.push_back(folder.str());
    if (holdsAny(folder, {".git"})) break;
  }
  return parents;
}

bool isInProject(StringRef folder) {
  return holdsAny(folder, {".git", "CMakeLists.txt", "Makefile", "setup.py", "pyproject.toml"});
}

/// Empty unless it is a file.
std::string absolutePath(StringRef file) {
  llvm::SmallString<256> absolute(file);
  return !fs::is_regular_file(absolute) || fs::make_absolute(absolute) ? "" : within("/", absolute);
}

/// The headers of the system, the toolkit and PyTorch need a whole compiler's library. The prelude stands in for them.
bool isInstalled(StringRef folder) {
  return folder.starts_with("/usr/include") || folder == "/usr/local/include" ||
         holdsAny(folder, {"cuda_runtime.h", "ATen/ATen.h", "torch/torch.h", "Python.h"});
}

std::string contentsOf(const std::string& file) {
  uint64_t bytes = 0;
  if (!fs::is_regular_file(file) || fs::file_size(file, bytes) || bytes > maxDatabaseBytes) return "";
  const auto buffer = llvm::MemoryBuffer::getFile(file);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

Words split(StringRef command) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(command, saver, words);
  return {words.begin(), words.end()};
}

struct Command {
  std::string folder;
  Words words;
  bool isForThisFile = false;
};

/// The file's own entry, or else that of the file whose path has most in common with it, as a header has none.
Command commandFor(StringRef file, const std::string& database) {
  llvm::Expected<llvm::json::Value> entries = llvm::json::parse(contentsOf(database));
  if (!entries) {
    llvm::consumeError(entries.takeError());
    return {};
  }
  Command best;
  const llvm::json::Object* nearest = nullptr;
  ptrdiff_t longest = -1;
  if (const llvm::json::Array* list = entries->getAsArray())
    for (const llvm::json::Value& item : *list) {
      const llvm::json::Object* entry = item.getAsObject();
      if (entry == nullptr) continue;
      const std::string folder = within(path::parent_path(database), entry->getString("directory").value_or(""));
      const std::string name = within(folder, entry->getString("file").value_or(""));
      const ptrdiff_t shared = std::ranges::mismatch(name, file).in1 - name.begin() + int{name == file};
      if (shared <= longest) continue;
      longest = shared;
      nearest = entry;
      best = {folder, {}, name == file};
    }
  if (nearest == nullptr) return {};
  best.words = split(nearest->getString("command").value_or(""));
  if (const llvm::json::Array* arguments = nearest->getArray("arguments"))
    for (const llvm::json::Value& argument : *arguments)
      best.words.push_back(argument.getAsString().value_or("").str());
  return best;
}

Command findCommand(StringRef file, const Words& parents) {
  for (const std::string& folder : parents)
    for (const char* name : {"compile_commands.json", "build/compile_commands.json"})
      if (Command command = commandFor(file, within(folder, name)); !command.words.empty()) return command;
  return {};
}

/// CMake keeps nvcc's include folders in a file of options.
Words withOptionFiles(const Command& command) {
  Words words;
  for (size_t at = 0; at < command.words.size(); ++at) {
    StringRef word = command.words[at];
    const bool namesNext = word == "--options-file" && at + 1 < command.words.size();
    if (namesNext) word = command.words[++at];
    if (namesNext || word.consume_front("@"))
      llvm::append_range(words, split(contentsOf(within(command.folder, word))));
    else
      words.push_back(word.str());
  }
  return words;
}

/// The values of an option, whether each is joined to it or follows it.
Words valuesOf(const Words& words, std::initializer_list<const char*> options) {
  Words values;
  for (size_t at = 0; at < words.size(); ++at) {
    StringRef word = words[at];
    if (llvm::none_of(options, [&](const char* option) { return word.consume_front(option); })) continue;
    word.consume_front("=");
    if (word.empty() && at + 1 < words.size()) word = words[++at];
    values.push_back(word.str());
  }
  return values;
}

} // namespace

ParseRequest withProjectFlags(ParseRequest request) {
  const std::string absolute = absolutePath(request.path);
  if (absolute.empty()) return request;
  const Words parents = parentsOf(absolute);
  const auto add = [&](const std::string& folder) {
    if (fs::is_directory(folder) && !isInstalled(folder)) request.includeFolders.push_back(folder);
  };

  const Command command = findCommand(absolute, parents);
  const Words words = withOptionFiles(command);
  for (const std::string& folder : valuesOf(words, {"-I", "-isystem", "-iquote", "--include-path"}))
    add(within(command.folder, folder));
  // Of two definitions the later wins.
  const Words defines = command.isForThisFile ? valuesOf(words, {"-D"}) : Words{};
  request.macros.defines.insert(request.macros.defines.begin(), defines.begin(), defines.end());

  for (const std::string& folder : parents) {
    if (&folder == parents.data() || isInProject(folder)) add(folder);
    for (const char* name : {"include", "Include", "inc", "common", "Common", "common/inc", "common/include"})
      add(within(folder, name));
  }
  return request;
}

Words filesBelow(const std::string& folder) {
  Words files;
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, error, false);
  for (int left = maxEntriesSearched; !error && entry != fs::recursive_directory_iterator() && left > 0; --left) {
    if (path::filename(entry->path()).starts_with(".")) entry.no_push();
    files.push_back(entry->path());
    entry.increment(error);
  }
  return files;
}

Words projectFolders(const std::string& file) {
  Words parents = parentsOf(absolutePath(file));
  while (!parents.empty() && !isInProject(parents.back())) parents.pop_back();
  return parents;
}

std::vector<std::string> searchProject(const std::string& file, const std::vector<std::string>& missing) {
  const Words parents = projectFolders(file);
  if (parents.empty()) return {};
  const Words files = filesBelow(parents.back());
  Words folders;
  for (const std::string& name : missing)
    for (const std::string& parent : parents) {
      Words found;
      for (StringRef candidate : files)
        if (candidate.starts_with(parent + '/') && candidate.consume_back('/' + name)) found.push_back(candidate.str());
      if (found.size() == 1 && !isInstalled(found.front())) folders.push_back(found.front());
      if (!found.empty()) break;
    }
  return folders;
}

} // namespace tilescope::frontend
