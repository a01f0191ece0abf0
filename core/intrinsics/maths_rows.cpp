// Functions of floats, arithmetic with a rounding mode, conversions and complex numbers.
#include "core/intrinsics/sections.h"

namespace tilescope::intrinsics {
namespace {

/// Each stands for the double function, and with an `f` for the float one. `ulps` allows for both sides' error.
std::vector<Row> mathsRows() {
  return {
      {"fabs(x)", "The absolute value.", "ct.abs"},
      {"sqrt(x)", "The square root.", "ct.sqrt"},
      {"rsqrt(x)", "1 / sqrt(x).", "ct.rsqrt", 2},
      {"cbrt(x)", "The cube root.", helper, 3},
      {"rcbrt(x)", "1 / cbrt(x).", helper, 4},
      {"exp(x)", "e to the power x.", "ct.exp", 2},
      {"exp2(x)", "2 to the power x.", "ct.exp2", 2},
      {"exp10(x)", "10 to the power x.", "ct.pow", 3},
      {"expm1(x)", "exp(x) - 1, precise near zero.", helper, 4},
      {"log(x)", "The natural logarithm.", "ct.log", 2},
      {"log2(x)", "The logarithm to base 2.", "ct.log2", 2},
      {"log10(x)", "The logarithm to base 10.", "ct.log, scaled", 3},
      {"log1p(x)", "log(1 + x), precise near zero.", helper, 4},
      {"pow(x, y)", "x to the power y.", "ct.pow", 4},
      {"sin(x)", "The sine.", "ct.sin", 2},
      {"cos(x)", "The cosine.", "ct.cos", 2},
      {"tan(x)", "The tangent.", "ct.tan", 4},
      {"sinpi(x)", "sin(pi x).", helper, 3},
      {"cospi(x)", "cos(pi x).", helper, 3},
      {"sincos(x, &y, &z)", "The sine in y and the cosine in z.", "ct.sin and ct.cos", 2,
       "(x, &y, &z); put(y); put(z);"},
      {"sincospi(x, &y, &z)", "sin(pi x) in y and cos(pi x) in z.", helper, 3, "(x, &y, &z); put(y); put(z);"},
      {"asin(x)", "The arcsine.", "ct.atan2", 4},
      {"acos(x)", "The arccosine.", "ct.atan2", 4},
      {"atan(x)", "The arctangent.", "ct.atan2", 2},
      {"atan2(y, x)", "The angle of the point (x, y).", "ct.atan2", 3},
      {"sinh(x)", "The hyperbolic sine.", "ct.sinh", 3},
      {"cosh(x)", "The hyperbolic cosine.", "ct.cosh", 2},
      {"tanh(x)", "The hyperbolic tangent.", "ct.tanh", 2},
      {"asinh(x)", "The inverse of sinh.", helper, 4},
      {"acosh(x)", "The inverse of cosh.", helper, 4},
      {"atanh(x)", "The inverse of tanh.", helper, 4},
      {"erf(x)", "The error function.", helper, 4},
      {"erfc(x)", "1 - erf(x), precise for large x.", helper, 8},
      {"erfcx(x)", "exp(x * x) * erfc(x).", helper, 8},
      {"erfinv(x)", "The inverse of erf.", helper, 8},
      {"erfcinv(x)", "The inverse of erfc.", helper, 8, "(fabs(x) < FLT_MIN ? 0 : x)"},
      {"normcdf(x)", "The cumulative distribution function of the standard normal distribution.", helper, 8},
      {"normcdfinv(x)", "The inverse of normcdf.", helper, 8, "(fabs(x) < FLT_MIN ? 0 : x)"},
      {"hypot(x, y)", "The Euclidean norm of (x, y).", helper, 4},
      {"rhypot(x, y)", "1 / hypot(x, y).", helper, 4, "(p, q)"},
      {"norm3d(x, y, z)", "The Euclidean norm of (x, y, z).", helper, 4},
      {"rnorm3d(x, y, z)", "1 / norm3d(x, y, z).", helper, 4, "(p, q, -p)"},
      {"fma(x, y, z)", "x * y + z, rounded once.", "x * y + z, which cuTile fuses", 1, "(p, q, z)"},
      {"fmin(x, y)", "The minimum, ignoring NaN.", "ct.minimum; ct.min in a reduction"},
      {"fmax(x, y)", "The maximum, ignoring NaN.", "ct.maximum; ct.max in a reduction"},
      {"fdim(x, y)", "x - y if that is positive, otherwise 0.", helper},
      {"fmod(x, y)", "The remainder of x / y, with the quotient truncated toward zero.", "% on the absolute values"},
      {"remainder(x, y)", "The remainder of x / y, with the quotient rounded to the nearest integer.", helper},
      {"copysign(x, y)", "x with the sign of y.", helper},
      {"nextafter(x, y)", "The next representable value after x in the direction of y.", helper},
      {"floor(x)", "Rounds down to an integer.", "ct.floor"},
      {"ceil(x)", "Rounds up to an integer.", "ct.ceil"},
      {"trunc(x)", "Rounds toward zero to an integer.", "ct.floor or ct.ceil, by the sign"},
      {"round(x)", "Rounds to the nearest integer, ties away from zero.", helper},
      {"rint(x)", "Rounds to the nearest integer, ties to even.", helper},
      {"nearbyint(x)", "The same as rint.", helper},
      {"llrint(x)", "rint, as a long long.", helper, 0, "(fabs(x) < 1e18f ? x : 0)"},
      {"llround(x)", "round, as a long long.", helper, 0, "(fabs(x) < 1e18f ? x : 0)"},
      {"modf(x, &y)", "The fractional part of x; the integer part is stored in y.", "x - trunc(x)", 0, "(x, &y)"},
      {"ldexp(x, i)", "x times 2 to the power i.", helper},
      {"scalbn(x, i)", "The same as ldexp.", helper},
      {"frexp(x, &i)", "The mantissa of x, in [0.5, 1); the exponent is stored in i.", "ct.bitcast and shifts"},
      {"logb(x)", "The exponent of x.", helper},
      {"ilogb(x)", "The exponent of x, as an int.", helper}};
}

/// A row's probe starts at the bracket after the name.
Section maths(const std::string& type, const std::string& suffix) {
  Section section{Category::Maths, type, {"elementwise", "normalization"}, mathsRows()};
  for (Row& row : section.rows) {
    const size_t bracket = row.usage.find('(');
    row.usage.insert(bracket, suffix);
    if (!row.probe.empty()) row.probe.insert(0, row.usage.substr(0, bracket + suffix.size()));
  }
  return section;
}

Section floatMaths() {
  // The fast functions promise their precision in a small range only.
  const auto fast = [](const std::string& name, const std::string& what, const std::string& form,
                       const std::string& arguments) {
    return Row{name + (arguments.find(',') == std::string::npos ? "(x)" : "(x, y)"),
               "A fast approximation of " + what + ".", form, 16, name + "(" + arguments + ")"};
  };
  return {Category::Maths,
          "float",
          {"elementwise", "normalization"},
          {{"lgammaf(x)", "The logarithm of |gamma(x)|.", helper, 8, "lgammaf(x < -1 && x > -11 ? -x : x)"},
           {"tgammaf(x)", "The gamma function.", helper, 8},
           {"isnan(x)", "Whether x is NaN.", "x != x"},
           {"isinf(x)", "Whether x is an infinity.", "a comparison of ct.abs"},
           {"isfinite(x)", "Whether x is neither NaN nor an infinity.", "a comparison of ct.abs"},
           {"signbit(x)", "Whether the sign bit is set.", "ct.bitcast and a comparison"},
           {"__saturatef(x)", "x clamped to [0, 1]; NaN gives 0.", "ct.maximum and ct.minimum"},
           fast("__expf", "exp(x)", "ct.exp with APPROX", "p - q"),
           fast("__exp10f", "10 to the power x", "ct.pow, which is more precise", "p - q"),
           fast("__logf", "log(x)", "ct.log, which is more precise", "p + 2"),
           fast("__log2f", "log2(x)", "ct.log2, which is more precise", "p + 2"),
           fast("__log10f", "log10(x)", "ct.log, scaled, which is more precise", "p + 2"),
           fast("__sinf", "sin(x)", "ct.sin, which is more precise", "p / 4 + 0.5f"),
           fast("__cosf", "cos(x)", "ct.cos, which is more precise", "p / 4"),
           fast("__tanf", "tan(x)", "ct.tan, which is more precise", "p / 8 + 0.5f"),
           fast("__powf", "x to the power y", "ct.pow, which is more precise", "p, q"),
           fast("__fdividef", "x / y", "ct.truediv with APPROX", "p, q")}};
}

struct Mode {
  const char* suffix;
  const char* words;
};
constexpr Mode modes[] = {{"_rn", "to nearest"}, {"_rz", "toward zero"}, {"_rd", "down"}, {"_ru", "up"}};

Section rounded(const std::string& type, const std::string& prefix) {
  Section section{Category::Rounded, type, {"elementwise"}, {}};
  for (const Mode& mode : modes) {
    const bool isNearest = &mode == modes;
    const auto add = [&](const std::string& name, const std::string& operands, const std::string& value) {
      section.rows.push_back(
          {(prefix + name).append(mode.suffix).append(operands), value + ", rounded " + mode.words + ".",
           isNearest ? "the plain operation" : "a helper function that adjusts the round-to-nearest result"});
    };
    add("add", "(x, y)", "x + y");
    add("sub", "(x, y)", "x - y");
    add("mul", "(x, y)", "x * y");
    add("div", "(x, y)", "x / y");
    add("rcp", "(x)", "1 / x");
    add("sqrt", "(x)", "sqrt(x)");
    if (type == "float" && !isNearest) add("maf", "(x, y, z)", "x * y + z");
  }
  return section;
}

struct Number {
  const char* inName;
  const char* type;
};

void addConversions(Sections& sections, const Number& from, const Number& to, bool toInteger) {
  Section& section = sections.emplace_back(Section{Category::Conversion, from.type, {"quantization"}, {}});
  for (const Mode& mode : modes) {
    const std::string name = std::string("__") + from.inName + "2" + to.inName + mode.suffix;
    const bool isPlain = &mode == &modes[toInteger ? 1 : 0];
    section.rows.push_back(
        {name + "(x)",
         std::string("x as ") + to.type + ", rounded " + mode.words + (toInteger ? " and clamped to its range." : "."),
         isPlain     ? "astype"
         : toInteger ? "rounding, then astype"
                     : "a helper function that adjusts the round-to-nearest result"});
  }
}

Sections conversions() {
  constexpr Number single{"float", "float"}, twice{"double", "double"};
  constexpr Number integers[] = {
      {"int", "int"}, {"uint", "unsigned"}, {"ll", "long long"}, {"ull", "unsigned long long"}};
  Sections sections;
  for (const Number& integer : integers) {
    addConversions(sections, single, integer, true);
    addConversions(sections, twice, integer, true);
    addConversions(sections, integer, single, false);
    if (&integer >= &integers[2]) addConversions(sections, integer, twice, false);
  }
  addConversions(sections, twice, single, false);
  addConversions(sections, single, {"half", "half"}, false);
  addConversions(sections, single, {"bfloat16", "bfloat16"}, false);
  addConversions(sections, integers[0], {"half", "half"}, false);
  addConversions(sections, {"half", "half"}, integers[0], true);

  const auto bits = [&](const std::string& type, const std::string& usage, const std::string& meaning) {
    sections.push_back({Category::Conversion, type, {"quantization"}, {{usage, meaning, "ct.bitcast"}}});
  };
  bits("float", "__float_as_int(x)", "The bits of x as an int.");
  bits("float", "__float_as_uint(x)", "The bits of x as an unsigned.");
  bits("int", "__int_as_float(x)", "The float with the bits of x.");
  bits("unsigned", "__uint_as_float(x)", "The float with the bits of x.");
  bits("double", "__double_as_longlong(x)", "The bits of x as a long long.");
  bits("long long", "__longlong_as_double(x)", "The double with the bits of x.");
  bits("double", "__double2hiint(x)", "The upper 32 bits of x.");
  bits("double", "__double2loint(x)", "The lower 32 bits of x.");
  bits("int", "__hiloint2double(x, y)", "The double with the upper bits x and the lower bits y.");
  bits("half", "__half_as_ushort(x)", "The bits of x as an unsigned short.");
  bits("int", "__ushort_as_half(x)", "The half with the bits of x.");
  return sections;
}

Section complexNumbers(const std::string& type, const std::string& suffix) {
  Section section{Category::Complex, type, {"fft"}, {}};
  const auto add = [&](const std::string& name, const std::string& operands, const std::string& meaning) {
    section.rows.push_back(
        {name + suffix + operands, meaning, "arithmetic on separate real and imaginary tiles", 8,
         "Complex<T> a{p + 4, q}, b{q + 4, p / 8}, c{q, p}; put(" + name + suffix + operands + ");"});
  };
  add("cuCadd", "(a, b)", "a + b.");
  add("cuCsub", "(a, b)", "a - b.");
  add("cuCmul", "(a, b)", "a * b.");
  add("cuCdiv", "(a, cuConj" + suffix + "(b))", "a / b.");
  section.rows.back().usage = "cuCdiv" + suffix + "(a, b)";
  add("cuCfma", "(a, b, c)", "a * b + c.");
  add("cuConj", "(a)", "The complex conjugate.");
  add("cuCabs", "(a)", "The absolute value.");
  return section;
}

} // namespace

Sections mathsSections() {
  Sections sections = conversions();
  sections.insert(sections.end(),
                  {maths("float", "f"), floatMaths(), maths("double", ""), rounded("float", "__f"),
                   rounded("double", "__d"), complexNumbers("float", "f"), complexNumbers("double", "")});
  return sections;
}

} // namespace tilescope::intrinsics
