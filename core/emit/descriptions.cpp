#include "core/emit/descriptions.h"

#include "core/base/letter_case.h"
#include "core/base/walk.h"
#include "core/tile/ir/op_views.h"

#include <algorithm>
#include <cctype>
#include <set>

namespace tilescope::emit {
namespace {

using tile::Op;
using tile::Opcode;
using tile::ValueId;

constexpr size_t longestName = 24;
/// Lowering ends the name of the test of an index against its axis's extent so.
constexpr std::string_view inside = "_inside";

struct Wording {
  std::string_view between; ///< Its two operands.
  std::string_view noun;    ///< For when those have no names.
};

const std::map<Opcode, Wording> wordings{{Opcode::Add, {"plus", "total"}},
                                         {Opcode::Sub, {"minus", "difference"}},
                                         {Opcode::Mul, {"times", "product"}},
                                         {Opcode::TrueDiv, {"over", "ratio"}},
                                         {Opcode::FloorDiv, {"over", "quotient"}},
                                         {Opcode::CeilDiv, {"", "count"}},
                                         {Opcode::Mod, {"mod", "remainder"}},
                                         {Opcode::Shl, {"", "shifted"}},
                                         {Opcode::Shr, {"", "shifted"}},
                                         {Opcode::And, {"", "bits"}},
                                         {Opcode::Or, {"", "bits"}},
                                         {Opcode::Xor, {"xor", "bits"}},
                                         {Opcode::Min, {"", "smaller"}},
                                         {Opcode::Max, {"", "larger"}},
                                         {Opcode::Pow, {"to_the", "power"}},
                                         {Opcode::Atan2, {"", "angle"}},
                                         {Opcode::Eq, {"is", ""}},
                                         {Opcode::Ne, {"is_not", ""}},
                                         {Opcode::Lt, {"below", ""}},
                                         {Opcode::Le, {"at_most", ""}},
                                         {Opcode::Gt, {"above", ""}},
                                         {Opcode::Ge, {"at_least", ""}},
                                         {Opcode::Fma, {"", "total"}},
                                         {Opcode::Where, {"", "chosen"}},
                                         {Opcode::Cat, {"", "joined"}},
                                         {Opcode::Scan, {"", "prefix"}},
                                         {Opcode::Mma, {"", "product"}},
                                         {Opcode::Arange, {"", "lane"}}};

/// Empty if a part is, or if the whole is too long to read.
std::string joined(std::initializer_list<std::string_view> parts) {
  std::string name;
  for (const std::string_view part : parts) {
    if (part.empty()) return "";
    name.append(name.empty() || name.ends_with('_') ? "" : "_").append(part);
  }
  return name.size() > longestName ? "" : name;
}

std::string firstOf(std::initializer_list<std::string> names) {
  const auto found = std::ranges::find_if_not(names, &std::string::empty);
  return found == names.end() ? "" : *found;
}

class Describer {
public:
  explicit Describer(const Layout& layout)
      : layout_(layout), names_(layout.body.values.size()), stems_(names_.size()), subjects_(names_.size()) {}

  std::vector<std::string> run() {
    walk(layout_.body.region, [&](const Op& op) {
      if (accessesArray(op.code) && !writesArray(op.code)) arraysRead_.insert(op.target);
    });
    walk(layout_.body.region, [&](const Op& op) { notePurposes(op); });
    for (ValueId value = 0; value < std::ssize(names_); ++value)
      if (layout_.definitions[value] == nullptr) name(value, firstOf({ownName(value), layout_.variables[value]}));
    walk(layout_.body.region, [&](const Op& op) {
      for (const ValueId result : op.results) describe(result, op);
    });
    for (ValueId value = 0; value < std::ssize(names_); ++value)
      if (names_[value].empty()) names_[value] = firstOf({purposeOf(value), maskOr(value, "result")});
    return std::move(names_);
  }

private:
  /// What the accesses to one array make of a value. Where several do, only the role is left.
  struct Purpose {
    std::string role;
    std::string name;
  };

  const tile::Type& typeOf(ValueId value) const { return layout_.body.typeOf(value); }
  const std::string& ownName(ValueId value) const { return layout_.body.values[value].name; }
  bool isBool(ValueId value) const { return typeOf(value).dtype == tile::boolType; }

