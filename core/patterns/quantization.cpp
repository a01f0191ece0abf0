#include "core/patterns/matchers.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

bool isFp8(ScalarType type) { return type == ScalarType::F8E4M3FN || type == ScalarType::F8E5M2; }

class QuantizationMatcher {
public:
  explicit QuantizationMatcher(const Traits& traits) : traits_(traits), flow_(traits.flow), kernel_(flow_.kernel()) {}

  Match run() {
    for (const Output& output : traits_.outputs) {
      // A loop that packs fields into a word looks like a reduction.
      const bool isPacked =
          output.history.reduced != 0 && !output.history.has(Mark::Summed) && isInteger(elementOf(*output.op()));
      if (!output.isStore() || traits_.isIndirect(*output.access) || (output.history.direct == 0 && !isPacked) ||
          ++examined_ > 4)
        continue;
      sources_ = flow_.sources(output.access->written());
      if (weighNarrowing(output) || weighWidening(output)) break;
    }
    return match_;
  }

private:
  const Op* firstSource(const std::function<bool(const Op&)>& test) const {
    const auto found = std::ranges::find_if(sources_, [&](ValueId value) { return test(flow_.definition(value)); });
    return found == sources_.end() ? nullptr : &flow_.definition(*found);
  }

  ScalarType elementOf(const Op& access) const { return kernel_.buffers[access.target].element; }

  /// A scale is an argument or is loaded. A constant one, such as 255, only changes the format of a pixel.
  bool isScaling(const Op& op) const {
    return (op.code == Opcode::FMul || op.code == Opcode::FDiv || op.code == Opcode::Fma) &&
           flow_.isData(op.result()) && !floatConstant(flow_, op.operands[0]) && !floatConstant(flow_, op.operands[1]);
  }

  bool rounds(const Op& op) const {
    return callsLibrary(flow_, op, "round") || callsLibrary(flow_, op, "rint") || callsLibrary(flow_, op, "nearbyint");
  }

  const Op* withConstant(std::initializer_list<Opcode> codes, std::initializer_list<double> values) const {
    return firstSource([&](const Op& op) {
      return std::ranges::count(codes, op.code) > 0 && std::ranges::any_of(op.operands, [&](ValueId operand) {
               return std::ranges::count(values, floatConstant(flow_, operand).value_or(0)) > 0;
             });
    });
  }

  /// A clamp to the largest value of an 8-bit float, in code that builds the byte by hand.
  const Op* fp8Clamp(const Output& output) const {
    if (byteSize(elementOf(*output.op())) != 1) return nullptr;
    return withConstant({Opcode::FMin, Opcode::FGt, Opcode::FGe}, {448, 57344});
  }

  /// The step that loses precision, if what it takes was scaled.
  const Op* narrowing(const Output& output) const {
    return firstSource([&](const Op& op) {
      const bool toFp8 = op.code == Opcode::FConvert && isFp8(kernel_.typeOf(op.result()));
      const bool toInteger =
          (op.code == Opcode::FToSI || op.code == Opcode::FToUI) && isInteger(elementOf(*output.op()));
      if ((!toFp8 && !toInteger && !rounds(op)) || !flow_.isData(op.result())) return false;
      return toFp8 || std::ranges::any_of(flow_.sources(op.operands),
                                          [&](ValueId value) { return isScaling(flow_.definition(value)); });
    });
  }

