#include "core/run/client/tuning.h"

#include "core/os/files.h"
#include "core/run/protocol/summary.h"
#include "core/sim/launch/json_edits.h"
#include "core/sim/launch/lenient_json.h"
#include "core/tile/ir/configuration.h"

#include <filesystem>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tilescope::run {
namespace {

using Json = nlohmann::ordered_json;

/// Null if it is not JSON, even as launch files may have it.
Json parsed(std::string_view text) {
  try {
    return Json::parse(sim::toStrictJson(text).text);
  } catch (const std::exception&) {
    return {};
  }
}

} // namespace

Diagnostic fasterTile(const KernelRun& kernel, const Winner& winner, const Card& card) {
  return {"I602",
          {.line = kernel.line, .column = 1, .endLine = kernel.line, .endColumn = 1},
          fmt::format("tuning found a faster tile for {}: {} is {} times as fast as {} on the {}", kernel.name,
                      winner.tile, formatFigure(winner.gain),
                      winner.defaultTile.empty() ? "the default" : winner.defaultTile, card.name),
          fmt::format("Convert with --tile {}, or with the launch file in which the tile was saved.", winner.tile)};
}

tl::expected<std::string, std::string> withWinner(const std::string& text, const std::string& kernel,
                                                  const Winner& winner, const Card& card) {
  if (const auto tile = tile::parseConfiguration(winner.tile); !tile) return tl::unexpected(tile.error());
  const std::string whole = text.empty() ? "{\"format\": 1}\n" : text;
  const Json old = parsed(whole);
  if (!old.is_object() || (old.contains("tuned") && !old["tuned"].is_object()))
    return tl::unexpected<std::string>("it is not a launch file");
  if (whole.find('\0') != std::string::npos)
    return tl::unexpected<std::string>("the file must be saved as UTF-8 before tilescope can edit it");
  const std::string entry =
      fmt::format(R"({{"tile": {}, "gain": {:.2f}, "gpu": {}}})", Json(winner.tile).dump(), winner.gain,
                  Json(card.name).dump(-1, ' ', false, Json::error_handler_t::replace));
  std::string edited = sim::withJsonValue(whole, {"tuned", kernel}, entry, old.contains("tuned") ? "           " : " ");
  if (!parsed(edited).contains("tuned"))
    return tl::unexpected<std::string>("tilescope cannot edit it without risking damage to its contents");
  return edited;
}

output::Outcome keepWinner(const output::Writer& writer, const std::string& launchPath, const std::string& kernel,
                           const Winner& winner, const Card& card) {
  std::error_code error;
  const auto old = std::filesystem::exists(launchPath, error) ? os::readFile(launchPath) : std::string();
  if (!old) return tl::unexpected(output::Failure{old.error()});
  const auto text = withWinner(*old, kernel, winner, card);
  if (!text) return tl::unexpected(output::Failure{launchPath + ": " + text.error()});
  return writer.saveEdited(launchPath, *text);
}

} // namespace tilescope::run