  bool testsBounds(const Op& op) const { return op.code == Opcode::Lt && ownName(op.result()).ends_with(inside); }

  /// The index has a better name than its axis, unless it is named after that.
  std::string boundsTestName(const Op& op) const {
    if (!testsBounds(op) || layout_.isInlined[op.operands[0]]) return "";
    const std::string& index = names_[op.operands[0]];
    return index.ends_with("index") ? "" : joined({stems_[op.operands[0]], inside.substr(1)});
  }

  std::string maskOr(ValueId value, std::string_view other) const {
    return std::string(!isBool(value) ? other : typeOf(value).shape.empty() ? "condition" : "mask");
  }

  std::string purposeOf(ValueId value) const {
    const auto found = purposes_.find(value);
    return found == purposes_.end() ? "" : firstOf({found->second.name, found->second.role});
  }

  std::string ofArray(const Op& access, std::string_view what) const {
    const std::string& array = layout_.arguments[access.target];
    return array + (array.ends_with('_') ? "" : "_") + std::string(what);
  }

  /// Gives whether that tells anything new.
  bool notePurpose(ValueId value, const std::string& role, const std::string& name = "") {
    const auto [found, isNew] = purposes_.try_emplace(value, role, name);
    const bool isShared = !isNew && !found->second.name.empty() && found->second.name != name;
    if (isShared) found->second.name.clear();
    const Op* op = layout_.definitions[value];
    if ((isNew || isShared) && op != nullptr && (reshapes(op->code) || op->code == Opcode::Permute))
      notePurpose(op->operands[0], role, name);
    return isNew || isShared;
  }

  void noteIndex(ValueId value, const Op& access, const std::string& role) {
    const Op* op = layout_.definitions[value];
    if (!notePurpose(value, role, ofArray(access, role))) return;
    while (op != nullptr && reshapes(op->code)) op = layout_.definitions[op->operands[0]];
    if (op != nullptr && (op->code == Opcode::Add || op->code == Opcode::Sub))
      noteIndex(op->operands[0], access, "base");
  }

  void notePurposes(const Op& op) {
    if (accessesElements(op.code)) {
      const tile::ElementAccessView access(op);
      noteIndex(access.index(), op, "index");
      if (const auto mask = access.mask()) notePurpose(*mask, "mask", ofArray(op, "mask"));
    }
    if (writesArray(op.code)) {
      const ValueId written = accessesTile(op.code) ? tile::TileAccessView(op).tile() : op.operands[1];
      const bool updates = !isAtomic(op.code) && arraysRead_.contains(op.target);
      notePurpose(written, "value", updates ? "new_" + layout_.arguments[op.target] : ofArray(op, "value"));
    }
    if (op.code == Opcode::Window) noteIndex(tile::WindowView(op).base(), op, "base");
    if (op.code == Opcode::Mma) notePurpose(accumulatorOf(op), "acc");
    if (op.code == Opcode::For) {
      const LoopView loop(op);
      const Op* end = layout_.definitions[loop.end()];
      const bool isByChunks = end != nullptr && end->code == Opcode::CeilDiv && ownName(loop.counter()) != "iteration";
      notePurpose(loop.counter(), "iteration");
      notePurpose(loop.end(), "end", isByChunks ? "num_chunks" : "");
      notePurpose(loop.step(), "step");
    }
    if (testsBounds(op))
      axes_.emplace(op.operands[0], ownName(op.result()).substr(0, ownName(op.result()).size() - inside.size()));
  }

  /// A name that others are made from: `x` for `x_tile`.
  void name(ValueId value, const std::string& name) {
    names_[value] = stems_[value] = name;
    for (const std::string_view suffix : {"_tile", "_value", "_"})
      if (stems_[value].size() > suffix.size() && stems_[value].ends_with(suffix))
        stems_[value].resize(stems_[value].size() - suffix.size());
    subjects_[value] = stems_[value];
  }

