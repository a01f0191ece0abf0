#include "core/emit/statements.h"

#include "core/base/diagnostic.h"
#include "core/emit/literals.h"
#include "core/emit/op_printer.h"
#include "core/emit/python_text.h"
#include "core/emit/remarks.h"

#include "core/base/control_views.h"
#include <algorithm>
#include <span>

namespace tilescope::emit {
namespace {

using tile::Op;
using tile::Opcode;
using tile::ValueId;
using Values = std::span<const ValueId>;

class StatementBuilder {
public:
  explicit StatementBuilder(const Layout& layout) : layout_(layout), printer_(layout) {}

  Statements build() const {
    const tile::Region& region = layout_.body.region;
    Statements statements = statementsOf(region.ops);
    for (const ValueId result : region.ops.back().operands)
      statements.push_back({"return ", printer_.value(result), provenanceOf(result)});
    return statements;
  }

private:
  /// The op that is printed in place of a value, unless that is a variable or a constant.
  const Op* computationOf(ValueId value) const {
    return layout_.isInlined[value] && !layout_.constantOf(value) ? layout_.definitions[value] : nullptr;
  }

  Provenance provenanceOf(ValueId value) const {
    const Op* op = computationOf(value);
    return op != nullptr && layout_.useCounts[value] == 1 ? provenanceOf(*op, op->operands) : Provenance{};
  }

  Provenance provenanceOf(const Op& op, Values operands) const {
    const std::vector<int> lines = userLines(op.origins);
    Provenance provenance{{lines.begin(), lines.end()}};
    const auto isOwnValue = [&](ValueId value) {
      const auto& [type, name] = layout_.body.values[value];
      return (isFloat(type.dtype.scalar) && op.code != Opcode::AsType) || !name.empty();
    };
    provenance.isStep = !isControl(op.code) && (accessesArray(op.code) || std::ranges::any_of(op.results, isOwnValue));
    if (op.code == Opcode::Reduce || op.code == Opcode::Scan) provenance.collectiveLines = provenance.lines;
    for (const ValueId operand : operands) provenance.add(provenanceOf(operand));
    if (const Op* bits = op.code == Opcode::Bitcast ? layout_.constantOf(op.operands[0]) : nullptr)
      if (const tile::DType dtype = layout_.body.typeOf(op.result()).dtype; isFloat(dtype.scalar))
        provenance.values.push_back(literalText(dtype, bits->bits));
    return provenance;
  }

  /// Leaves out the yield.
  Statements statementsOf(std::span<const Op> ops) const {
    Statements statements;
    for (const Op& op : ops) {
      if (op.code == Opcode::Yield || (op.results.size() == 1 && layout_.isInlined[op.result()])) continue;
      if (op.code == Opcode::If) {
        addIf(op, statements);
      } else if (op.code == Opcode::While) {
        addWhile(op, statements);
      } else if (op.code == Opcode::For) {
        addFor(op, statements);
      } else if (op.results.empty() || layout_.useCounts[op.result()] == 0) {
        statements.push_back({"", printer_.print(op), provenanceOf(op, op.operands)});
      } else {
        statements.push_back(assignment(layout_.variables[op.result()], op));
      }
    }
    return statements;
  }

  Statement assignment(const std::string& variable, const Op& op) const {
    const Provenance provenance = provenanceOf(op, op.operands);
    const std::optional<Infix> parts = printer_.asInfix(op);
    if (parts && parts->left.text == variable && info(op.code).signature != tile::Signature::Compare)
      return {variable + ' ' + std::string(parts->symbol) + "= ", parts->right, provenance};
    return {variable + " = ", printer_.print(op), provenance};
  }

