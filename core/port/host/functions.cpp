// Functions, lambdas and their calls.
#include "core/emit/python_text.h"
#include "core/port/host/translator.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::port {
namespace {

using host::Kind;
using host::Node;

bool isGeneric(const host::Function& lambda) {
  return std::ranges::any_of(lambda.parameters, [](const Node& parameter) { return parameter.type.name == "?"; });
}

/// Whether the key is that of a lambda as it is written, and not of an instantiation of a generic one.
bool isWritten(const Unit& unit, const std::string& key) {
  const auto isIt = [&](const Node& node) { return node.kind == Kind::Lambda && node.text == key; };
  return std::ranges::any_of(unit.program().functions, [&](const auto& it) { return host::anyNode(it.body, isIt); }) ||
         std::ranges::any_of(unit.program().globals,
                             [&](const auto& it) { return host::anyNode(it.second.initialiser, isIt); });
}

} // namespace

Translator::Translator(HostModules& modules, const Unit& unit, Callee own)
    : modules_(modules), unit_(unit), own_(own), names_(modules.namesOf(unit)) {}

/// It adds what must start the body.
Texts Translator::parameters(Nodes declared) {
  Texts names;
  for (const Node& parameter : declared) {
    if (parameter.type.spelling == "lambda") continue;
    const Variable& variable = declare(parameter);
    // A call tests for itself whether its argument can be replaced.
    variables_[parameter.number].isAlias = false;
    names.push_back(variable.name);
    if (variable.isBoxed) add(fmt::format("{0} = [{0}]", variable.name));
    if (isObject(sortOf(parameter)) && !parameter.type.spelling.ends_with('&') &&
        uses_.changed.contains(parameter.number) && parameter.text != "this")
      add(fmt::format("{0} = copy_of({0})", variable.name));
  }
  return names;
}

void Translator::finishFunction(Code& code) {
  dropUnusedVariables(code);
  if (!code.empty() && code.back().text == "return" && code.back().depth == 0) code.pop_back();
}

Code Translator::function() {
  const host::Function& function = *own_.function;
  uses_ = usesIn(modules_.project(), unit_, function.body);
  reached_ = function.range;
  const Gap place = unit_.gapAt(function.range, "");
  Code code{{emit::commaList(parameters(function.parameters))},
            {fmt::format("From {}, line {}.", fileName(place.path), place.line), 1, Line::Is::Docstring}};
  addComments(modules_.commentsOf(unit_, function.range.file).onDefinition(function.range.line));
  statement(function.body);
  finishFunction(out_);
  append(code, std::move(out_), 1);
  return code;
}

Code Translator::global(const host::Global& variable, const host::Type& type) {
  uses_ = usesIn(modules_.project(), unit_, variable.initialiser);
  if (own_.unit == &unit_) reached_ = own_.function->range;
  const bool isBoxed = !variable.isConstant && !isObject(sortOf(type));
  statement({.kind = Kind::Return,
             .children = {isBoxed ? Node{.kind = Kind::List, .children = {variable.initialiser}, .type = {.name = "[]"}}
                                  : variable.initialiser}});
  return std::move(out_);
}

Code Translator::members(const Node& record) {
  for (const Node& field : record.children) {
    const Expression value = zero(field.operand().type);
    add(fmt::format("{}: object = {}", legalName(field.text),
                    isObject(sortOf(field.operand())) ? "dataclasses.field(default_factory=lambda: " + value.text + ')'
                                                      : value.text));
  }
  return std::move(out_);
}

std::optional<std::string> Translator::constant(const Node& node) {
  const auto needsModule = [](const Node& inner) {
    return (inner.kind == Kind::Global && sortOf(inner) != Sort::Null) || inner.kind == Kind::Call ||
           inner.kind == Kind::Record;
  };
  try {
    if (node.type.name == "pybind11::none") return "None";
    if (!host::anyNode(node, needsModule) && sortOf(node) != Sort::Struct) return filled(conditional(node).text);
  } catch (const Obstacle&) {
    return std::nullopt;
  }
  return std::nullopt;
}

std::optional<std::string> Translator::entering(const host::Type& type, const std::string& name) {
  const Sort sort = sortOf(type);
  if (type.name == "&" && (isNumber(sort) || sort == Sort::Pointer)) return std::nullopt;
  if (sort == Sort::Real || sort == Sort::NarrowReal) return filled(fitted({name}, type).text);
  if (sort == Sort::Vector) return "list(" + name + ')';
  if (sort == Sort::Dim3) return "dim3_of(" + name + ')';
  if (sort == Sort::Struct || sort == Sort::Function) return std::nullopt;
  if (sort != Sort::Pointer || type.spelling == "const char *") return name;
  if (sortOf(type.parts.at(0)) == Sort::Pointer) return std::nullopt;
  return filled(called("pointer_to", {quoted(name).text, name, elementOf(type.parts.at(0))}).text);
}