  /// Takes over the operand's words, since it is the same numbers in another form.
  void restate(ValueId value, ValueId operand, std::string_view form) {
    const bool isNew = layout_.isInlined[operand] && layout_.constantOf(operand) == nullptr;
    names_[value] =
        firstOf({isNew && purposeOf(value).empty() ? names_[operand] : "",
                 isNew ? purposeOf(value) : joined({stems_[operand], form}), purposeOf(value), names_[operand]});
    stems_[value] = stems_[operand];
    subjects_[value] = subjects_[operand];
  }

  void describe(ValueId value, const Op& op) {
    if (op.code == Opcode::Const) return describeConstant(value, op);
    if (!ownName(value).empty()) return name(value, firstOf({boundsTestName(op), ownName(value)}));
    if (accessesArray(op.code))
      return name(value, ofArray(op, writesArray(op.code) ? "old" : typeOf(value).shape.empty() ? "value" : "tile"));
    if (const std::string index = tileIndexName(value, op); !index.empty()) return name(value, index);
    switch (op.code) {
    case Opcode::AsType: return restate(value, op.operands[0], dtypeWord(value));
    case Opcode::Bitcast:
      return restate(value, op.operands[0], isInteger(typeOf(value).dtype.scalar) ? "bits" : dtypeWord(value));
    case Opcode::Broadcast:
    case Opcode::Reshape: return restate(value, op.operands[0], "tile");
    case Opcode::Permute: return restate(value, op.operands[0], "transposed");
    case Opcode::Rounded: return restate(value, op.operands[0], "rounded");
    case Opcode::Extract: return name(value, firstOf({joined({stems_[op.operands[0]], "part"}), "part"}));
    case Opcode::Reduce: return describeReduction(value, op);
    case Opcode::Call: return describeFunction(value, op, layout_.helpers[op.target].name);
    default: break;
    }
    if (isControl(op.code)) return;
    if (op.operands.size() == 1 && isElementwise(op.code)) return describeFunction(value, op, info(op.code).name);
    describeOperation(value, op);
  }

  void describeConstant(ValueId value, const Op& op) {
    constexpr uint64_t largest = 9999;
    if (!ownName(value).empty() && !ownName(value).starts_with('-'))
      stems_[value] = ownName(value);
    else if (op.bits == 0 || (isInteger(typeOf(value).dtype.scalar) && op.bits <= largest))
      stems_[value] = std::to_string(op.bits);
  }

  std::string dtypeWord(ValueId value) const {
    const tile::DType dtype = typeOf(value).dtype;
    std::string word(info(dtype.scalar).name);
    if (dtype.isUnsigned) word[0] = 'u';
    return word;
  }

  /// For `position * TILE + ct.arange(TILE)`, and for the `arange` of a tile that spans its axis.
  std::string tileIndexName(ValueId value, const Op& op) const {
    const Op* lanes = op.code == Opcode::Add ? layout_.definitions[op.operands[1]] : &op;
    if (lanes == nullptr || lanes->code != Opcode::Arange) return "";
    const std::string& extent = typeOf(lanes->result()).shape[0].name;
    const auto axis = axes_.find(value);
    const bool isLaunchAxis = axis == axes_.end() || axis->second.starts_with("block_") ||
                              (axis->second.size() == 1 && axis->second[0] >= 'x');
    if (!isLaunchAxis) return axis->second + "_index";
    if (extent.empty() || (lanes != &op && !typeOf(op.operands[0]).shape.empty())) return "";
    static const std::map<std::string, std::string> words{{"ROWS", "row"}, {"COLS", "col"},   {"TM", "row"},
                                                          {"TN", "col"},   {"TILE", "index"}, {"TK", "k_index"}};
    if (const auto word = words.find(extent); word != words.end()) return word->second;
    return inLowerCase(extent.substr(extent.starts_with("TILE_") ? 5 : 0)) + "_index";
  }

  void describeReduction(ValueId value, const Op& op) {
    const std::string& of = stems_[op.operands[0]];
    if (isBool(value)) return name(value, firstOf({joined({op.combiner == Opcode::Or ? "any" : "all", of}), "vote"}));
    const std::string kind(op.combiner == Opcode::Add ? "total" : info(op.combiner).name);
    const std::string alone = op.combiner == Opcode::Max   ? "maximum"
                              : op.combiner == Opcode::Min ? "minimum"
                                                           : std::string(wordings.at(op.combiner).noun);
    name(value, firstOf({of == "acc" ? "" : joined({kind, of}), alone}));
  }

