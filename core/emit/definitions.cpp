#include "core/emit/definitions.h"

#include "core/base/walk.h"
#include "core/emit/constants.h"
#include "core/emit/inlining.h"
#include "core/emit/named_constants.h"
#include "core/emit/namesakes.h"
#include "core/emit/python_text.h"
#include "core/emit/statements.h"
#include "core/emit/variables.h"
#include "core/tile/ir/alignment.h"
#include "core/tile/ir/small_tiles.h"

#include <fmt/core.h>

namespace tilescope::emit {
namespace {

using tile::Op;
using tile::Opcode;

Names scopeFor(const std::vector<Helper>& helpers) {
  Names names;
  reserveDeviceNames(names);
  for (const Helper& helper : helpers) names.reserve(helper.name);
  return names;
}

/// The layout has its arguments' names.
void printBody(Layout& layout, const std::vector<tile::Argument>& arguments, Names names, const SourceNotes* notes,
               const std::vector<int>& sourceLines, Lines& lines) {
  layout.folding = tile::findFolding(layout.body, arguments);
  names.reserveBuiltins();
  declareConstants(layout, names, lines);
  chooseInlining(layout);
  assignVariables(layout, names);
  printStatements(layout, notes != nullptr ? notes->comments.get() : nullptr,
                  sourceLines.empty() ? 0 : sourceLines.front(), lines);
}

/// The source's comment on a definition, then ours, and then the source's on its parameters.
std::string docstringOf(const std::string& ours, const std::vector<int>& sourceLines, const SourceNotes* notes) {
  if (notes == nullptr || !notes->comments || sourceLines.empty()) return ours;
  std::string text;
  for (const std::string& line : notes->comments->onDefinition(sourceLines.front())) text += line + '\n';
  text += (text.empty() ? "" : "\n") + ours;
  const Comments::Text parameters = notes->comments->onParameters(sourceLines.front());
  if (!parameters.empty()) text += '\n';
  for (const std::string& line : parameters) text += '\n' + line;
  return text;
}

/// The positions of the arguments that a function's result depends on.
std::set<size_t> neededArguments(const tile::Function& function, const std::vector<std::set<size_t>>& ofEarlier) {
  std::vector<std::set<size_t>> needs(function.values.size());
  for (size_t at = 0; at < function.region.arguments.size(); ++at) needs[function.region.arguments[at]] = {at};
  for (const Op& op : function.region.ops)
    for (size_t at = 0; at < op.operands.size() && !op.results.empty(); ++at)
      if (op.code != Opcode::Call || ofEarlier[op.target].contains(at))
        needs[op.result()].insert(needs[op.operands[at]].begin(), needs[op.operands[at]].end());
  return needs[function.region.ops.back().operands[0]];
}

void printAlignments(const tile::Program& program, const Layout& layout, Lines& lines) {
  for (const tile::Argument& alignment : program.arguments) {
    const auto size =
        alignment.kind == tile::Argument::Kind::Constant ? tile::alignedSize(alignment.size) : std::nullopt;
    for (const tile::Argument& argument : program.arguments)
      if (size && tile::sizeIn(program, argument) == size) {
        const std::string& name = layout.variables[argument.value];
        lines.code(1, name + " = " + callOf("ct.assume_divisible_by", {name, layout.variables[alignment.value]}));
      }
  }
}

std::string decorator(const tile::Program& program) {
  std::vector<std::string> hints;
  if (program.ctas) hints.push_back(fmt::format("num_ctas={}", *program.ctas));
  if (program.occupancy) hints.push_back(fmt::format("occupancy={}", *program.occupancy));
  if (program.workerWarps) hints.push_back(fmt::format("num_worker_warps={}", *program.workerWarps));
  return hints.empty() ? "@ct.kernel" : callOf("@ct.kernel", hints);
}

} // namespace

void reserveDeviceNames(Names& names) {
  for (const char* name :
       {"math", "range", "sync", "fma", "rounded", "read_once", "view_of", "static_iter", "ZERO", "RELAXED", "APPROX"})
    names.reserve(name);
}

std::vector<Helper> HelperPool::add(const tile::Program& program, const SourceNotes* notes) {
  const std::vector<tile::Function>& functions = program.functions;
  std::vector<bool> isCalled(functions.size());
  auto noteCall = [&](const Op& op) {
    if (op.code == Opcode::Call) isCalled[op.target] = true;
  };
  walk(program.region, noteCall);
  for (size_t at = functions.size(); at-- > 0;)
    if (isCalled[at]) walk(functions[at].region, noteCall);
  std::vector<Helper> helpers;
  std::vector<std::set<size_t>> needed;
  for (const tile::Function& function : functions) {
    needed.push_back(neededArguments(function, needed));
    const bool needsAll = !needed.back().empty() && needed.back().size() == function.region.arguments.size();
    Helper helper{isCalled[helpers.size()] ? define(function, helpers, notes) : "", needsAll};
    for (size_t at = 0; at < function.region.arguments.size(); ++at)
      helper.takesConstant.push_back(needsAll && takesConstant(function, at, helpers));
    helpers.push_back(std::move(helper));
  }
  return helpers;
}

std::string HelperPool::define(const tile::Function& function, const std::vector<Helper>& earlier,
                               const SourceNotes* notes) {
  Names names = scopeFor(earlier);
  Layout layout(function, earlier);
  std::vector<std::string> parameters;
  for (const tile::ValueId argument : function.region.arguments) {
    const std::string& name = function.values[argument].name;
    parameters.push_back(layout.variables[argument] = names.claim(name.empty() ? "x" : name));
  }
  Lines body;
  const std::vector<int> sourceLines = userLines(function.region.ops.back().origins);
  if (!sourceLines.empty())
    body.docstring(1, docstringOf("From " + describeLines(sourceLines) + '.', sourceLines, notes), sourceLines);
  printBody(layout, {}, names, notes, sourceLines, body);
  std::string& name = namesByText_[callOf(function.name, parameters) + body.text()];
  if (name.empty()) {
    name = moduleNames_.claim(function.name);
    Lines& lines = definitions_.emplace_back();
    lines.code(0, "def " + callOf(name, parameters) + ':');
    lines.append(body);
  }
  return name;
}

Lines printKernel(const tile::Program& plain, const KernelHeading& heading, const std::vector<Helper>& helpers) {
  tile::Program program = plain;
  nameConstants(program, heading.notes != nullptr ? heading.notes->constants : std::vector<NamedConstant>{});
  tellNamesakesApart(program);
  Names names = scopeFor(helpers);
  Layout layout(program, helpers);
  layout.heldLoads = tile::loadsToHold(program);
  layout.threads = tile::threadsOf(program);
  std::vector<std::string> parameters;
  for (const tile::Argument& argument : program.arguments) {
    const std::string name = names.claim(argument.name);
    const bool isConstant = argument.kind == tile::Argument::Kind::Constant;
    const bool isInt64 = !argument.isArray() && argument.dtype.scalar == ScalarType::I64;
    layout.arguments.push_back(name);
    if (!argument.isArray()) layout.variables[argument.value] = name;
    if (isConstant) layout.extents.emplace(argument.name, name);
    parameters.push_back(name + (isConstant || argument.isSpecialised ? ": ct.Constant[int]"
                                 : isInt64                            ? ": ct.ScalarInt64"
                                 : argument.isWide                    ? ": ct.IndexedWithInt64"
                                                                      : ""));
  }
  Lines lines;
  lines.code(0, decorator(program), heading.sourceLines);
  lines.code(0, "def " + callOf(heading.name, parameters) + ':', heading.sourceLines);
  lines.docstring(1,
                  docstringOf(heading.docstring, heading.sourceLines, heading.isAlternative ? nullptr : heading.notes),
                  heading.sourceLines);
  printAlignments(program, layout, lines);
  printBody(layout, program.arguments, names, heading.notes, heading.sourceLines, lines);
  return lines;
}

} // namespace tilescope::emit
