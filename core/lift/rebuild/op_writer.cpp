#include "core/lift/rebuild/op_writer.h"

#include "core/lift/terms/algebra.h"
#include "core/lift/terms/sums.h"
#include "core/rewrite/axis_edits.h"
#include "core/rewrite/survey.h"
#include "core/simt/approximations.h"

#include <algorithm>

namespace tilescope::lift::symbolic {
namespace {

using namespace simt;
using analysis::Range;
using enum ScalarType;

ValueId resized(Builder& builder, ValueId value, ScalarType type) {
  if (builder.typeOf(value) == type) return value;
  return builder.cast(builder.typeOf(value) < type ? Opcode::SExt : Opcode::Trunc, value, type);
}

ValueId retyped(Builder& builder, ValueId value, ScalarType type) {
  return builder.typeOf(value) == type ? value : builder.cast(Opcode::Bitcast, value, type);
}

} // namespace

Builder OpWriter::builderFor(Term term, Scope& scope) {
  const Op* const origin = terms_.originOf(term);
  return {kernel_, scope.region, origin != nullptr ? origin->origins : Origins{}};
}

ValueId OpWriter::write(Term term, Scope& scope) {
  if (scope.outer != nullptr && !terms_.has(term, content::iteration(scope.depth) | content::carried(scope.depth)))
    return write(term, *scope.outer);
  if (const auto found = scope.values.find(term); found != scope.values.end()) return found->second;
  terms_.setOrigin(terms_[term]);
  const ValueId value = build(term, scope);
  const Op* const origin = terms_.originOf(term);
  const Node node = terms_[term];
  if (origin != nullptr && origin->results.size() == 1 && kernel_.values[value].name.empty() &&
      (node.is(origin->code) || (node.kind == Kind::Reduce && node.code == origin->code) ||
       (node.kind == Kind::Load && origin->code == Opcode::Load)) &&
      terms_.kernel().typeOf(origin->result()) == node.type)
    kernel_.values[value] = terms_.kernel().values[origin->result()];
  return scope.values[term] = value;
}

int OpWriter::axisOf(Term variable, Term extent) {
  if (const auto found = axes_.find(variable); found != axes_.end()) return found->second;
  if (!rewrite::hasRoomForAxes(kernel_, 4)) terms_.giveUp("needs too many axes");
  const Variable& described = terms_.variableOf(variable);
  if (extent == none) extent = described.extent;
  const LaunchExpr points =
      extent != none ? extents_(extent) : LaunchExpr::constant(static_cast<int64_t>(described.range.high) + 1);
  return axes_[variable] = rewrite::addAxis(kernel_, {described.name, Axis::Kind::Loop, 0, points});
}

ValueId OpWriter::build(Term term, Scope& scope) {
  const Node node = terms_[term];
  const auto [a, b, c] = node.operands;
  Builder builder = builderFor(term, scope);
  switch (node.kind) {
  case Kind::Constant: return builder.constant(node.type, truncateBits(node.type, node.number));
  case Kind::Op: return buildOp(term, scope);
  case Kind::Polynomial: return buildPolynomial(term, scope);
  case Kind::Part:
  case Kind::Concat: return buildBits(term, scope);
  case Kind::Reduce: return buildReduction(term, scope);
  case Kind::Load: {
    const ValueId index = indexOf(node.target, a, node.type, scope);
    nameIndex(index, terms_.originOf(term), node.target, node.type);
    // A load without a mask feeds only a value that a loop carries and nothing uses.
    const auto mask = loads_.masks.find(term);
    return builder.load(node.target, node.type, index, write(mask == loads_.masks.end() ? no : mask->second, scope));
  }
  case Kind::Variable: {
    if (terms_.variableOf(term).depth < 0) return builder.index(axisOf(term));
    if (scope.iteration != term) break;
    const ValueId counter = scope.region.arguments.front();
    return resized(builder,
                   builder.apply(Opcode::SDiv, {counter, builder.integer(builder.typeOf(counter), scope.step)}),
                   node.type);
  }
  case Kind::Count: {
    const int64_t step = terms_[b].number;
    const ValueId distance = builder.apply(Opcode::SMax, {write(a, scope), builder.integer(I64, 0)});
    const ValueId padded = builder.apply(Opcode::Add, {distance, builder.integer(I64, step - 1)}, true);
    return resized(builder, builder.apply(Opcode::SDiv, {padded, builder.integer(I64, step)}), node.type);
  }
  case Kind::Result: {
    const Formula::Loop& loop = formula_.loops[node.target];
    if (!loop.effects.empty()) throw Obstacle{loop.op, "has a loop that both stores and passes values on"};
    const std::vector<ValueId> results = builder.append(loopOf(node.target, scope)).results;
    for (size_t at = 0; at < results.size(); ++at) {
      Node tile = node;
      tile.type = kernel_.typeOf(results[at]);
      tile.number = static_cast<int64_t>(at);
      tile.operands = {loop.tiles[at].position};
      scope.values[terms_.make(tile)] = results[at];
    }
    if (scope.values.contains(term)) return scope.values[term];
    break;
  }
  default: break;
  }
  terms_.giveUp("uses the values that a loop carries in another order than the loop does");
}

ValueId OpWriter::buildOp(Term term, Scope& scope) {
  const Node node = terms_[term];
  if (node.code == Opcode::Scan) {
    const std::vector scanned{write(node.operands[1], scope), write(yes, scope)};
    return builderFor(term, scope)
        .append({.code = node.code,
                 .operands = scanned,
                 .combiner = static_cast<Opcode>(node.target),
                 .axes = axisBit(axisOf(node.operands[0]))},
                node.type);
  }
  std::vector<Term> operands;
  forOperands(terms_, node.code == Opcode::Call ? node.operands[0] : term,
              [&](Term operand) { operands.push_back(operand); });
  // As the source has them, with a constant last.
  const auto placeOf = [&](Term operand) { return terms_.isConstant(operand) ? INT32_MAX : terms_[operand].origin; };
  if (commutes(node.code, node.type)) std::ranges::sort(operands, {}, placeOf);
  Op op{.code = node.code, .target = node.target};
  if (simt::hasApproximation(node.code))
    setAccuracy(op, static_cast<Accuracy>(node.detail));
  else
    op.isUnfused = isFloat(node.type) && node.detail != 0;
  for (const Term operand : operands) op.operands.push_back(write(operand, scope));
  return builderFor(term, scope).append(std::move(op), node.type);
}

ValueId OpWriter::buildPolynomial(Term term, Scope& scope) {
  const ScalarType type = terms_.typeOf(term);
  const Linear linear = linearOf(terms_, term);
  Builder builder = builderFor(term, scope);
  if (linear.shift != 0) terms_.giveUp("computes with the offset of a pointer that was cast");
  const auto isShort = [&](simt::ValueId atom) { return terms_.typeOf(atom) == I32; };
  const analysis::Polynomial& form = terms_.form(withoutExactQuotients(terms_, linear).form).polynomial;
  if (type == I64 && rangeOf(terms_, linear).within(Range::of(I32)) && std::ranges::all_of(form.atoms(), isShort))
    return builder.cast(Opcode::SExt, write(termOf(terms_, I32, linear), scope), I64);

  analysis::Polynomial polynomial(type, linear.constant);
  // The source's promise not to overflow is of no use here, outside the branches that it was made in.
  bool cannotOverflow = rangeOf(terms_, linear).within(Range::of(type)) && linear.constant >= 0;
  for (const auto& [monomial, whole] : form.terms()) {
    int64_t coefficient = whole;
    analysis::Polynomial part(type, 1);
    for (const simt::ValueId atom : monomial) {
      const Scope* loop = &scope;
      while (loop != nullptr && loop->iteration != static_cast<Term>(atom)) loop = loop->outer;
      const bool takesCounter = loop != nullptr && coefficient % loop->step == 0;
      if (takesCounter) coefficient /= loop->step;
      const ValueId factor = takesCounter ? loop->region.arguments.front() : write(atom, scope);
      part = part * analysis::Polynomial::atom(type, resized(builder, factor, type));
      cannotOverflow &= coefficient > 0 && monomial.size() == 1 && terms_.rangeOf(atom).isNonNegative();
    }
    polynomial = polynomial + part * analysis::Polynomial(type, coefficient);
  }
  const size_t first = scope.region.ops.size();
  const ValueId value = rewrite::buildPolynomial(builder, polynomial);
  for (Op& op : std::span(scope.region.ops).subspan(first))
    op.noSignedWrap = cannotOverflow && (op.code == Opcode::Add || op.code == Opcode::Mul);
  return value;
}

ValueId OpWriter::buildBits(Term term, Scope& scope) {
  const Node node = terms_[term];
  Builder builder = builderFor(term, scope);
  const auto bitsOf = [&](Term operand) {
    return retyped(builder, write(operand, scope), integerOfBytes(byteSize(terms_.typeOf(operand))));
  };
  if (node.kind == Kind::Part) {
    const ValueId whole = bitsOf(node.operands[0]);
    const ValueId moved = builder.apply(Opcode::LShr, {whole, builder.integer(builder.typeOf(whole), node.number)});
    return retyped(builder, builder.cast(Opcode::Trunc, moved, integerOfBytes(byteSize(node.type))), node.type);
  }
  const ValueId low = builder.cast(Opcode::ZExt, bitsOf(node.operands[0]), node.type);
  const ValueId high = builder.cast(Opcode::ZExt, bitsOf(node.operands[1]), node.type);
  return builder.apply(Opcode::Or,
                       {low, builder.apply(Opcode::Shl, {high, builder.integer(node.type, bitWidth(node.type) / 2)})});
}

ValueId OpWriter::indexOf(int buffer, Term address, ScalarType type, Scope& scope) {
  auto index = quotient(terms_, linearOf(terms_, address), byteSize(type));
  // The low bits of an index were kept for the declared elements, and say too little about wider ones.
  const int declared = byteSize(kernel_.buffers[buffer].element);
  if (!index || (indexType_ == I32 && declared > 1 && byteSize(type) > declared))
    terms_.giveUp("accesses '" + kernel_.buffers[buffer].name + "' through a wider type than its own");
  index->isExact = false;
  if (indexType_ == I32 && byteSize(type) <= declared) index = lowBitsOf(terms_, *index);
  return write(termOf(terms_, indexType_, *index), scope);
}

void OpWriter::nameIndex(ValueId index, const Op* access, int buffer, ScalarType type) {
  if (access == nullptr || !accessesMemory(access->code) || access->target != buffer ||
      Kernel::accessWidth(*access) != 1 || terms_.kernel().accessType(*access) != type)
    return;
  if (kernel_.values[index].name.empty()) kernel_.values[index].name = terms_.kernel().values[access->index()].name;
}

ValueId OpWriter::buildReduction(Term term, Scope& scope) {
  const Node node = terms_[term];
  Builder builder = builderFor(term, scope);
  const auto isAlongAxis = [&](const Node& level) {
    return level.kind == Kind::Reduce && level.code == node.code && terms_.variableOf(level.operands[0]).depth < 0;
  };
  const Term identity = identityTerm(terms_, node.code, node.type);
  if (!isAlongAxis(node)) {
    return builder
        .append(loopOf(node.operands[0], node.operands[1], {write(identity, scope)}, scope,
                       [&](Scope& body) {
                         const ValueId added = write(node.operands[2], body);
                         return std::vector{
                             builderFor(term, body).apply(node.code, {body.region.arguments.back(), added})};
                       }))
        .result();
  }
  AxisSet axes = 0;
  Term body = term;
  for (; isAlongAxis(terms_[body]); body = terms_[body].operands[2])
    axes |= axisBit(axisOf(terms_[body].operands[0], terms_[body].operands[1]));
  Term mask = yes;
  for (Node choice = terms_[body]; choice.is(Opcode::Select); choice = terms_[body]) {
    const auto [condition, chosen, otherwise] = choice.operands;
    if (chosen != identity && otherwise != identity) break;
    mask = both(terms_, mask, otherwise == identity ? condition : negation(terms_, condition));
    body = otherwise == identity ? chosen : otherwise;
  }
  const std::vector operands{write(body, scope), write(mask, scope)};
  return builder.append({.code = Opcode::Reduce, .operands = operands, .combiner = node.code, .axes = axes}, node.type);
}

Op OpWriter::loopOf(Term iteration, Term count, const std::vector<ValueId>& initial, Scope& scope,
                    const std::function<std::vector<ValueId>(Scope&)>& body) {
  const Node steps = terms_[terms_[count].kind == Kind::Polynomial && linearOf(terms_, count).constant == 0 &&
                                    terms_.form(terms_[count].target).atom != none
                                ? terms_.form(terms_[count].target).atom
                                : count];
  const Variable& variable = terms_.variableOf(iteration);
  const bool countsDistance = steps.kind == Kind::Count && variable.stride == none;
  const Linear end = linearOf(terms_, countsDistance ? steps.operands[0] : count);
  const ScalarType type = rangeOf(terms_, end).within(Range::of(I32)) ? I32 : I64;
  Scope inner{.outer = &scope,
              .depth = terms_.variableOf(iteration).depth,
              .iteration = iteration,
              .step = countsDistance ? terms_[steps.operands[1]].number : 1};
  Op loop{.code = Opcode::For, .origins = builderFor(iteration, scope).origins};
  const bool spansGrid = variable.stride != none;
  for (const Linear& bound : {spansGrid ? linearOf(terms_, variable.first) : Linear{}, end,
                              spansGrid ? linearOf(terms_, variable.stride) : Linear{.constant = inner.step}})
    loop.operands.push_back(write(termOf(terms_, type, bound), scope));
  inner.region.arguments = {kernel_.addValue({type, terms_.variableOf(iteration).name})};
  for (const ValueId value : initial) {
    loop.operands.push_back(value);
    inner.region.arguments.push_back(kernel_.addValue({kernel_.typeOf(value)}));
    loop.results.push_back(kernel_.addValue({kernel_.typeOf(value)}));
  }
  Builder(kernel_, inner.region, loop.origins).yield(body(inner));
  loop.regions.push_back(std::move(inner.region));
  return loop;
}

Op OpWriter::loopOf(int number, Scope& scope) {
  const Formula::Loop& source = formula_.loops[number];
  std::vector<ValueId> initial;
  initial.reserve(source.tiles.size());
  for (const Formula::Tile& tile : source.tiles) initial.push_back(write(tile.initial, scope));
  Op loop = loopOf(source.iteration, source.count, initial, scope, [&](Scope& body) {
    for (size_t at = 0; at < initial.size(); ++at) {
      const ValueId argument = body.region.arguments[at + 1];
      kernel_.values[argument].name = source.tiles[at].name;
      body.values[terms_.make({.kind = Kind::Carried,
                               .type = kernel_.typeOf(argument),
                               .detail = static_cast<uint8_t>(body.depth),
                               .target = number,
                               .number = static_cast<int64_t>(at),
                               .operands = {source.tiles[at].position}})] = argument;
    }
    std::vector<ValueId> next;
    next.reserve(source.tiles.size());
    for (const Formula::Tile& tile : source.tiles) next.push_back(write(tile.next, body));
    write(source.effects, body);
    return next;
  });
  for (size_t at = 0; at < initial.size(); ++at) kernel_.values[loop.results[at]].name = source.tiles[at].name;
  return loop;
}

void OpWriter::write(const std::vector<Effect>& effects, Scope& scope) {
  std::vector<Op> ops;
  for (const Effect& effect : effects) {
    const Op& source = *effect.op;
    terms_.setOrigin(source);
    if (effect.loop >= 0) {
      ops.push_back(loopOf(effect.loop, scope));
    } else if (source.code == Opcode::Trap) {
      Op& test =
          ops.emplace_back(Op{.code = Opcode::If, .operands = {write(effect.mask, scope)}, .origins = source.origins});
      test.regions = {{.ops = {source}}, {}};
      for (Region& arm : test.regions) Builder(kernel_, arm, source.origins).yield();
    } else {
      const ScalarType type = terms_.typeOf(effect.value);
      Op access = source;
      access.isDistinct = effect.isDistinct;
      access.operands = {indexOf(source.target, effect.address, type, scope), write(effect.mask, scope),
                         write(effect.value, scope)};
      nameIndex(access.index(), &source, source.target, type);
      for (ValueId& old : access.results) old = kernel_.addValue({type});
      ops.push_back(std::move(access));
    }
  }
  std::ranges::move(ops, std::back_inserter(scope.region.ops));
}

} // namespace tilescope::lift::symbolic
