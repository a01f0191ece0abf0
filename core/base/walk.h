#pragma once

namespace tilescope {

/// Visits each op of a region of either IR in program order, an op before those nested in it.
template <class Region, class Visit>
void walk(Region& region, Visit&& visit) {
  for (auto& op : region.ops) {
    visit(op);
    for (auto& nested : op.regions) walk(nested, visit);
  }
}

/// Whether an op, or any op nested in it, satisfies `test`.
template <class Op, class Test>
bool anyWithin(const Op& op, Test&& test) {
  if (test(op)) return true;
  for (const auto& nested : op.regions)
    for (const auto& inner : nested.ops)
      if (anyWithin(inner, test)) return true;
  return false;
}

} // namespace tilescope
