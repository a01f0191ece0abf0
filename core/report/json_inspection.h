#pragma once

#include "core/advisor/inspection.h"

#include <nlohmann/json.hpp>

namespace tilescope::report {

using Json = nlohmann::ordered_json;

template <class Items, class Describe>
Json listOf(const Items& items, Describe&& describe) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(describe(item));
  return list;
}

/// Adds `semantics` and `resources` to a kernel's object, and with a launch `launch`, `memory` and `prediction`.
void addInspection(Json& kernel, const advisor::Inspection& inspection);

} // namespace tilescope::report
