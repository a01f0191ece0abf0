#include "core/frontend/protocol/envelope.h"

#include "core/simt/text.h"

#include <nlohmann/json.hpp>

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional<T>(in.get<T>());
  }
};

// NOLINTBEGIN(readability-identifier-naming): the macro names its own parameters.
namespace tilescope {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceRange, file, line, column, endLine, endColumn)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnostic, code, range, message, workaround)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MacroOptions, defines, undefines, forcedIncludes)
} // namespace tilescope

namespace tilescope::frontend {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ParseRequest, text, path, includeFolders, macros, instantiations, architecture,
                                   platform)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchSite, range, block, sharedBytes, arguments, equalsBlockDimension, knownExtents)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceKernel, name, instantiation, range, nameRange, diagnostics, launchSites,
                                   launchBound, sharedShapes, requestedAs, padding, undecidedMacros)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ParsedFile, files, diagnostics, kernels, macros)
// NOLINTEND(readability-identifier-naming)

namespace {

using nlohmann::json;

// MessagePack, because JSON text cannot hold source that is not UTF-8.
std::string pack(const json& message) {
  std::string bytes;
  json::to_msgpack(message, bytes);
  return bytes;
}

} // namespace

std::string encode(const ParseRequest& request) { return pack(request); }

ParseRequest decodeRequest(std::string_view bytes) { return json::from_msgpack(bytes).get<ParseRequest>(); }

std::string encode(const ParsedFile& file) {
  json message = file;
  for (size_t at = 0; at < file.kernels.size(); ++at) {
    const SourceKernel& source = file.kernels[at];
    if (const auto& kernel = source.kernel ? source.kernel : source.outline)
      message["kernels"][at][source.kernel ? "ir" : "outline"] = simt::printKernel(*kernel);
  }
  return pack(message);
}

ParsedFile decodeParsedFile(std::string_view bytes) {
  const json message = json::from_msgpack(bytes);
  auto file = message.get<ParsedFile>();
  for (size_t at = 0; at < file.kernels.size(); ++at) {
    const json& entry = message["kernels"][at];
    SourceKernel& source = file.kernels[at];
    if (entry.contains("outline"))
      if (auto outline = simt::parseKernel(entry["outline"].get_ref<const std::string&>()))
        source.outline = std::move(*outline);
    if (!entry.contains("ir")) continue;
    if (auto kernel = simt::parseKernel(entry["ir"].get_ref<const std::string&>()))
      source.kernel = std::move(*kernel);
    else
      source.diagnostics.push_back({"E500", source.nameRange, "the front end wrote invalid IR: " + kernel.error(), ""});
  }
  return file;
}

} // namespace tilescope::frontend
