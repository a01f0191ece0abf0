#include "core/triage/triage.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace tilescope::triage {
namespace {

std::vector<Kernel> merged(const std::vector<std::vector<Kernel>>& files) {
  std::vector<Kernel> kernels;
  std::map<std::pair<std::string_view, std::string_view>, size_t> places;
  for (size_t file = 0; file < files.size(); ++file)
    for (const Kernel& kernel : files[file]) {
      const auto [found, isNew] = places.try_emplace({kernel.definition, kernel.name}, kernels.size());
      if (isNew) kernels.push_back({kernel.name, kernel.definition});
      for (const Instantiation& each : kernel.instantiations)
        kernels[found->second].instantiations.emplace_back(each).file = file;
    }
  return kernels;
}

std::vector<BlockerCount> blockersOf(const std::vector<Kernel>& kernels) {
  std::vector<BlockerCount> counts;
  for (const Kernel& kernel : kernels)
    for (const Instantiation& each : kernel.instantiations) {
      if (!each.blocker) continue;
      const std::string title = Blocker{each.blocker->code, each.problem}.text();
      if (const auto known = std::ranges::find(counts, *each.blocker, &BlockerCount::blocker); known != counts.end()) {
        if (known->title != title) known->title = each.blocker->text();
        continue;
      }
      const size_t held =
          std::ranges::count_if(kernels, [&](const Kernel& other) { return other.isHeldBackBy(*each.blocker); });
      counts.push_back({*each.blocker, held, title, kernel.name + ": " + each.reason});
    }
  std::ranges::sort(counts, [](const BlockerCount& one, const BlockerCount& other) {
    return std::pair(other.kernels, one.blocker.text()) < std::pair(one.kernels, other.blocker.text());
  });
  return counts;
}

} // namespace

bool Filter::admits(const Kernel& kernel) const {
  return (!standing || kernel.worst().standing == standing) && (!pace || kernel.pace() == pace) &&
         (!blocker || kernel.isHeldBackBy(*blocker));
}

size_t Triage::count(const Filter& filter) const {
  return std::ranges::count_if(kernels, [&](const Kernel& kernel) { return filter.admits(kernel); });
}

std::string Triage::headline() const {
  return fmt::format("{} of {} {} can move to cuTile today", count({Standing::Ready}), kernels.size(),
                     kernels.size() == 1 ? "kernel" : "kernels");
}

Triage triageOf(const std::vector<std::vector<Kernel>>& files) {
  Triage triage{merged(files)};
  triage.blockers = blockersOf(triage.kernels);
  return triage;
}

} // namespace tilescope::triage
