#include "core/simplify/pass.h"

#include "core/rewrite/axis_edits.h"
#include "core/simplify/simplify.h"

namespace tilescope::rewrite {

using namespace simt;

Outcome runPass(Kernel& kernel, const std::string& name, Outcome (*pass)(Kernel&), std::vector<PassRecord>& records) {
  const Outcome outcome = pass(kernel);
  if (outcome.applied) {
    simplifyAndVerify(kernel, name);
    retireUnusedAxes(kernel);
  }
  std::erase_if(records, [&](const PassRecord& record) { return record.name == name && !record.applied; });
  if (outcome.applied || !outcome.reason.empty())
    records.push_back(
        {name, outcome.applied, outcome.reason, outcome.applied ? std::make_shared<Kernel>(kernel) : nullptr});
  return outcome;
}

} // namespace tilescope::rewrite
