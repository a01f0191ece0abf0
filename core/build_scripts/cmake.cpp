#include "core/build_scripts/cmake_conditions.h"
#include "core/build_scripts/cmake_targets.h"
#include "core/build_scripts/cmake_variables.h"
#include "core/os/paths.h"

#include "core/base/letter_case.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <span>
#include <utility>

namespace tilescope::build_scripts {
namespace {

namespace fs = std::filesystem;
using namespace cmake;
using Commands = std::span<const Command>;

constexpr int maxDepth = 200;

bool opensBlock(const std::string& name) { return isOneOf(name, {"if", "foreach", "while", "function", "macro"}); }

/// The place of the `endif`, `else` or the like that goes with the first command; the size if there is none.
size_t endOfPart(Commands commands) {
  int depth = 0;
  for (size_t at = 1; at < commands.size(); ++at) {
    const std::string& name = commands[at].name;
    const bool closes = name.starts_with("end") && opensBlock(name.substr(3));
    if (depth == 0 && (closes || name.starts_with("else"))) return at;
    depth += int{opensBlock(name)} - int{closes};
  }
  return commands.size();
}

class CMakeReader {
public:
  Script read(const std::string& path) {
    const std::string folder = fs::path(path).parent_path();
    scopes_.push_back(initialVariables(folder));
    try {
      runFolder(folder);
      targets_.addCompilationsTo(script_);
    } catch (const Budget::Spent&) {
      script_.compilations.clear();
    }
    return std::move(script_);
  }

private:
  enum class Flow { Next, Continue, Break, Return };

  struct Definition {
    Words parameters;
    Commands body;
    bool isMacro = false;
  };

  Variables& variables() { return scopes_.back(); }

  void enterScope() {
    budget_.charge(variables().size() * 8);
    scopes_.push_back(variables());
  }

  void runFolder(const std::string& folder) {
    enterScope();
    variables()["CMAKE_CURRENT_SOURCE_DIR"] = folder;
    variables()["CMAKE_CURRENT_BINARY_DIR"] = folder + "/build";
    targets_.enterFolder(folder);
    runFile(folder + "/CMakeLists.txt");
    targets_.leaveFolder(variables());
    scopes_.pop_back();
  }

  void runFile(const std::string& path) {
    const std::string outer = std::exchange(variables()["CMAKE_CURRENT_LIST_DIR"], fs::path(path).parent_path());
    const std::string text = readInput(script_, path);
    budget_.charge(text.size());
    run(files_.emplace_back(parse(text)));
    variables()["CMAKE_CURRENT_LIST_DIR"] = outer;
  }

  void include(const std::string& name) {
    if (name.find_first_of("./") != std::string::npos)
      return runFile(os::pathFrom(variables()["CMAKE_CURRENT_SOURCE_DIR"], name));
    for (const std::string& folder : splitAt(valueOf(variables(), "CMAKE_MODULE_PATH"), ";"))
      runFile(os::pathFrom(folder, name + ".cmake"));
  }

  Words wordsOf(const Command& command) {
    Words words;
    for (Argument& argument : expand(command.arguments, variables(), budget_))
      words.push_back(std::move(argument.text));
    return words;
  }

  Flow run(Commands commands) {
    if (++depth_ > maxDepth) throw Budget::Spent();
    Flow flow = Flow::Next;
    while (!commands.empty() && flow == Flow::Next) {
      budget_.charge(0);
      flow = opensBlock(commands[0].name) ? runBlock(commands) : runCommand(commands[0]);
      if (!commands.empty()) commands = commands.subspan(1);
    }
    --depth_;
    return flow;
  }

  /// Leaves `commands` at the end of the block.
  Flow runBlock(Commands& commands) {
    Flow flow = Flow::Next;
    bool isSettled = false;
    do {
      const Command& head = commands[0];
      const size_t end = endOfPart(commands);
      const Commands body = commands.subspan(1, end - 1);
      commands = commands.subspan(end);
      if (head.name == "foreach") {
        flow = runLoop(wordsOf(head), body);
      } else if (head.name == "function" || head.name == "macro") {
        define(wordsOf(head), body, head.name == "macro");
      } else if (!isSettled && (head.name == "else" || (head.name != "while" && conditionHolds(head)))) {
        isSettled = true;
        flow = run(body);
      }
    } while (!commands.empty() && commands[0].name.starts_with("else"));
    return flow;
  }