  void describeFunction(ValueId value, const Op& op, std::string_view function) {
    const ValueId operand = op.operands.front();
    const bool isMaths = info(op.code).signature == tile::Signature::FloatUnary || op.code == Opcode::Call;
    const std::string whole = joined({function, isMaths ? subjects_[operand] : stems_[operand]});
    const std::string alone = maskOr(value, std::string(function) + "_value");
    if (!whole.empty() && !stems_[operand].empty())
      name(value, whole);
    else
      names_[value] = firstOf({whole, isMaths ? "" : purposeOf(value), alone});
  }

  bool isConstant(ValueId value) const { return layout_.constantOf(value) != nullptr; }

  /// For a `where`, a minimum or a maximum that has one constant to choose.
  void describeLimit(ValueId value, ValueId kept, std::string_view word) {
    const Op* inner = layout_.definitions[kept];
    if (inner != nullptr && inner->code == Opcode::Reduce && layout_.isInlined[kept]) return name(value, names_[kept]);
    names_[value] = firstOf({purposeOf(value), joined({word, stems_[kept]}), maskOr(value, word)});
    stems_[value] = stems_[kept];
    subjects_[value] = subjects_[kept];
  }

  /// Whether the operand is one number for a whole row or tile of the other.
  bool isCoarser(ValueId value, ValueId other) const {
    return isConstant(value) ||
           (typeOf(value).shape != typeOf(other).shape &&
            tile::broadcastShapes(typeOf(value).shape, typeOf(other).shape) == typeOf(other).shape);
  }

  std::string spellBinary(ValueId value, const Op& op, std::string_view between) {
    ValueId left = op.operands[0], right = op.operands[1];
    if (op.code == Opcode::Mul && left == right) return stems_[value] = joined({stems_[left], "squared"});
    if (isConstant(left) && (op.code == Opcode::Add || op.code == Opcode::Mul)) std::swap(left, right);
    std::string spelled = isConstant(left) ? "" : joined({stems_[left], between, stems_[right]});
    if (op.code == Opcode::Mul && isCoarser(left, right)) std::swap(left, right);
    if (!isCoarser(right, left) || isInteger(typeOf(value).dtype.scalar)) return spelled;
    // Moving or scaling a value leaves it the subject: `exp(x - m)` is `exp_x`.
    subjects_[value] = subjects_[left];
    return firstOf({spelled, op.code == Opcode::Mul ? joined({"scaled", stems_[left]}) : ""});
  }

  void describeOperation(ValueId value, const Op& op) {
    if (op.code == Opcode::Where || op.code == Opcode::Min || op.code == Opcode::Max) {
      const auto choices = std::span(op.operands).last(2);
      if (isConstant(choices[0]) != isConstant(choices[1]))
        return describeLimit(value, choices[isConstant(choices[0]) ? 1 : 0],
                             op.code == Opcode::Where ? "masked" : "clamped");
    }
    const auto found = wordings.find(op.code);
    const Wording wording = found == wordings.end() ? Wording{"", "value"} : found->second;
    const std::string spelled = op.operands.size() == 2 ? spellBinary(value, op, wording.between) : "";
    // A comparison says more than its use does, and the use of a number says more than its arithmetic.
    const bool compares = info(op.code).signature == tile::Signature::Compare;
    names_[value] = firstOf({compares ? spelled : "", purposeOf(value), spelled, maskOr(value, wording.noun)});
  }

  const Layout& layout_;
  std::vector<std::string> names_;
  std::vector<std::string> stems_;    ///< A word for the value within other names. Most sums and products have none.
  std::vector<std::string> subjects_; ///< The stem, or that of the value which it is mainly computed from.
  std::map<ValueId, Purpose> purposes_;
  std::map<ValueId, std::string> axes_; ///< Of the indices that are tested against an axis's extent.
  std::set<int> arraysRead_;
};

} // namespace

std::vector<std::string> describeValues(const Layout& layout) { return Describer(layout).run(); }

} // namespace tilescope::emit
