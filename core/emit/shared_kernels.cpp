#include "core/emit/shared_kernels.h"

#include "core/base/diagnostic.h"
#include "core/emit/pattern.h"
#include "core/emit/python_text.h"
#include "core/tile/ir/queries.h"
#include "core/tile/ir/widening.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::emit {
namespace {

/// Hints may differ, so the decorator does not count.
bool isCompared(const Unwrapped& line) { return line.kind == Unwrapped::Kind::Code && !line.text.starts_with('@'); }

Pattern withoutNames(const std::string& code) {
  return {code, [](const std::string&) { return false; }};
}

/// A program of one instantiation, as it would be printed.
struct Trial {
  size_t member;
  const tile::Program* program;
  std::string place; ///< Among the programs of its instantiation.
  tile::Program written;
  std::string shape;
  std::vector<Pattern> lines;

  void read(const Lines& printed) {
    const std::set<std::string> variables = variablesIn(printed);
    std::map<std::string, size_t> numbers;
    shape = place;
    lines.clear();
    for (const Unwrapped& line : printed.unwrapped()) {
      if (!isCompared(line)) continue;
      lines.push_back(withoutNames(line.text));
      const Pattern named(line.text, [&](const std::string& name) { return variables.contains(name); });
      shape += fmt::format("\n{} {}", line.depth, named.shape());
      for (size_t hole = 0; hole < named.holes().size(); ++hole)
        if (named.kindOf(hole) == Pattern::Hole::Name)
          shape += fmt::format(" {}", numbers.try_emplace(named.holes()[hole], numbers.size()).first->second);
    }
  }
};

int64_t narrowArraysOf(const tile::Program& program) {
  return std::ranges::count_if(program.arguments, [](const tile::Argument& argument) {
    return argument.dtype.scalar == ScalarType::F16 || argument.dtype.scalar == ScalarType::BF16;
  });
}

/// An fp32 kernel lacks the conversions of its fp16 kin. Where it differs in nothing else, it gets them.
void writeAlike(std::vector<Trial>& trials, const std::vector<const KernelToEmit*>& instantiations,
                const TrialPrinter& print) {
  std::vector<Trial*> narrowestFirst;
  narrowestFirst.reserve(trials.size());
  for (Trial& trial : trials) narrowestFirst.push_back(&trial);
  std::ranges::sort(narrowestFirst, {},
                    [](Trial* trial) { return std::pair(-narrowArraysOf(*trial->program), trial); });
  for (Trial* trial : narrowestFirst)
    for (const Trial* model : narrowestFirst) {
      if (narrowArraysOf(*model->program) <= narrowArraysOf(*trial->program)) break;
      auto alike = model->place == trial->place ? tile::writtenLike(*trial->program, *model->program) : std::nullopt;
      if (!alike) continue;
      Trial other{trial->member, trial->program, trial->place, std::move(*alike)};
      other.read(print(other.written, *instantiations[trial->member]));
      if (other.shape != model->shape) continue;
      *trial = std::move(other);
      break;
    }
}

using Group = std::vector<const Trial*>;

Members membersOf(const Group& group) {
  Members members;
  for (const Trial* trial : group) members.push_back(trial->member);
  return members;
}

std::optional<size_t> arrayWith(const Texts& dtypes, const Group& group) {
  const auto dtypeAt = [](size_t at) {
    return [at](const Trial* trial) {
      const tile::Argument& argument = trial->written.arguments[at];
      return argument.isArray() ? "ct." + std::string(tile::ctName(argument.dtype)) : "";
    };
  };
  for (size_t at = 0; at < group.front()->written.arguments.size(); ++at)
    if (std::ranges::equal(group, dtypes, {}, dtypeAt(at))) return at;
  return std::nullopt;
}

/// Nothing if a hole varies in a way that the kernel cannot compute.
std::optional<decltype(SharedKernel::fillings)> fillingsOf(const Group& group, const Variation& variation) {
  decltype(SharedKernel::fillings) fillings;
  const std::vector<Pattern>& lines = group.front()->lines;
  for (size_t line = 0; line < lines.size(); ++line)
    for (size_t hole = 0; hole < lines[line].holes().size(); ++hole) {
      Texts values;
      for (const Trial* trial : group) values.push_back(trial->lines[line].holes()[hole]);
      if (std::ranges::count(values, values.front()) == std::ssize(values)) continue;
      SharedKernel::Filling& filling = fillings[{line, hole}];
      if (lines[line].kindOf(hole) == Pattern::Hole::Dtype)
        filling.array = arrayWith(values, group);
      else
        filling.formula = variation.formula(membersOf(group), values).value_or("");
      if (!filling.array && filling.formula.empty()) return std::nullopt;
    }
  return fillings;
}

/// All together if they can be, since a formula is surest when it is fitted to many.
std::vector<Group> divide(const Group& alike, const Variation& variation) {
  if (fillingsOf(alike, variation)) return {alike};
  std::vector<Group> groups;
  for (const Trial* trial : alike) {
    const auto takes = [&](Group group) {
      group.push_back(trial);
      return fillingsOf(group, variation).has_value();
    };
    const auto found = std::ranges::find_if(groups, takes);
    (found == groups.end() ? groups.emplace_back() : *found).push_back(trial);
  }
  return groups;
}

SharedKernel kernelOf(const Group& group, const Variation& variation) {
  SharedKernel shared{.members = membersOf(group), .written = group.front()->written};
  shared.fillings = fillingsOf(group, variation).value_or(shared.fillings);
  for (const Trial* trial : group) shared.programs.push_back(trial->program);
  for (const Pattern& line : group.front()->lines) shared.holes.push_back(line.holes());
  return shared;
}

} // namespace