  bool weighNarrowing(const Output& output) {
    const auto isWideInput = [&](const Access* load) {
      return load->isGlobal() && byteSize(elementOf(*load->op)) > 1 &&
             !traits_.indexing.isFixed(traits_.indexOf(*load));
    };
    const Op* step = fp8Clamp(output) ? fp8Clamp(output) : narrowing(output);
    if (!step || std::ranges::none_of(flow_.loadsAmong(sources_), isWideInput)) return false;
    const ScalarType stored = elementOf(*output.op());
    const Op* fp8 =
        firstSource([&](const Op& op) { return op.code == Opcode::FConvert && isFp8(kernel_.typeOf(op.result())); });
    weigh(match_, step, "scaled_and_rounded", 0.4, "Elements are scaled and rounded to a small set of levels.");
    const Op* nibbles = withConstant({Opcode::Shl}, {4})
                            ? withConstant({Opcode::Shl}, {4})
                            : withConstant({Opcode::SMin, Opcode::UMin, Opcode::FMin, Opcode::And}, {7, 15});
    if (byteSize(stored) == 1 || (isInteger(stored) && (nibbles || withConstant({Opcode::Shl}, {8}))))
      weigh(match_, output.op(), "narrow_store", 0.4, "The results are stored in 8 bits or fewer each.");
    else if (firstSource([&](const Op& op) { return rounds(op); }))
      weigh(match_, output.op(), "levels_kept", 0.2, "The quantised values are stored, or scaled back to floats.");
    const bool isDynamic = output.history.has(Mark::Peaked);
    if (isDynamic)
      weigh(match_, traits_.firstMarked(Mark::Peaked), "dynamic_scale", 0.1,
            "The scale is computed from the largest absolute value of the data.");
    if (fp8 || fp8Clamp(output))
      match_.variant = "quant_fp8";
    else if (weigh(match_, nibbles, "four_bits", 0.05, "Each value has four bits."))
      match_.variant = "quant_int4";
    else if (stored == ScalarType::I8 && (isDynamic || !kernel_.buffers[output.op()->target].isUnsigned))
      match_.variant = "quant_int8";
    if (match_.variant == "quant_int8" && !isDynamic) match_.alsoVariants = {"quantize"};
    if (output.history.has(Mark::Trig) || traits_.neighbourhood.points > 2 || output.history.has(Mark::Summed))
      weigh(match_, output.op(), "other_work", -0.4, "Each value is first computed from several elements.");
    return true;
  }

  bool weighWidening(const Output& output) {
    if (!isFloat(elementOf(*output.op())) || output.history.reduced != 0) return false;
    const auto isUnpacked = [&](ValueId value) {
      const Op& op = flow_.definition(value);
      return op.code == Opcode::And && flow_.isData(value) &&
             (flow_.constant(op.operands[1]) == 15 || flow_.constant(op.operands[1]) == 3);
    };
    const Op* code = firstSource([&](const Op& op) {
      const bool widens = op.code == Opcode::SIToF || op.code == Opcode::UIToF ||
                          (op.code == Opcode::FConvert && isFp8(kernel_.typeOf(op.operands[0])));
      if (op.code == Opcode::Load) return std::ranges::any_of(flow_.copies(op.index()), isUnpacked); // A code book.
      if (!widens || !flow_.isData(op.result())) return false;
      const ValueSet behind = flow_.sources(op.operands);
      const auto isByte = [&](const Access* load) { return byteSize(kernel_.accessType(*load->op)) == 1; };
      return std::ranges::any_of(flow_.loadsAmong(behind), isByte) || std::ranges::any_of(behind, isUnpacked);
    });
    if (!code) return false;
    // Bytes that are divided by something are more often pixels.
    const Op* scaling = firstSource(
        [&](const Op& op) { return isScaling(op) && (op.code != Opcode::FDiv || code->code == Opcode::FConvert); });
    if (!scaling || traits_.neighbourhood.points > 2) return false;
    match_.variant = "dequantize";
    weigh(match_, code, "narrow_load", 0.4, "Values of 8 bits or fewer are converted to floats.");
    return weigh(match_, scaling, "scaled_back", 0.35, "The converted values are multiplied by a scale.");
  }

  const Traits& traits_;
  const Flow& flow_;
  const Kernel& kernel_;
  ValueSet sources_; ///< Of the output that is being examined.
  int examined_ = 0;
  Match match_{"quantization", "quantize"};
};

} // namespace

Match matchQuantization(const Traits& traits) { return QuantizationMatcher(traits).run(); }

} // namespace tilescope::patterns