Expression Translator::nestedFunction(std::string_view wanted, Nodes declared, const Node& body, Nodes copied) {
  const std::string name = names_.claim(wanted);
  const Uses own = usesIn(modules_.project(), unit_, body);
  Texts shared, signature;
  for (const int64_t number : own.assigned)
    if (const auto found = variables_.find(number); found != variables_.end() && !own.declared.contains(number) &&
                                                    !found->second.isBoxed && !found->second.isReference &&
                                                    std::ranges::count(declared, number, &Node::number) == 0)
      shared.push_back(found->second.name);
  for (const Node& capture : copied) {
    if (capture.kind != Kind::Variable) refuse("a lambda's capture with an initialiser cannot be ported");
    if (own.changed.contains(capture.number) && sortOf(capture) != Sort::Tensor && !own.assigned.empty())
      refuse("a lambda that changes its own copy of a variable cannot be ported");
  }
  Code code = captured([&] {
    const Setting jumps(jumps_, {});
    const Setting unconditional(conditions_, 0);
    if (!shared.empty()) add("nonlocal " + emit::commaList(shared));
    signature = parameters(declared);
    statement(body);
  });
  if (!code.empty() && code.back().text == "return" && code.back().depth == 0) code.pop_back();
  for (const Node& capture : copied)
    if (uses_.changed.contains(capture.number) && variables_.contains(capture.number))
      signature.push_back(fmt::format("{0}=copy_of({0})", variables_.at(capture.number).name));
  add("def " + emit::callOf(name, signature) + ':');
  append(out_, std::move(code), depth_ + 1);
  return {name};
}

/// A generic lambda has no value. Each call defines the instantiation that it needs.
Expression Translator::lambda(const Node& node) {
  const Callee callee = modules_.project().function(unit_, node.text);
  if (!callee) refuse("this lambda could not be read");
  if (!isGeneric(*callee.function))
    return nestedFunction("function", callee.function->parameters, callee.function->body, node.children);
  if (std::ranges::any_of(node.children, [&](const Node& capture) { return uses_.changed.contains(capture.number); }))
    refuse("a generic lambda that copies a variable which changes cannot be ported");
  return none();
}

Target Translator::targetOf(const Node& function) {
  const Callee callee = modules_.project().function(unit_, function.text);
  if (!callee) refuse(fmt::format("'{}' has no single definition in the ported files", plainName(function.text)));
  const auto target = modules_.function(unit_, callee);
  if (!target) refuse(fmt::format("the template '{}' calls itself through another function", callee.function->name));
  return *target;
}

Expression Translator::functionValue(const Node& node) {
  Target target = targetOf(node);
  if (target.constants.empty()) return {target.name};
  target.constants.insert(target.constants.begin(), "*given");
  return {"(lambda *given: " + emit::callOf(target.name, target.constants) + ')'};
}

Texts Translator::arguments(Nodes nodes) {
  Texts texts;
  for (const Node& node : nodes) texts.push_back(expression(node).text);
  return texts;
}

Expression Translator::call(const Node& node) {
  const Node& function = node.operand();
  const Nodes given = Nodes(node.children).subspan(1);
  if (function.kind != Kind::Function) return called(expression(function).within(Level::Atom), arguments(given));
  const Callee callee = modules_.project().function(unit_, function.text);
  const bool isOfLambda = callee && isLambda(*callee.function);
  const size_t skipped = node.kind == Kind::Construct ? 1 : 0;
  if (callee) {
    const std::vector<Node>& declared = callee.function->parameters;
    if (declared.size() != given.size() + skipped)
      refuse("a call with a variable number of arguments cannot be ported");
    const Uses inner = usesIn(modules_.project(), *callee.unit, callee.function->body);
    for (const Node& parameter : declared)
      if (const Sort sort = sortOf(parameter); parameter.type.spelling.ends_with('&') &&
                                               inner.assigned.contains(parameter.number) &&
                                               (sort == Sort::Tensor || sort == Sort::Optional))
        refuse(
            fmt::format("'{}' replaces its caller's '{}' through a reference", callee.function->name, parameter.text));
  }
  if (isOfLambda) {
    const Expression object = isWritten(*callee.unit, function.text)
                                  ? expression(given.front())
                                  : nestedFunction("function", callee.function->parameters, callee.function->body);
    return called(object.within(Level::Atom), arguments(given.subspan(1)));
  }
  const Target target = targetOf(function);
  Texts texts = arguments(given);
  texts.insert(texts.end(), target.constants.begin(), target.constants.end());
  if (node.kind == Kind::Call) return called(target.name, texts);
  texts.insert(texts.begin(), {zero(node.type).text, target.name});
  return called("constructed", texts);
}

} // namespace tilescope::port
