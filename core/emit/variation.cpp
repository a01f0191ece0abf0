#include "core/emit/variation.h"

#include "core/emit/python_text.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <fmt/format.h>
#include <numeric>

namespace tilescope::emit {
namespace {

using Parameters = std::vector<const Variation::Parameter*>;

template <class Number>
std::optional<Number> numberIn(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

Texts distinct(const Texts& texts) {
  Texts kept;
  for (const std::string& text : texts)
    if (std::ranges::count(kept, text) == 0) kept.push_back(text);
  return kept;
}

Texts valuesOf(const Variation::Parameter& parameter, const Members& members) {
  Texts values;
  for (const size_t member : members) values.push_back(parameter.values[member]);
  return values;
}

std::string joined(const Texts& parts) { return parts.size() == 1 ? parts.front() : tupleOf(parts); }

std::string keyOf(const Parameters& parameters, size_t member) {
  Texts parts;
  for (const auto* parameter : parameters) parts.push_back(parameter->values[member]);
  return joined(parts);
}

bool decide(const Parameters& parameters, const Members& members, const Texts& values) {
  std::map<std::string, std::string> byKey;
  for (size_t at = 0; at < members.size(); ++at)
    if (byKey.emplace(keyOf(parameters, members[at]), values[at]).first->second != values[at]) return false;
  return true;
}

Variation::Parameter parameterAt(const std::vector<const KernelToEmit*>& instantiations, size_t position) {
  Texts spelled;
  for (const KernelToEmit* kernel : instantiations) spelled.push_back(kernel->templateArguments[position].value);
  Variation::Parameter parameter{instantiations.front()->templateArguments[position].name, position};
  const auto tryAs = [&](const auto& literalOf) {
    parameter.values.clear();
    for (const std::string& value : spelled)
      if (const std::optional<std::string> literal = literalOf(value)) parameter.values.push_back(*literal);
    return parameter.values.size() == spelled.size() && distinct(parameter.values).size() == distinct(spelled).size();
  };
  const auto quote = [](std::string_view text) { return std::optional('"' + stringText(text) + '"'); };
  parameter.isDtype =
      tryAs([&](auto& value) { return dtypeOfType(value) ? quote(*dtypeOfType(value)) : std::nullopt; });
  parameter.isInteger = !parameter.isDtype && tryAs([](const std::string& value) {
    return numberIn<int32_t>(value) ? std::optional(value) : std::nullopt;
  });
  const auto truth = [](const std::string& value) -> std::optional<std::string> {
    if (value != "true" && value != "false") return std::nullopt;
    return value == "true" ? "True" : "False";
  };
  const auto lastName = [&](const std::string& value) { return quote(value.substr(value.find_last_of(":&") + 1)); };
  if (!parameter.isDtype && !parameter.isInteger && !tryAs(truth) && !tryAs(lastName)) tryAs(quote);
  return parameter;
}

/// `y` as a function of `x`, where `x` is called `name`.
std::optional<std::string> fit(const std::string& name, const std::vector<int64_t>& x, const std::vector<int64_t>& y) {
  const auto holds = [&](const auto& function) { return std::ranges::equal(x, y, {}, function); };
  if (x == y) return name;
  const int64_t offset = y[0] - x[0], total = y[0] + x[0], product = y[0] * x[0];
  if (std::ranges::min(x) > 0 && std::ranges::min(y) > 0) {
    if (holds([&](int64_t value) { return value * (y[0] / x[0]); })) return fmt::format("{} * {}", y[0] / x[0], name);
    if (x[0] >= y[0] && holds([&](int64_t value) { return value / (x[0] / y[0]); }))
      return fmt::format("{} // {}", name, x[0] / y[0]);
    if (holds([&](int64_t value) { return product / value; })) return fmt::format("{} // {}", product, name);
  }
  // A line goes through any two points, so that would mislead.
  const bool isTelling = std::set(x.begin(), x.end()).size() > 2;
  if ((isTelling || std::abs(offset) == 1) && holds([&](int64_t value) { return value + offset; }))
    return fmt::format("{} {} {}", name, offset < 0 ? '-' : '+', std::abs(offset));
  if (isTelling && holds([&](int64_t value) { return total - value; })) return fmt::format("{} - {}", total, name);
  return std::nullopt;
}

std::optional<std::vector<int64_t>> integersIn(const Texts& texts) {
  std::vector<int64_t> numbers;
  for (const std::string& text : texts)
    if (const auto number = numberIn<int32_t>(text)) numbers.push_back(*number);
  return numbers.size() == texts.size() ? std::optional(numbers) : std::nullopt;
}

/// Only where Python's arithmetic gives the very same double.
std::optional<std::string> fitFloats(const std::string& name, const std::vector<int64_t>& x, const Texts& y) {
  const auto read = [](const std::string& text) {
    return text.find_first_of(".e") == std::string::npos ? std::nullopt : numberIn<double>(text);
  };
  const auto same = [](int64_t value) { return std::optional(static_cast<double>(value)); };
  const auto inverse = [](int64_t value) { return std::optional(1 / static_cast<double>(value)); };
  if (std::ranges::equal(x, y, {}, same, read)) return "1.0 * " + name;
  return std::ranges::equal(x, y, {}, inverse, read) ? std::optional("1.0 / " + name) : std::nullopt;
}

std::string membership(const std::string& subject, const Texts& in, const Texts& out) {
  if (in == Texts{"True"}) return subject;
  if (in == Texts{"False"}) return "not " + subject;
  const bool excludes = out.size() < in.size();
  const Texts& listed = excludes ? out : in;
  if (listed.size() == 1) return fmt::format("{} {} {}", subject, excludes ? "!=" : "==", listed.front());
  return fmt::format("{} {} {}", subject, excludes ? "not in" : "in", tupleOf(listed));
}

} // namespace

std::optional<std::string> dtypeOfType(std::string_view name) {
  static const std::map<std::string_view, std::string> dtypes{{"unsigned char", "uint8"},
                                                              {"signed char", "int8"},
                                                              {"char", "int8"},
                                                              {"short", "int16"},
                                                              {"int", "int32"},
                                                              {"long", "int64"},
                                                              {"long long", "int64"},
                                                              {"c10::Half", "float16"},
                                                              {"__half", "float16"},
                                                              {"float", "float32"},
                                                              {"double", "float64"},
                                                              {"c10::complex<c10::Half>", "complex32"},
                                                              {"c10::complex<float>", "complex64"},
                                                              {"c10::complex<double>", "complex128"},
                                                              {"bool", "bool"},
                                                              {"c10::BFloat16", "bfloat16"},
                                                              {"__nv_bfloat16", "bfloat16"},
                                                              {"c10::Float8_e5m2", "float8_e5m2"},
                                                              {"__nv_fp8_e5m2", "float8_e5m2"},
                                                              {"c10::Float8_e4m3fn", "float8_e4m3fn"},
                                                              {"__nv_fp8_e4m3", "float8_e4m3fn"},
                                                              {"c10::Float8_e5m2fnuz", "float8_e5m2fnuz"},
                                                              {"c10::Float8_e4m3fnuz", "float8_e4m3fnuz"},
                                                              {"unsigned short", "uint16"},
                                                              {"unsigned int", "uint32"},
                                                              {"unsigned long", "uint64"},
                                                              {"unsigned long long", "uint64"},
                                                              {"c10::Float8_e8m0fnu", "float8_e8m0fnu"},
                                                              {"c10::Float4_e2m1fn_x2", "float4_e2m1fn_x2"}};
  const auto found = dtypes.find(name);
  return found == dtypes.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Variation> Variation::of(const std::vector<const KernelToEmit*>& instantiations, Names& names) {
  Variation variation;
  std::vector<Parameter>& kept = variation.parameters_;
  for (size_t at = 0; at < instantiations.front()->templateArguments.size(); ++at)
    kept.push_back(parameterAt(instantiations, at));
  if (kept.empty()) return std::nullopt;
  const Members members = variation.all();
  Texts places(members.size());
  std::ranges::transform(members, places.begin(), [](size_t member) { return std::to_string(member); });
  const auto tellApartWithout = [&](size_t skipped) {
    Parameters others;
    for (size_t at = 0; at < kept.size(); ++at)
      if (at != skipped) others.push_back(&kept[at]);
    return decide(others, members, places);
  };
  if (!tellApartWithout(kept.size())) return std::nullopt;
  // A number that follows from the others stays, since the code may be written in terms of it.
  for (size_t at = kept.size(); at-- > 0;)
    if (distinct(kept[at].values).size() == 1 || (!kept[at].isInteger && !kept[at].isDtype && tellApartWithout(at)))
      kept.erase(kept.begin() + static_cast<std::ptrdiff_t>(at));
  for (Parameter& parameter : kept) parameter.name = names.claim(parameter.name.empty() ? "argument" : parameter.name);
  return variation;
}

Members Variation::all() const {
  Members members(parameters_.front().values.size());
  std::iota(members.begin(), members.end(), 0);
  return members;
}

std::optional<std::string> Variation::formula(const Members& members, const Texts& numbers) const {
  const auto integers = integersIn(numbers);
  for (const Parameter& parameter : parameters_) {
    if (!parameter.isInteger) continue;
    const std::vector<int64_t> own = integersIn(valuesOf(parameter, members)).value_or(std::vector<int64_t>{});
    if (auto found = integers ? fit(parameter.name, own, *integers) : fitFloats(parameter.name, own, numbers))
      return found;
  }
  return std::nullopt;
}

std::optional<std::string> Variation::sizeFormula(const Members& members, const Texts& numbers) const {
  const auto integers = integersIn(numbers);
  for (const Parameter& dtype : parameters_) {
    std::vector<int64_t> sizes;
    for (const std::string& name : valuesOf(dtype, members))
      for (const int bits : {8, 16, 32, 64})
        if (name.ends_with(fmt::format("int{}\"", bits)) ||
            (bits > 8 && name.ends_with(fmt::format("float{}\"", bits))))
          sizes.push_back(bits / 8);
    if (!integers || !dtype.isDtype || sizes.size() != members.size()) continue;
    const std::string size = callOf("_itemsize", {dtype.name});
    if (auto found = fit(size, sizes, *integers)) return found;
    for (const Parameter& count : parameters_) {
      std::vector<int64_t> bytes = integersIn(valuesOf(count, members)).value_or(std::vector<int64_t>{});
      for (size_t at = 0; at < bytes.size(); ++at) bytes[at] *= sizes[at];
      if (bytes == *integers) return count.name + " * " + size;
    }
  }
  return std::nullopt;
}

std::vector<const Variation::Parameter*> Variation::deciders(const Members& members, const Texts& values) const {
  Parameters needed;
  for (const Parameter& parameter : parameters_) {
    if (decide({&parameter}, members, values)) return {&parameter};
    needed.push_back(&parameter);
  }
  for (size_t at = needed.size(); at-- > 0;) {
    Parameters fewer = needed;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(at));
    if (decide(fewer, members, values)) needed = std::move(fewer);
  }
  return needed;
}

std::string Variation::choose(const Members& members, const Texts& values) const {
  for (const Parameter& parameter : parameters_)
    if (valuesOf(parameter, members) == values) return parameter.name;
  if (auto found = formula(members, values)) return *found;
  if (auto found = sizeFormula(members, values)) return *found;
  Texts kinds = distinct(values);
  if (const Parameters keys = deciders(members, values); keys.size() == 1 && kinds.size() > 2) {
    Texts entries;
    for (size_t at = 0; at < members.size(); ++at) entries.push_back(keyOf(keys, members[at]) + ": " + values[at]);
    return fmt::format("{{{}}}[{}]", commaList(distinct(entries)), keys.front()->name);
  }
  // A chain of conditions, each the shortest for a value that is left.
  std::string chain;
  for (Members open = members; kinds.size() > 1;) {
    const auto having = [&](const std::string& kind) {
      Members some;
      for (size_t at = 0; at < members.size(); ++at)
        if (values[at] == kind) some.push_back(members[at]);
      return some;
    };
    const auto next = std::ranges::min_element(kinds, {}, [&](auto& kind) { return test(having(kind), open).size(); });
    const Members some = having(*next);
    chain += fmt::format("{} if {} else ", *next, test(some, open));
    std::erase_if(open, [&](size_t member) { return std::ranges::binary_search(some, member); });
    kinds.erase(next);
  }
  return chain + kinds.front();
}

std::vector<Texts> Variation::cover(const Members& some, const Members& members, bool negated) const {
  const auto isAmong = [&](size_t member) { return std::ranges::binary_search(some, member); };
  std::vector<Texts> boxes;
  for (Members open = some; !open.empty();) {
    // A box grows from one member, for as long as it takes in none of the others.
    std::vector<Texts> box;
    box.reserve(parameters_.size());
    for (const Parameter& parameter : parameters_) box.push_back({parameter.values[open.front()]});
    const auto isInside = [&](size_t member) {
      return std::ranges::equal(parameters_, box, [&](const Parameter& parameter, const Texts& allowed) {
        return std::ranges::count(allowed, parameter.values[member]) > 0;
      });
    };
    const auto tryAllowing = [&](size_t at, Texts allowed) {
      std::swap(box[at], allowed);
      if (std::ranges::any_of(members, [&](size_t one) { return !isAmong(one) && isInside(one); })) box[at] = allowed;
    };
    for (size_t at = box.size(); at-- > 0;) tryAllowing(at, distinct(valuesOf(parameters_[at], members)));
    Texts& tests = boxes.emplace_back();
    for (size_t at = 0; at < box.size(); ++at) {
      Texts out = distinct(valuesOf(parameters_[at], members));
      for (const std::string& value : out) {
        Texts more = box[at];
        more.push_back(value);
        tryAllowing(at, distinct(more));
      }
      std::erase_if(out, [&](const std::string& value) { return std::ranges::count(box[at], value) > 0; });
      if (!out.empty())
        tests.push_back(membership(parameters_[at].name, negated ? out : box[at], negated ? box[at] : out));
    }
    std::erase_if(open, isInside);
  }
  return boxes;
}

std::string Variation::test(const Members& some, const Members& members) const {
  const auto spell = [](const std::vector<Texts>& boxes, const std::string& within, const std::string& between) {
    Texts parts;
    for (const Texts& box : boxes) {
      const std::string part = fmt::format("{}", fmt::join(box, within));
      parts.push_back(box.size() > 1 && boxes.size() > 1 ? '(' + part + ')' : part);
    }
    return fmt::format("{}", fmt::join(parts, between));
  };
  Members others;
  std::ranges::set_difference(members, some, std::back_inserter(others));
  const std::string direct = spell(cover(some, members, false), " and ", " or ");
  const std::string inverse = spell(cover(others, members, true), " or ", " and ");
  return inverse.size() < direct.size() ? inverse : direct;
}

std::string Variation::setOfAll() const {
  Texts names, loops, tuples;
  size_t combinations = 1;
  for (const Parameter& parameter : parameters_) {
    const Texts values = distinct(parameter.values);
    combinations = std::min(combinations * values.size(), parameter.values.size() + 1);
    names.push_back(parameter.name);
    loops.push_back(fmt::format("for {} in {}", parameter.name, tupleOf(values)));
  }
  if (combinations == all().size() && combinations > 4)
    return fmt::format("{{{} {}}}", tupleOf(names), fmt::join(loops, " "));
  for (const size_t member : all()) {
    Texts parts;
    for (const Parameter& parameter : parameters_) parts.push_back(parameter.values[member]);
    tuples.push_back(tupleOf(parts));
  }
  return '{' + commaList(tuples) + '}';
}

} // namespace tilescope::emit