Texts parametersIn(const std::string& definition) {
  const size_t open = definition.find('(') + 1;
  return splitOutsideBrackets(std::string_view(definition).substr(open, definition.size() - open - 2), ", ");
}

std::string nameIn(const std::string& parameter) { return parameter.substr(0, parameter.find(':')); }

std::set<std::string> variablesIn(const Lines& kernel) {
  std::set<std::string> variables;
  for (const Unwrapped& line : kernel.unwrapped()) {
    if (!isCompared(line)) continue;
    if (line.text.starts_with("def "))
      for (const std::string& parameter : parametersIn(line.text)) variables.insert(nameIn(parameter));
    else if (line.text.starts_with("for "))
      variables.merge(identifiersIn(line.text.substr(4, line.text.find(" in ") - 4)));
    else if (const Texts sides = splitOutsideBrackets(line.text, " = "); sides.size() > 1)
      variables.merge(identifiersIn(sides.front()));
  }
  return variables;
}

Texts SharedKernel::constants(const Variation& variation) const {
  std::set<std::string> mentioned;
  for (const auto& [place, filling] : fillings) mentioned.merge(identifiersIn(filling.formula));
  Texts names;
  for (const Variation::Parameter& parameter : variation.parameters())
    if (mentioned.contains(parameter.name)) names.push_back(parameter.name);
  return names;
}

Lines SharedKernel::generalised(const Lines& printed, const Variation& variation) const {
  Names names;
  std::map<std::string, int> assignments;
  for (const Unwrapped& line : printed.unwrapped())
    if (isCompared(line)) ++assignments[line.text.substr(0, line.text.find(' '))];
  // A constant of the source that is just a template argument becomes the parameter.
  std::map<std::string, std::string> renamed;
  std::set<size_t> dropped;
  size_t number = 0;
  for (const Unwrapped& line : printed.unwrapped()) {
    if (!isCompared(line)) continue;
    for (const std::string& name : identifiersIn(line.text)) names.reserve(name);
    const auto filling = fillings.find({number++, 0});
    const std::string target = line.text.substr(0, line.text.find(' '));
    if (filling != fillings.end() && withoutNames(line.text).shape() == target + " = #" && assignments[target] == 1 &&
        line.depth == 1 && !filling->second.formula.empty() && filling->second.formula.find(' ') == std::string::npos &&
        renamed.emplace(filling->second.formula, target).second)
      dropped.insert(number - 1);
  }
  for (const std::string& constant : constants(variation))
    if (!renamed.contains(constant)) renamed[constant] = names.claim(constant);

  Lines lines;
  Texts parameters;
  number = 0;
  for (Unwrapped line : printed.unwrapped()) {
    if (isCompared(line) && line.text.starts_with("def ")) {
      parameters = parametersIn(line.text);
      for (const std::string& constant : constants(variation))
        parameters.push_back(renamed[constant] + ": ct.Constant[int]");
      line.text = callOf(line.text.substr(0, line.text.find('(')), parameters) + ':';
    } else if (isCompared(line)) {
      const Pattern pattern = withoutNames(line.text);
      Texts expressions = pattern.holes();
      if (expressions != holes.at(number)) throw InternalError("a shared kernel is not printed as it was compared");
      for (auto at = fillings.lower_bound({number, 0}); at != fillings.end() && at->first.first == number; ++at) {
        const Pattern formula(at->second.formula, [&](const std::string& name) { return renamed.contains(name); });
        Texts parts = formula.holes();
        for (std::string& part : parts) part = renamed.contains(part) ? renamed[part] : part;
        expressions[at->first.second] =
            at->second.array ? nameIn(parameters[*at->second.array]) + ".dtype" : formula.filled(parts);
      }
      line.text = pattern.filled(expressions);
    }
    if (!isCompared(line) || !dropped.contains(number++)) lines.add(line);
  }
  return lines;
}

std::vector<SharedKernel> shareKernels(const std::vector<const KernelToEmit*>& instantiations,
                                       const Variation& variation, const TrialPrinter& print) {
  std::vector<Trial> trials;
  for (size_t member = 0; member < instantiations.size(); ++member)
    for (size_t block = 0; block < instantiations[member]->programs.size(); ++block)
      for (const tile::Program* program : tile::alternativesOf(*instantiations[member]->programs[block]))
        trials.emplace_back(Trial{member, program, fmt::format("{} {}", block, program->role), *program})
            .read(print(*program, *instantiations[member]));
  writeAlike(trials, instantiations, print);

  std::vector<Group> byShape;
  for (const Trial& trial : trials) {
    const auto found = std::ranges::find_if(byShape, [&](const Group& group) {
      return group.front()->shape == trial.shape && group.back()->member != trial.member;
    });
    (found == byShape.end() ? byShape.emplace_back() : *found).push_back(&trial);
  }
  std::vector<SharedKernel> shared;
  // The kernels for unusual launches are read least, so they come last.
  for (const bool general : {false, true})
    for (const Group& alike : byShape)
      if ((alike.front()->program->role == "general") == general)
        for (const Group& group : divide(alike, variation)) shared.push_back(kernelOf(group, variation));
  return shared;
}

} // namespace tilescope::emit