  /// Assigns all at once, as far as anyone can tell: each goes before those that would overwrite what it reads.
  void addCopies(Values targets, Values sources, const Op& cause, Statements& statements) const {
    struct Copy {
      std::string variable;
      ValueId source;
      std::set<std::string> reads;
      int position;
    };
    std::vector<Copy> copies;
    for (size_t at = 0; at < targets.size(); ++at) {
      const std::string text = printer_.merged(sources[at]).text;
      if (text != layout_.variables[targets[at]])
        copies.push_back({layout_.variables[targets[at]], sources[at], identifiersIn(text), static_cast<int>(at)});
    }
    // Where there is a choice, values are computed in the program's order.
    std::ranges::sort(copies, {}, [&](const Copy& copy) {
      return std::pair(computationOf(copy.source) == nullptr, computationOf(copy.source) ? copy.source : copy.position);
    });
    auto isSafe = [&](const Copy& copy) {
      return std::ranges::none_of(
          copies, [&](const Copy& other) { return &other != &copy && other.reads.contains(copy.variable); });
    };
    for (auto copy = std::ranges::find_if(copies, isSafe); copy != copies.end();
         copy = std::ranges::find_if(copies, isSafe)) {
      const Op* computation = computationOf(copy->source);
      statements.push_back(computation ? assignment(copy->variable, *computation)
                                       : Statement{copy->variable + " = ", printer_.merged(copy->source)});
      if (statements.back().provenance.lines.empty()) statements.back().provenance.add(provenanceOf(cause, {}));
      copies.erase(copy);
    }
    if (copies.empty()) return;
    std::vector<std::string> variables, texts;
    Provenance provenance = provenanceOf(cause, {});
    for (const Copy& copy : copies) {
      variables.push_back(copy.variable);
      texts.push_back(printer_.merged(copy.source).text);
      provenance.add(provenanceOf(copy.source));
    }
    statements.push_back({commaList(variables) + " = ", {commaList(texts), Precedence::And}, provenance});
  }

  Statements bodyOf(std::span<const Op> ops, Values targets, const Op& owner) const {
    Statements statements = statementsOf(ops);
    addCopies(targets, ops.back().operands, owner, statements);
    return statements;
  }

  static Statements orPass(Statements statements) {
    if (statements.empty()) statements.push_back({"pass"});
    return statements;
  }

  void addIf(const Op& op, Statements& statements) const {
    const BranchView branch(op);
    Statements then = bodyOf(branch.arm(true).ops, op.results, op);
    Statements otherwise = bodyOf(branch.arm(false).ops, op.results, op);
    const bool negated = then.empty();
    if (negated) std::swap(then, otherwise);
    Statement statement{"if ",
                        printer_.condition(branch.condition(), negated),
                        provenanceOf(op, op.operands),
                        orPass(std::move(then)),
                        std::move(otherwise),
                        op.text};
    if (statement.otherwise.empty() && statement.body.size() == 1 && statement.body[0].isIf() &&
        statement.body[0].otherwise.empty()) {
      Statement inner = std::move(statement.body[0]);
      statement.expression = infix(statement.expression, "and", inner.expression);
      statement.provenance.add(inner.provenance);
      statement.body = std::move(inner.body);
    }
    statements.push_back(std::move(statement));
  }

  void addWhile(const Op& op, Statements& statements) const {
    const LoopView loop(op);
    Statements body = statementsOf(loop.beforeExit());
    const Statements rest = bodyOf(loop.afterExit(), loop.carried(), op);
    Statement statement{"while ", {"True"}, provenanceOf(op, {})};
    const Provenance test = provenanceOf(loop.exit(), {&loop.condition(), 1});
    if (body.empty()) {
      statement.expression = printer_.condition(loop.condition(), false);
      statement.provenance.add(test);
    } else {
      body.push_back({"if ", printer_.condition(loop.condition(), true), test, {{"break", {}, test}}});
    }
    body.insert(body.end(), rest.begin(), rest.end());
    statement.body = orPass(std::move(body));
    addCopies(loop.carried(), loop.initial(), op, statements);
    statements.push_back(std::move(statement));
    addCopies(op.results, loop.leaving(), op, statements);
  }

