#include "core/tile/lower/packs.h"

#include "core/base/walk.h"

#include <algorithm>
#include <bit>

namespace tilescope::tile {
namespace {

using analysis::Polynomial;

constexpr int64_t widestPack = 16;

/// `accesses` are in program order, and their indices differ only by constants.
std::optional<Pack> packOf(const analysis::Facts& facts, const Polynomial& base,
                           const std::vector<const simt::Op*>& accesses) {
  std::map<int64_t, const simt::Op*> byOffset;
  for (const simt::Op* op : accesses) byOffset[facts.polynomial(op->index()).constantTerm()] = op;
  const int64_t first = byOffset.begin()->first;
  const int64_t span = byOffset.rbegin()->first - first + 1;
  if (span < 2 || span > widestPack || byOffset.size() != accesses.size()) return std::nullopt;
  const auto width = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(span)));
  const bool loads = accesses.front()->code == simt::Opcode::Load;
  const bool isDense = loads ? 2 * std::ssize(accesses) > width : std::ssize(accesses) == width;
  const auto stepsByRuns = [&](const auto& term) { return term.second % width == 0; };
  if (!isDense || base.terms().empty() || !std::ranges::all_of(base.terms(), stepsByRuns)) return std::nullopt;
  Pack pack{std::vector<const simt::Op*>(width), loads ? accesses.front() : accesses.back()};
  for (const auto& [offset, op] : byOffset) pack.members[offset - first] = op;
  return pack;
}

/// Splits such accesses where their offsets are further apart than any pack is wide.
std::vector<std::vector<const simt::Op*>> neighboursAmong(const analysis::Facts& facts,
                                                          const std::vector<const simt::Op*>& accesses) {
  const auto offsetOf = [&](const simt::Op* op) { return facts.polynomial(op->index()).constantTerm(); };
  std::map<int64_t, size_t> groupAt;
  for (const simt::Op* op : accesses) groupAt[offsetOf(op)] = 0;
  std::vector<std::vector<const simt::Op*>> groups;
  int64_t last = 0;
  for (auto& [offset, group] : groupAt) {
    if (groups.empty() || static_cast<uint64_t>(offset) - static_cast<uint64_t>(last) > widestPack)
      groups.emplace_back();
    group = groups.size() - 1;
    last = offset;
  }
  for (const simt::Op* op : accesses) groups[groupAt[offsetOf(op)]].push_back(op);
  return groups;
}

} // namespace

std::map<const simt::Op*, Pack> findPacks(const simt::Kernel& kernel, const analysis::Facts& facts,
                                          const std::set<int>& excluded) {
  std::map<const simt::Op*, Pack> packs;
  const auto search = [&](const simt::Region& region) {
    std::map<std::tuple<Polynomial, simt::Opcode, int, simt::ValueId, int>, std::vector<const simt::Op*>> alike;
    int exits = 0;
    for (const simt::Op& op : region.ops) {
      exits += op.code == simt::Opcode::ExitUnless ? 1 : 0;
      if ((op.code != simt::Opcode::Load && op.code != simt::Opcode::Store) || excluded.contains(op.target)) continue;
      const Polynomial index = facts.polynomial(op.index());
      alike[{index - Polynomial(index.type(), index.constantTerm()), op.code, op.target, op.predicate(), exits}]
          .push_back(&op);
    }
    for (const auto& [key, accesses] : alike)
      for (const auto& neighbours : neighboursAmong(facts, accesses))
        if (const auto pack = packOf(facts, std::get<Polynomial>(key), neighbours))
          for (const simt::Op* op : neighbours) packs.emplace(op, *pack);
  };
  search(kernel.region);
  walk(kernel.region, [&](const simt::Op& op) { std::ranges::for_each(op.regions, search); });
  return packs;
}

} // namespace tilescope::tile
