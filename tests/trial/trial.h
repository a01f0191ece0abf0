#pragma once

#include "core/convert/translate.h"
#include "core/frontend/frontend.h"
#include "core/sim/compare/check.h"
#include "core/sim/launch/launch_file.h"

#include <span>

namespace tilescope {

/// How the conversion of one source text fared in the simulators.
struct Trial {
  enum class Outcome { Matches, NotParsed, Refused, InternalError, NotChecked, Rejected, Differs, NotLifted };

  Outcome outcome = Outcome::Matches;
  std::string detail;
  Translation translation;
  sim::CheckResult check;

  /// The two sides agree, but the check withholds its verdict since the launches showed too little.
  bool agreesIdly() const;
  /// "lifted form: differs: out[3] is ..."
  std::string describe(Form asked) const;
};

constexpr std::array bothForms{Form::Faithful, Form::Lifted};

/// The text's one kernel, or the first error, which starts with its code.
tl::expected<simt::Kernel, std::string> parseOnlyKernel(frontend::Frontend& frontend, const std::string& source);
/// On the launch and on others that are varied from it. The launch file must give the block. `further`
/// launches are compared as they are, unless the source is wrong on them.
Trial runTrial(const tl::expected<simt::Kernel, std::string>& kernel, const sim::LaunchFile& launch, Form form,
               lift::Strategy strategy = lift::Strategy::Best, std::span<const sim::LaunchFile> further = {});

} // namespace tilescope