  void addFor(const Op& op, Statements& statements) const {
    const LoopView loop(op);
    std::vector<std::string> range;
    for (const ValueId bound : loop.bounds()) range.push_back(printer_.value(bound).text);
    if (range.back() == "1") range.pop_back();
    if (range.size() == 2 && range.front() == "0") range.erase(range.begin());
    const std::string iterations = callOf("range", range);
    addCopies(loop.carried(), loop.initial(), op, statements);
    statements.push_back({"for " + layout_.variables[loop.counter()] + " in ",
                          {layout_.folding.unrolled.contains(&op) ? callOf("static_iter", {iterations}) : iterations},
                          provenanceOf(op, loop.bounds()),
                          orPass(bodyOf(loop.body().ops, loop.carried(), op))});
  }

  const Layout& layout_;
  OpPrinter printer_;
};

/// Python's own limits are 20 loops and 100 levels of indentation, and cuTile recurses for each `elif`.
void checkNesting(const Statements& statements, int loops, int indentation, int branches) {
  constexpr int mostLoops = 19, mostIndentation = 90, mostBranches = 256;
  for (const Statement& statement : statements) {
    if (statement.body.empty()) continue;
    const int inLoops = loops + (statement.isIf() ? 0 : 1);
    if (inLoops > mostLoops || indentation >= mostIndentation || branches >= mostBranches) {
      const int line = statement.provenance.lines.empty() ? 0 : *statement.provenance.lines.begin();
      throw Refusal({"E105",
                     {0, line, 1, line, 1},
                     "loops or branches are nested more deeply than Python allows",
                     "Flatten them, or put the values of a long chain of cases in a table."});
    }
    checkNesting(statement.body, inLoops, indentation + 1, branches + 1);
    checkNesting(statement.otherwise, loops, indentation + (statement.hasElif() ? 0 : 1), branches + 1);
  }
}

class StatementWriter {
public:
  explicit StatementWriter(Lines& lines) : lines_(lines) {}

  void write(const Statements& statements, int depth) {
    for (const Statement& statement : statements) {
      if (&statement != statements.data() && !statement.remarks.empty() && statement.remarks[0]->startsParagraph)
        lines_.blank();
      write(statement, statement.head, depth);
    }
  }

private:
  void write(const Statement& statement, const std::string& head, int depth) {
    const std::string end = statement.body.empty() ? "" : ":";
    std::string code = head + statement.expression.text + end;
    if (4 * static_cast<size_t>(depth) + code.size() > maxLineLength)
      code = head + statement.expression.atLeast(Precedence::Atom) + end;
    const std::vector<int> sourceLines(statement.provenance.lines.begin(), statement.provenance.lines.end());
    const bool isSync = code.starts_with("sync("); // It stands for no step of the source.
    for (const Comments::Remark* remark : statement.remarks)
      for (const std::string& line : remark->text) lines_.comment(depth, line);
    if (!statement.commentAbove.empty()) lines_.comment(depth, statement.commentAbove);
    lines_.code(depth, code, sourceLines, isSync ? "" : comment(sourceLines, statement.provenance.values));
    write(statement.body, depth + 1);
    if (statement.otherwise.empty()) return;
    if (statement.hasElif()) return write(statement.otherwise[0], "elif ", depth);
    lines_.code(depth, "else:", sourceLines);
    write(statement.otherwise, depth + 1);
  }

  /// Source lines are named where they change.
  std::string comment(const std::vector<int>& sourceLines, const std::vector<std::string>& values) {
    std::string text = sourceLines == lastNamed_ ? "" : describeLines(sourceLines);
    if (!sourceLines.empty()) lastNamed_ = sourceLines;
    if (!values.empty()) text += (text.empty() ? "the bits of " : "; the bits of ") + commaList(values);
    return text;
  }

  Lines& lines_;
  std::vector<int> lastNamed_;
};

} // namespace

void printStatements(const Layout& layout, const Comments* comments, int sourceLine, Lines& lines) {
  Statements statements = StatementBuilder(layout).build();
  checkNesting(statements, 0, 1, 0);
  if (comments != nullptr) placeRemarks(statements, *comments, sourceLine);
  StatementWriter(lines).write(statements, 1);
}

} // namespace tilescope::emit
