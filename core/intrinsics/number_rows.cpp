// Integers, packed integers and the narrow floats.
#include "core/intrinsics/sections.h"

namespace tilescope::intrinsics {
namespace {

Sections bits() {
  const std::vector<std::string> hints{"sorting", "compaction", "quantization"};
  const char* const wider = "64-bit arithmetic";
  return {{Category::Bits,
           "int",
           hints,
           {{"__popc(x)", "The number of set bits.", helper},
            {"__clz(x)", "The number of leading zero bits.", helper},
            {"__ffs(x)", "The position of the lowest set bit, counted from 1; 0 if there is none.", helper},
            {"__brev(x)", "The bits in reverse order.", helper},
            {"__fns(mask, base, n)",
             "The position of the nth set bit from base, upward or downward; all ones if there is none.", helper, 0,
             "put(__fns(x, lane, t % 7 - 3)); put(__fns(x, 0, t % 9));"},
            {"__byte_perm(x, y, z)", "Four of the eight bytes of x and y, selected by the nibbles of z.", helper, 0,
             "__byte_perm(x, y, z & 0x7777)"},
            {"__funnelshift_l(x, y, z)", "The upper word of y:x shifted left by z % 32.", wider},
            {"__funnelshift_r(x, y, z)", "The lower word of y:x shifted right by z % 32.", wider},
            {"__funnelshift_lc(x, y, z)", "The upper word of y:x shifted left by z, at most 32.", wider},
            {"__funnelshift_rc(x, y, z)", "The lower word of y:x shifted right by z, at most 32.", wider},
            {"__mul24(x, y)", "The product of the lower 24 bits of each, signed.", "shifts and *"},
            {"__umul24(x, y)", "The product of the lower 24 bits of each.", "& and *"},
            {"__mulhi(x, y)", "The upper word of the signed product.", wider},
            {"__umulhi(x, y)", "The upper word of the unsigned product.", wider},
            {"__rhadd(x, y)", "(x + y + 1) >> 1 without overflow, signed.", wider},
            {"__uhadd(x, y)", "(x + y) >> 1 without overflow.", wider},
            {"__urhadd(x, y)", "(x + y + 1) >> 1 without overflow.", wider},
            {"__sad(x, y, z)", "|x - y| + z, signed.", "ct.maximum minus ct.minimum"},
            {"__usad(x, y, z)", "|x - y| + z, unsigned.", "ct.maximum minus ct.minimum"}}},
          {Category::Bits,
           "long long",
           hints,
           {{"__popcll(x)", "The number of set bits in a 64-bit integer.", helper},
            {"__clzll(x)", "The number of leading zero bits in a 64-bit integer.", helper},
            {"__ffsll(x)", "The position of the lowest set bit in a 64-bit integer, counted from 1.", helper},
            {"__brevll(x)", "The 64 bits in reverse order.", helper},
            {"__mul64hi(x, y)", "The upper 64 bits of the signed product.", helper},
            {"__umul64hi(x, y)", "The upper 64 bits of the unsigned product.", helper}}}};
}

Section packed() {
  Section section{Category::Packed, "unsigned", {"quantization", "convolution"}, {}};
  for (const auto& [count, part] : {std::pair("2", "each 16-bit half"), std::pair("4", "each byte")}) {
    const auto add = [&, count = count, part = part](const std::string& name, const std::string& operands,
                                                     const std::string& value) {
      section.rows.push_back(
          {("__v" + name).append(count).append(operands), std::string("For ") + part + ": " + value + ".", helper});
    };
    add("add", "(x, y)", "x + y");
    add("sub", "(x, y)", "x - y");
    add("neg", "(x)", "-x");
    add("negss", "(x)", "-x, saturated");
    add("abs", "(x)", "|x|");
    add("absss", "(x)", "|x|, saturated");
    add("haddu", "(x, y)", "(x + y) >> 1");
    add("cmpeq", "(x, y)", "all ones if x == y");
    add("setne", "(x, y)", "1 if x != y");
    for (const std::string sign : {"s", "u"}) {
      const std::string as = sign == "s" ? ", signed" : ", unsigned";
      add("add" + sign + "s", "(x, y)", "x + y, saturated" + as);
      add("sub" + sign + "s", "(x, y)", "x - y, saturated" + as);
      add("avg" + sign, "(x, y)", "the rounded mean" + as);
      add("absdiff" + sign, "(x, y)", "|x - y|" + as);
      add("sad" + sign, "(x, y)", "|x - y|" + as + "; then their sum");
      add("min" + sign, "(x, y)", "the minimum" + as);
      add("max" + sign, "(x, y)", "the maximum" + as);
      add("cmplt" + sign, "(x, y)", "all ones if x < y" + as);
      add("setge" + sign, "(x, y)", "1 if x >= y" + as);
    }
  }
  const auto dot = [](const std::string& name, const std::string& meaning) {
    return Row{name + "(x, y, z)", meaning, helper, 0,
               "put(" + name + "(x, y, z)); put(" + name + "(int(x), int(y), int(z)));"};
  };
  const char* const extremes = "ct.minimum or ct.maximum";
  section.rows.insert(
      section.rows.end(),
      {dot("__dp4a", "z plus the dot product of the four bytes of x and y."),
       dot("__dp2a_lo", "z plus the dot product of the two 16-bit values in x with the two lower bytes of y."),
       dot("__dp2a_hi", "z plus the dot product of the two 16-bit values in x with the two upper bytes of y."),
       {"__vimax3_s32(x, y, z)", "The maximum of three values.", extremes},
       {"__vimin3_u16x2(x, y, z)", "The minimum of three values, for each 16-bit half.", helper},
       {"__vimin_s32_relu(x, y)", "The minimum, clamped below at 0.", extremes},
       {"__viaddmax_s32(x, y, z)", "The maximum of x + y and z.", extremes},
       {"__viaddmin_s16x2_relu(x, y, z)", "The minimum of x + y and z, clamped below at 0, for each 16-bit half.",
        helper}});
  return section;
}

/// A function that half and bfloat16 share is probed in both. `x`, `y` and `z` are scalars; `a`, `b` and `c` pairs.
Section narrowFloats() {
  Section section{Category::Half, "half", {"elementwise", "gemm"}, {}};
  const auto add = [&](const std::string& usage, const std::string& meaning, const std::string& tileForm,
                       int ulps = 0) {
    section.rows.push_back({usage, meaning, tileForm, ulps, "both(" + usage + ")"});
    section.rows.back().probe += ';';
  };
  const auto andPair = [&](const std::string& name, const std::string& suffix, const std::string& value,
                           const std::string& tileForm) {
    add("__h" + name + suffix + "(x, y)", value + ".", tileForm);
    add("__h" + name + "2" + suffix + "(a, b)", value + ", for both elements of a packed pair.",
        tileForm + ", with one tile per element of the pair");
  };
  // The terms have one sign, since a sum that cancels shows whether the product was rounded.
  for (const auto& [suffix, limit] : {std::pair("", ""), std::pair("_relu", ", clamped below at 0")}) {
    const std::string scalar = std::string("__hfma") + suffix;
    const std::string pair = std::string("__hfma2") + suffix;
    section.rows.push_back({scalar + "(x, y, z)", std::string("x * y + z") + limit + ".", "* and +", 1,
                            "both(" + scalar + "(x, __habs(y), x));"});
    section.rows.push_back(
        {pair + "(a, b, c)", std::string("a * b + c for both elements of a packed pair") + limit + ".",
         "* and +, with one tile per element of the pair", 1, "both(" + pair + "(a, __habs2(b), a));"});
  }
  andPair("add", "", "x + y", "+");
  andPair("sub", "", "x - y", "-");
  andPair("mul", "", "x * y", "*");
  andPair("min", "", "The minimum, ignoring NaN", "ct.minimum");
  andPair("max", "", "The maximum, ignoring NaN", "ct.maximum");
  andPair("max", "_nan", "The maximum, or NaN if either operand is NaN", "ct.maximum and ct.where");
  andPair("add", "_sat", "x + y, clamped to [0, 1]", "+, ct.maximum and ct.minimum");
  andPair("eq", "", "Whether x == y", "==");
  andPair("ne", "", "Whether x != y and neither is NaN", "< and >");
  andPair("lt", "", "Whether x < y", "<");
  andPair("gt", "", "Whether x > y", ">");
  andPair("geu", "", "Whether x >= y or either is NaN", "not <");
  add("__hble2(a, b)", "Whether a <= b for both elements of the pair.", "<= and &");
  add("__hge2_mask(a, b)", "A mask of 16 set bits for each element of the pair where a >= b.", ">= and |");
  add("__hdiv(x, y)", "x / y.", "/", 1);
  add("__hneg(x)", "-x.", "-");
  add("__habs(x)", "The absolute value.", "ct.abs");
  add("__hisnan(x)", "Whether x is NaN.", "x != x");
  add("__hisinf(x)", "1 for infinity, -1 for minus infinity, otherwise 0.", "two comparisons");
  add("__low2float(a)", "The low element of a pair, as a float.", "astype");
  add("__high2float(a)", "The high element of a pair, as a float.", "astype");
  add("__lowhigh2highlow(a)", "The pair with its elements swapped.",
      "no code, because each element is a separate tile");
  for (const std::string name : {"sqrt", "rsqrt", "exp", "exp2", "log", "log2", "tanh", "floor", "ceil", "rint"})
    add("h" + name + "(x)", name + "(x).", "the fp32 function, with astype before and after", 1);
  add("h2exp(a)", "exp of both elements of a pair.", "ct.exp in fp32, with one tile per element of the pair", 1);
  add("hrcp(x)", "1 / x.", "/ in fp32", 1);

  const auto convert = [&](const std::string& usage, const std::string& meaning, const std::string& probe) {
    section.rows.push_back({usage, meaning, "astype", 0, probe});
  };
  convert("__half2float(x)", "x as a float.", "");
  convert("__bfloat162float(x)", "x as a float.", "__bfloat162float(edge<__nv_bfloat16>(0))");
  convert("__float2half(x)", "x rounded to the nearest fp16.", "__float2half(edge<float>(0))");
  convert("__float2bfloat16(x)", "x rounded to the nearest bf16.", "__float2bfloat16(edge<float>(0))");
  convert("__double2half(x)", "x rounded to the nearest fp16.", "__double2half(edge<double>(0))");
  convert("__floats2half2_rn(x, y)", "x and y rounded to a pair of fp16 values.",
          "__floats2half2_rn(edge<float>(0), edge<float>(1))");
  convert("__half22float2(a)", "The pair as a float2.", "__half22float2(half2(x, y))");
  convert("__float22bfloat162_rn(a)", "A float2 rounded to a pair of bf16 values.",
          "__float22bfloat162_rn(make_float2(edge<float>(0), edge<float>(1)))");
  for (const std::string format : {"e4m3", "e5m2"}) {
    convert("__nv_fp8_" + format + "(x)", "x rounded to the nearest fp8, saturating at the largest finite value.",
            "float(__nv_fp8_" + format + "(edge<float>(0)))");
    convert("__nv_fp8x4_" + format + "(v)", "Four fp8 values packed into 32 bits.",
            "float4(__nv_fp8x4_" + format + "(make_float4(1, 2, edge<float>(0), 4))).z");
  }
  convert("__nv_cvt_float_to_fp8(x, saturation, format)", "The bits of the nearest fp8 value.",
          "for (int format = 0; format < 2; ++format) put(half(__nv_cvt_fp8_to_halfraw(__nv_cvt_float_to_fp8("
          "edge<float>(0), __NV_NOSAT, __nv_fp8_interpretation_t(format)), __nv_fp8_interpretation_t(format))));");
  convert("__nv_cvt_fp8_to_halfraw(bits, format)", "Converts the bits of an fp8 value to fp16.",
          "put(half(__nv_cvt_fp8_to_halfraw(t * 4 + 3, __NV_E4M3))); put(half(__nv_cvt_fp8_to_halfraw(t * 4, "
          "__NV_E5M2)));");
  return section;
}

} // namespace

Sections numberSections() {
  Sections sections = bits();
  sections.insert(sections.end(), {packed(), narrowFloats()});
  return sections;
}

} // namespace tilescope::intrinsics
