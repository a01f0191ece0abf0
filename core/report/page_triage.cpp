#include "core/report/markup.h"
#include "core/report/page.h"

#include <algorithm>
#include <span>

namespace tilescope::report {
namespace {

using namespace triage;

constexpr size_t mostBlockers = 6;

/// A set of kernels that the page counts, and that its table can be narrowed to.
struct Set {
  std::string name;
  Filter filter;
  std::string says;
  std::string_view tone;
};

std::vector<Set> pacesOfReady() {
  return {{"faster", {Standing::Ready, Pace::Faster}, "faster", "good"},
          {"similar", {Standing::Ready, Pace::Similar}, "about as fast", "open"},
          {"slower", {Standing::Ready, Pace::Slower}, "slower", "bad"},
          {"unknown", {Standing::Ready, Pace::Unknown}, "of unknown speed", "open"}};
}

std::vector<Set> standings() {
  return {{"ready", {Standing::Ready}, "can move today", "good"},
          {"unchecked", {Standing::Unchecked}, "converted but not checked", "open"},
          {"faulty", {Standing::Faulty}, "with an error in the source", "bad"},
          {"refused", {Standing::Refused}, "refused", "bad"}};
}

std::string blockerName(size_t place) { return fmt::format("blocker{}", place + 1); }

std::string setsOf(const Triage& triage, const Kernel& kernel) {
  std::vector<std::string> names;
  for (const std::vector<Set>& sets : {standings(), pacesOfReady()})
    for (const Set& set : sets)
      if (set.filter.admits(kernel)) names.push_back(set.name);
  for (size_t place = 0; place < triage.blockers.size(); ++place)
    if (kernel.isHeldBackBy(triage.blockers[place].blocker)) names.push_back(blockerName(place));
  return fmt::format("{}", fmt::join(names, " "));
}

/// Sets that are empty are left out.
Data totalsOf(const Triage& triage, std::vector<Set> sets) {
  std::erase_if(sets, [&](const Set& set) { return triage.count(set.filter) == 0; });
  return rowsOf(sets, [&](const Set& set) {
    return record({{"set", set.name}, {"count", triage.count(set.filter)}, {"says", set.says}, {"tone", set.tone}});
  });
}

Data blockersOf(const Triage& triage, size_t first, size_t end) {
  const auto all = std::span(triage.blockers);
  end = std::min(end, all.size());
  first = std::min(first, end);
  return rowsOf(all.subspan(first, end - first), [&](const BlockerCount& each) {
    return record({{"set", blockerName(&each - all.data())},
                   {"count", each.kernels},
                   {"share", fmt::format("{}%", 100 * each.kernels / all.front().kernels)},
                   {"tone", each.blocker.code.empty() ? "open" : "bad"},
                   {"says", each.title},
                   {"example", each.example}});
  });
}

std::string sortKey(std::optional<double> speedUp) { return speedUp ? fmt::format("{:.4g}", *speedUp) : ""; }

/// The verdict of the first instantiation that was run.
std::string verdictOnGpu(const Contents& contents, const Kernel& kernel) {
  for (const Instantiation& each : kernel.instantiations)
    if (const std::string verdict = report::verdictOnGpu(contents, each); !verdict.empty())
      return kernel.instantiations.size() == 1 ? verdict : fmt::format("<{}>: {}", each.arguments, verdict);
  return "";
}

} // namespace

Data triagePage(const Triage& triage) {
  Data others = blockersOf(triage, mostBlockers, triage.blockers.size());
  if (others.is_object()) others.set("more", std::to_string(triage.blockers.size() - mostBlockers));
  return record({{"headline", triage.headline()},
                 {"standings", totalsOf(triage, standings())},
                 {"paces", totalsOf(triage, pacesOfReady())},
                 {"blockers", blockersOf(triage, 0, mostBlockers)},
                 {"otherBlockers", std::move(others)}});
}

Data instantiationRows(const Contents& contents, const Kernel& kernel) {
  if (kernel.instantiations.size() == 1) return {false};
  Data all = rowsOf(kernel.instantiations, [&](const Instantiation& each) {
    return record({{"arguments", "<" + each.arguments + ">"},
                   {"ownPattern", each.pattern == kernel.example().pattern ? "" : each.pattern},
                   {"form", each.form},
                   {"check", each.check},
                   {"speed", each.speed},
                   {"gpu", verdictOnGpu(contents, each)},
                   {"blocker", each.briefReason()}});
  });
  all.set("count", std::to_string(kernel.instantiations.size()));
  return all;
}

Data migrationRow(const Contents& contents, const Triage& triage, const Kernel& kernel) {
  const auto toneFor = [&](std::string Instantiation::* field) {
    const std::string& worst = kernel.worst().*field;
    if (kernel.tally(field) == worst) return toneOf(worst);
    return std::string_view(toneOf(worst) == "bad" ? "mixed bad" : "mixed");
  };
  return record({{"kernel", kernel.title()},
                 {"kernelMarkup", htmlName(kernel.title())},
                 {"sets", setsOf(triage, kernel)},
                 {"patternName", kernel.example().pattern},
                 {"form", kernel.tally(&Instantiation::form)},
                 {"formTone", toneFor(&Instantiation::form)},
                 {"check", kernel.tally(&Instantiation::check)},
                 {"checkTone", toneFor(&Instantiation::check)},
                 {"speed", kernel.speed()},
                 {"speedKey", sortKey(kernel.speedUp())},
                 {"gpu", verdictOnGpu(contents, kernel)},
                 {"blocker", kernel.reason()},
                 {"instantiations", instantiationRows(contents, kernel)}});
}

} // namespace tilescope::report
