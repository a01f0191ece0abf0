#include "tests/trial/trial.h"

namespace tilescope {

std::string Trial::describe(Form asked) const {
  constexpr std::array names{"matches", "not parsed", "refused", "internal error", "not checked", "differs"};
  return std::string(asked == Form::Lifted ? "lifted" : "faithful") + " form: " + names[static_cast<size_t>(outcome)] +
         ": " + detail;
}

tl::expected<simt::Kernel, std::string> parseOnlyKernel(frontend::Frontend& frontend, const std::string& source) {
  frontend::ParsedFile file = frontend.parse({.text = source, .path = "kernel.cu"});
  if (file.kernels.size() == 1 && file.kernels[0].kernel) return std::move(*file.kernels[0].kernel);
  for (const Diagnostic& diagnostic : file.kernels.empty() ? file.diagnostics : file.kernels[0].diagnostics)
    if (diagnostic.severity() == Severity::Error)
      return tl::unexpected(diagnostic.code + " on line " + std::to_string(diagnostic.range.line) + ": " +
                            diagnostic.message);
  return tl::unexpected<std::string>("the text does not hold exactly one kernel");
}

Trial runTrial(const tl::expected<simt::Kernel, std::string>& kernel, const sim::LaunchFile& launch, Form form) {
  using Outcome = Trial::Outcome;
  if (!kernel) return {Outcome::NotParsed, kernel.error()};
  try {
    const Translation translation = translate(*kernel, {.block = launch.block.value(), .form = form});
    sim::CheckResult check = sim::check(*kernel, translation.program, sim::LaunchRequest{*launch.block, launch});
    Outcome outcome = check.verdict == sim::Verdict::Matches ? Outcome::Matches : Outcome::NotChecked;
    if (check.verdict == sim::Verdict::Differs) outcome = Outcome::Differs;
    return {outcome, check.detail, translation.form, std::move(check)};
  } catch (const Refusal& refusal) {
    return {Outcome::Refused, refusal.what()};
  } catch (const std::exception& error) {
    return {Outcome::InternalError, error.what()};
  }
}

} // namespace tilescope
