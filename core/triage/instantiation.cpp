#include "core/triage/instantiation.h"

#include "core/advisor/catalogue/catalogue.h"
#include "core/advisor/inspection.h"
#include "core/base/short_paths.h"
#include "core/convert/conversion.h"

#include <algorithm>
#include <cctype>
#include <fmt/format.h>

namespace tilescope::triage {
namespace {

using Obstacle = sim::CheckResult::Obstacle;

bool isInWord(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

/// What comes before the message's first colon or bracket, with a capital.
std::string firstClause(std::string_view message) {
  std::string clause(message.substr(0, std::min(message.find(": "), message.find(" ("))));
  if (!clause.empty()) clause.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(clause.front())));
  return clause;
}

/// With "…" for each quoted name and each number.
std::string withoutParticulars(std::string_view message) {
  std::string general;
  for (size_t at = 0; at < message.size(); ++at) {
    const bool startsWord = at == 0 || !isInWord(message[at - 1]);
    const size_t quoteEnd = startsWord && message[at] == '\'' ? message.find('\'', at + 1) : std::string_view::npos;
    if (quoteEnd != std::string_view::npos) {
      general += "…";
      at = quoteEnd;
    } else if (startsWord && std::isdigit(static_cast<unsigned char>(message[at])) != 0) {
      general += "…";
      while (at + 1 < message.size() && isInWord(message[at + 1])) ++at;
    } else {
      general += message[at];
    }
  }
  return general;
}

std::string problemOf(const Conversion& file, const Diagnostic& error) {
  // E102 stands for many unrelated constructs. Any other code names one problem.
  const advisor::CodeEntry* entry = error.code == "E102" ? nullptr : advisor::explain(error.code);
  return entry ? std::string(entry->title) : firstClause(withFileNames(error.message, file.files));
}

std::string_view causeOf(Obstacle obstacle) {
  switch (obstacle) {
  case Obstacle::None: break;
  case Obstacle::BadLaunchFile: return "the launch file is wrong";
  case Obstacle::NoLaunch: return "no valid launch was found";
  case Obstacle::SourceFault: return "the source faults in simulation";
  case Obstacle::Race: return "the source may have a race";
  case Obstacle::UndefinedValue: return "the source uses an undefined value";
  case Obstacle::NothingWritten: return "the kernel wrote nothing to compare";
  case Obstacle::ThreadOrder:
  case Obstacle::SumOrder: return "the result depends on the order of threads";
  case Obstacle::Rounding: return "rounding may decide the result";
  case Obstacle::Rejected: return "the launcher rejects the arguments";
  case Obstacle::TooLong: return "the simulation takes too long";
  case Obstacle::Stopped: return "the check was stopped";
  case Obstacle::StoreNotRun: return "no launch reached every store";
  case Obstacle::OnlyConstants: return "the kernel wrote only constants";
  }
  return {};
}

std::string obstacleToCheck(const KernelResult& kernel) {
  std::string cause;
  for (const ShapeResult& shape : kernel.shapes)
    if (cause.empty() && shape.check.verdict != sim::Verdict::Matches) cause = causeOf(shape.check.obstacle);
  return "Not checked: " + (cause.empty() ? kernel.verdictDetail : cause);
}

void addObstacles(Instantiation& brief, const Conversion& file, const KernelResult& kernel) {
  const auto unlifted = std::ranges::find(kernel.diagnostics, "W204", &Diagnostic::code);
  if (const Diagnostic* error = firstError(kernel.diagnostics)) {
    brief.problem = problemOf(file, *error);
    brief.blocker = {error->code, withoutParticulars(brief.problem)};
    brief.reason = describe(file, *error);
  } else if (kernel.verdict != sim::Verdict::Matches) {
    brief.problem = obstacleToCheck(kernel);
    brief.blocker = {"", brief.problem};
    brief.reason = "Not checked: " + withFileNames(kernel.verdictDetail, file.files);
  } else if (unlifted != kernel.diagnostics.end()) {
    brief.reason = describe(file, *unlifted);
  }
}

void addSpeed(Instantiation& brief, const advisor::SpeedUp& speedUp) {
  if (speedUp.isTooSmall) {
    brief.speed = "launch too small to tell";
    return;
  }
  brief.speed = speedUp.figure() + (speedUp.isLoss() ? ": keep in CUDA" : "");
  brief.speedUp = speedUp.ratio();
}

} // namespace

std::string Blocker::text() const { return code.empty() ? cause : fmt::format("{} ({})", cause, code); }

std::string Instantiation::briefReason() const {
  if (standing == Standing::Unchecked) return problem;
  const std::string_view lead = "whole-tile operations: ";
  const size_t found = blocker ? std::string::npos : reason.find(lead);
  return found == std::string::npos ? reason : "Not lifted: " + reason.substr(found + lead.size());
}

Standing standingOf(const KernelResult& kernel) {
  if (!kernel.isConverted()) return Standing::Refused;
  if (firstError(kernel.diagnostics)) return Standing::Faulty;
  return kernel.verdict == sim::Verdict::Matches ? Standing::Ready : Standing::Unchecked;
}

Instantiation summarise(const Conversion& file, size_t place, bool isFinished) {
  const KernelResult& kernel = file.kernels[place];
  const patterns::Match none;
  const patterns::Match& match = kernel.pattern ? kernel.pattern->best : none;
  Instantiation brief{.place = place,
                      .arguments = kernel.instantiation,
                      .pattern = match.isNone() ? match.archetype : match.archetype + " / " + match.variant,
                      .form = std::string(kernel.outcome())};
  if (!isFinished) return brief;
  brief.standing = standingOf(kernel);
  brief.check = sim::verdictName(kernel.verdict);
  addObstacles(brief, file, kernel);
  if (kernel.inspection && kernel.inspection->speedUp) addSpeed(brief, *kernel.inspection->speedUp);
  return brief;
}

std::string placeOf(const Conversion& file, const SourceRange& range) {
  if (range.line <= 0) return "";
  const std::string& path = file.pathOf(range);
  return fmt::format("{}line {}", range.file == 0 ? "" : path.substr(path.rfind('/') + 1) + ", ", range.line);
}

std::string describe(const Conversion& file, const Diagnostic& diagnostic) {
  const std::string place = placeOf(file, diagnostic.range);
  return fmt::format("{}{}{}: {}", diagnostic.code, place.empty() ? "" : " at ", place,
                     withFileNames(diagnostic.message, file.files));
}

} // namespace tilescope::triage