  bool conditionHolds(const Command& test) {
    return holds(expand(test.arguments, variables(), budget_), variables(),
                 [&](const std::string& kind, const std::string& name) {
                   return kind == "TARGET" ? targets_.has(name) : definitions_.contains(inUpperCase(name));
                 });
  }

  Flow runLoop(const Words& words, Commands body) {
    if (words.size() < 2 || words[1] == "RANGE") return Flow::Next;
    Words items;
    bool namesLists = false;
    for (auto word = words.begin() + 1 + int{words[1] == "IN"}; word != words.end(); ++word)
      if (words[1] == "IN" && (*word == "LISTS" || *word == "ITEMS"))
        namesLists = *word == "LISTS";
      else
        append(items, namesLists ? splitAt(valueOf(variables(), *word), ";") : Words{*word});
    for (const std::string& item : items) {
      variables()[words[0]] = item;
      if (const Flow flow = run(body); flow > Flow::Continue) return flow == Flow::Return ? flow : Flow::Next;
    }
    return Flow::Next;
  }

  void define(const Words& words, Commands body, bool isMacro) {
    if (!words.empty()) definitions_[inUpperCase(words[0])] = {{words.begin() + 1, words.end()}, body, isMacro};
  }

  Flow call(const Definition& definition, const Words& arguments) {
    const size_t named = std::min(definition.parameters.size(), arguments.size());
    Variables passed{{"ARGV", joined(arguments, ";")},
                     {"ARGN", joined({arguments.begin() + named, arguments.end()}, ";")},
                     {"ARGC", std::to_string(arguments.size())}};
    for (size_t at = 0; at < std::min<size_t>(arguments.size(), 10); ++at)
      passed["ARGV" + std::to_string(at)] = arguments[at];
    for (size_t at = 0; at < named; ++at) passed[definition.parameters[at]] = arguments[at];
    if (!definition.isMacro) enterScope();
    for (auto& [name, value] : passed) std::swap(variables()[name], value);
    const Flow flow = run(definition.body);
    if (!definition.isMacro) {
      scopes_.pop_back();
      return Flow::Next;
    }
    // A macro's arguments are no variables, so they hide its caller's only while it runs.
    for (auto& [name, value] : passed) variables()[name] = std::move(value);
    return flow;
  }

  Flow runCommand(const Command& command) {
    const std::string& name = command.name;
    if (name == "return" || name == "break" || name == "continue")
      return name == "return" ? Flow::Return : name == "break" ? Flow::Break : Flow::Continue;
    Words words = wordsOf(command);
    if (const auto defined = definitions_.find(inUpperCase(name)); defined != definitions_.end())
      return call(Definition(defined->second), words);
    if (words.empty()) return Flow::Next;
    if (name == "include") {
      include(words[0]);
    } else if (name == "add_subdirectory") {
      runFolder(os::pathFrom(variables()["CMAKE_CURRENT_SOURCE_DIR"], words[0]));
    } else if (name == "set" && words.back() == "PARENT_SCOPE") {
      words.pop_back();
      runVariableCommand(name, words, scopes_[scopes_.size() - 2], script_);
    } else if (!runVariableCommand(name, words, variables(), script_)) {
      targets_.run(name, words);
    }
    if (name == "file") budget_.charge(size_t{8} << 10);
    return Flow::Next;
  }

  Script script_;
  Budget budget_;
  std::deque<std::vector<Command>> files_;
  std::deque<Variables> scopes_;
  std::map<std::string, Definition> definitions_;
  Targets targets_;
  int depth_ = 0;
};

} // namespace

Script readCMakeLists(const std::string& path) { return CMakeReader().read(path); }

} // namespace tilescope::build_scripts
