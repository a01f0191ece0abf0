#include "core/run/client/tuning.h"

#include "core/base/tokens.h"
#include "core/os/files.h"
#include "core/run/protocol/summary.h"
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

/// The places in an object's text that an edit needs.
struct Places {
  size_t afterLast = 0; ///< After its last value, or after its opening brace.
  bool needsComma = false;
  std::optional<std::pair<size_t, size_t>> value; ///< Of the key that was asked for.
};

/// The text must be a valid object.
Places placesIn(std::string_view text, const std::string& key) {
  Places places;
  int depth = 0;
  std::string_view last;
  bool isInValue = false;
  for (const Token& token : withoutComments(tokensOf(text))) {
    const size_t at = token.beginIn(text), end = token.endIn(text);
    const char first = text[at];
    if (depth == 0 && first != '{') continue;
    depth += int{first == '{' || first == '['} - int{first == '}' || first == ']'};
    if (depth == 0) break;
    if (depth == 1 && first == ',') isInValue = false;
    if (isInValue) places.value = {places.value ? places.value->first : at, end};
    if (depth == 1 && first == ':') {
      isInValue = parsed(last) == key;
      if (isInValue) places.value.reset();
    }
    last = token.whole;
    places.afterLast = end;
    places.needsComma = first != '{' && first != ',';
  }
  return places;
}

std::string withMember(std::string text, const std::string& key, const std::string& value, std::string_view indent) {
  const Places places = placesIn(text, key);
  if (places.value) return text.replace(places.value->first, places.value->second - places.value->first, value);
  const std::string name = Json(key).dump(-1, ' ', false, Json::error_handler_t::replace);
  return text.insert(places.afterLast,
                     fmt::format("{}{}: {}", places.needsComma ? fmt::format(",\n{}", indent) : "", name, value));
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
  const auto place = placesIn(whole, "tuned").value;
  const std::string tuned = place ? whole.substr(place->first, place->second - place->first) : "{}";
  const std::string entry =
      fmt::format(R"({{"tile": {}, "gain": {:.2f}, "gpu": {}}})", Json(winner.tile).dump(), winner.gain,
                  Json(card.name).dump(-1, ' ', false, Json::error_handler_t::replace));
  std::string edited = withMember(whole, "tuned", withMember(tuned, kernel, entry, "           "), " ");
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
