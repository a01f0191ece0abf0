// Integers, packed integers and the narrow floats.
#include "core/intrinsics/sections.h"

namespace tilescope::intrinsics {
namespace {

Sections bits() {
  const std::vector<std::string> hints{"sorting", "compaction", "quantization"};
  const char* const wider = "arithmetic in 64 bits";
  return {{Category::Bits,
           "int",
           hints,
           {{"__popc(x)", "The number of set bits.", helper},
            {"__clz(x)", "The number of zeros above the highest set bit.", helper},
            {"__ffs(x)", "The place of the lowest set bit, counted from 1; 0 if there is none.", helper},
            {"__brev(x)", "The bits in reverse order.", helper},
            {"__fns(mask, base, n)",
             "The place of the nth set bit from base, upward or downward; all ones if there is none.", helper, 0,
             "put(__fns(x, lane, t % 7 - 3)); put(__fns(x, 0, t % 9));"},
            {"__byte_perm(x, y, z)", "Four of the eight bytes of x and y, picked by the nibbles of z.", helper, 0,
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
            {"__sad(x, y, z)", "|x - y| + z, signed.", "ct.maximum less ct.minimum"},
            {"__usad(x, y, z)", "|x - y| + z, unsigned.", "ct.maximum less ct.minimum"}}},
          {Category::Bits,
           "long long",
           hints,
           {{"__popcll(x)", "The number of set bits among 64.", helper},
            {"__clzll(x)", "The number of zeros above the highest of 64 bits that is set.", helper},
            {"__ffsll(x)", "The place of the lowest of 64 bits that is set, counted from 1.", helper},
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
      add("min" + sign, "(x, y)", "the smaller" + as);
      add("max" + sign, "(x, y)", "the larger" + as);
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
      {dot("__dp4a", "z plus the products of the four bytes of x and y."),
       dot("__dp2a_lo", "z plus the products of the halves of x with the two lower bytes of y."),
       dot("__dp2a_hi", "z plus the products of the halves of x with the two upper bytes of y."),
       {"__vimax3_s32(x, y, z)", "The largest of three.", extremes},
       {"__vimin3_u16x2(x, y, z)", "The smallest of three, for each 16-bit half.", helper},
       {"__vimin_s32_relu(x, y)", "The smaller, but at least 0.", extremes},
       {"__viaddmax_s32(x, y, z)", "The larger of x + y and z.", extremes},
       {"__viaddmin_s16x2_relu(x, y, z)", "The smaller of x + y and z, but at least 0, for each half.", helper}});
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
    add("__h" + name + "2" + suffix + "(a, b)", value + ", for each part of two pairs.",
        tileForm + ", on a tile for each part");
  };
  // The terms have one sign, since a sum that cancels shows whether the product was rounded.
  for (const auto& [suffix, limit] : {std::pair("", ""), std::pair("_relu", ", but at least 0")}) {
    const std::string scalar = std::string("__hfma") + suffix;
    const std::string pair = std::string("__hfma2") + suffix;
    section.rows.push_back({scalar + "(x, y, z)", std::string("x * y + z") + limit + ".", "* and +", 1,
                            "both(" + scalar + "(x, __habs(y), x));"});
    section.rows.push_back({pair + "(a, b, c)", std::string("a * b + c for each part") + limit + ".",
                            "* and +, on a tile for each part", 1, "both(" + pair + "(a, __habs2(b), a));"});
  }
  andPair("add", "", "x + y", "+");
  andPair("sub", "", "x - y", "-");
  andPair("mul", "", "x * y", "*");
  andPair("min", "", "The smaller; NaN is ignored", "ct.minimum");
  andPair("max", "", "The larger; NaN is ignored", "ct.maximum");
  andPair("max", "_nan", "The larger, or NaN if either is", "ct.maximum and ct.where");
  andPair("add", "_sat", "x + y, held between 0 and 1", "+, ct.maximum and ct.minimum");
  andPair("eq", "", "Whether x == y", "==");
  andPair("ne", "", "Whether x != y and neither is NaN", "< and >");
  andPair("lt", "", "Whether x < y", "<");
  andPair("gt", "", "Whether x > y", ">");
  andPair("geu", "", "Whether x >= y or either is NaN", "not <");
  add("__hble2(a, b)", "Whether a <= b in both parts.", "<= and &");
  add("__hge2_mask(a, b)", "16 set bits for each part in which a >= b.", ">= and |");
  add("__hdiv(x, y)", "x / y.", "/", 1);
  add("__hneg(x)", "-x.", "-");
  add("__habs(x)", "The absolute value.", "ct.abs");
  add("__hisnan(x)", "Whether x is NaN.", "x != x");
  add("__hisinf(x)", "1 for infinity, -1 for minus infinity, else 0.", "two comparisons");
  add("__low2float(a)", "The first of a pair, as a float.", "astype");
  add("__high2float(a)", "The second of a pair, as a float.", "astype");
  add("__lowhigh2highlow(a)", "The pair with its parts swapped.", "nothing: each part is a tile");
  for (const std::string name : {"sqrt", "rsqrt", "exp", "exp2", "log", "log2", "tanh", "floor", "ceil", "rint"})
    add("h" + name + "(x)", name + "(x).", "the float function, between two astype", 1);
  add("h2exp(a)", "exp of each part.", "ct.exp in float, on a tile for each part", 1);
  add("hrcp(x)", "1 / x.", "/ in float", 1);

  const auto convert = [&](const std::string& usage, const std::string& meaning, const std::string& probe) {
    section.rows.push_back({usage, meaning, "astype", 0, probe});
  };
  convert("__half2float(x)", "x as a float.", "");
  convert("__bfloat162float(x)", "x as a float.", "__bfloat162float(edge<__nv_bfloat16>(0))");
  convert("__float2half(x)", "x as the nearest half.", "__float2half(edge<float>(0))");
  convert("__float2bfloat16(x)", "x as the nearest bfloat16.", "__float2bfloat16(edge<float>(0))");
  convert("__double2half(x)", "x as the nearest half.", "__double2half(edge<double>(0))");
  convert("__floats2half2_rn(x, y)", "The pair of the nearest halves.",
          "__floats2half2_rn(edge<float>(0), edge<float>(1))");
  convert("__half22float2(a)", "The pair as a float2.", "__half22float2(half2(x, y))");
  convert("__float22bfloat162_rn(a)", "The pair of the nearest bfloat16s.",
          "__float22bfloat162_rn(make_float2(edge<float>(0), edge<float>(1)))");
  for (const std::string format : {"e4m3", "e5m2"}) {
    convert("__nv_fp8_" + format + "(x)", "The nearest 8-bit float, or the largest finite one.",
            "float(__nv_fp8_" + format + "(edge<float>(0)))");
    convert("__nv_fp8x4_" + format + "(v)", "Four 8-bit floats in one word.",
            "float4(__nv_fp8x4_" + format + "(make_float4(1, 2, edge<float>(0), 4))).z");
  }
  convert("__nv_cvt_float_to_fp8(x, saturation, format)", "The bits of the nearest 8-bit float.",
          "for (int format = 0; format < 2; ++format) put(half(__nv_cvt_fp8_to_halfraw(__nv_cvt_float_to_fp8("
          "edge<float>(0), __NV_NOSAT, __nv_fp8_interpretation_t(format)), __nv_fp8_interpretation_t(format))));");
  convert("__nv_cvt_fp8_to_halfraw(bits, format)", "The half that an 8-bit float stands for.",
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
