#include "core/frontend/protocol/envelope.h"

#include "core/base/source_notes.h"
#include "core/host/program.h"
#include "core/host/terms.h"
#include "core/simt/text.h"

#include <algorithm>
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
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NamedArgument, name, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MacroOptions, defines, undefines, forcedIncludes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Origin, range, inlinedAt)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NamedConstant::Use, range, role)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NamedConstant, name, type, bits, uses, isOnlySpelling)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceFunction::Use, op, operand, parameter)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceFunction, name, range, parameters, uses, result)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceNotes, constants, functions)
} // namespace tilescope

namespace tilescope::host {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Type, is, bits, isUnsigned, spelling, name, parts, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Node, kind, children, text, number, real, type, range)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Function, key, name, range, parameters, body, isExternal, result, registration)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Global, initialiser, isConstant)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Program, functions, globals, kernels, structs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Term, op, operands, number, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Argument, value, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Launch, grid, block, sharedBytes, arguments, conditions)
} // namespace tilescope::host

namespace tilescope::frontend {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ParseRequest, text, path, includeFolders, macros, instantiations, architecture,
                                   platform, keepsHostCode, isForPorting, callees, calleesPath, fileLines, firstKernel,
                                   wholeTemplates)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchSite, range, block, sharedBytes, arguments, equalsBlockDimension, knownExtents,
                                   isResolved, launch, isReached, keepsSharedLimit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceKernel, name, instantiation, range, nameRange, diagnostics, launchSites,
                                   launchBound, sharedShapes, requestedAs, padding, undecidedMacros, key, isPending,
                                   templateArguments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ParsedFile, files, diagnostics, kernels, macros, calledElsewhere)
// NOLINTEND(readability-identifier-naming)

namespace {

using nlohmann::json;

// MessagePack, because JSON text cannot hold source that is not UTF-8.
std::string pack(const json& message) {
  std::string bytes;
  json::to_msgpack(message, bytes);
  return bytes;
}

/// Many sites share their terms, so each pool travels once, and a site has its number.
void addTerms(const ParsedFile& file, json& message) {
  std::vector<const host::Terms*> pools;
  json& numbers = message["poolOfSite"] = json::array();
  message["pools"] = json::array();
  for (const SourceKernel& kernel : file.kernels)
    for (const LaunchSite& site : kernel.launchSites) {
      const host::Terms* terms = site.launch.terms.get();
      const auto known = std::ranges::find(pools, terms);
      numbers.push_back(known - pools.begin());
      if (known != pools.end()) continue;
      pools.push_back(terms);
      json& pool = message["pools"].emplace_back(json::array());
      for (host::TermId id = 0; terms != nullptr && id < terms->size(); ++id) pool.push_back((*terms)[id]);
    }
}

void takeTerms(const json& message, ParsedFile& file) {
  std::vector<std::shared_ptr<host::Terms>> pools;
  for (const json& pool : message["pools"]) {
    pools.push_back(pool.empty() ? nullptr : std::make_shared<host::Terms>());
    for (const json& term : pool) pools.back()->add(term.get<host::Term>());
  }
  size_t next = 0;
  for (SourceKernel& kernel : file.kernels)
    for (LaunchSite& site : kernel.launchSites) site.launch.terms = pools.at(message["poolOfSite"].at(next++));
}

} // namespace

std::string encode(const ParseRequest& request) { return pack(request); }

ParseRequest decodeRequest(std::string_view bytes) { return json::from_msgpack(bytes).get<ParseRequest>(); }

std::string encode(const ParsedFile& file) {
  json message = file;
  addTerms(file, message);
  if (file.hostCode) message["hostCode"] = *file.hostCode;
  if (file.exactHostCode) message["exactHostCode"] = *file.exactHostCode;
  for (size_t at = 0; at < file.kernels.size(); ++at) {
    const SourceKernel& source = file.kernels[at];
    if (const auto& kernel = source.kernel ? source.kernel : source.outline)
      message["kernels"][at][source.kernel ? "ir" : "outline"] = simt::printKernel(*kernel);
    if (source.withMarks) message["kernels"][at]["withMarks"] = simt::printKernel(*source.withMarks);
    if (source.notes) message["kernels"][at]["notes"] = *source.notes;
  }
  return pack(message);
}

ParsedFile decodeParsedFile(std::string_view bytes) {
  const json message = json::from_msgpack(bytes);
  auto file = message.get<ParsedFile>();
  takeTerms(message, file);
  for (const auto& [name, program] : {std::pair{"hostCode", &file.hostCode}, {"exactHostCode", &file.exactHostCode}})
    if (message.contains(name)) *program = std::make_shared<host::Program>(message[name].get<host::Program>());
  for (size_t at = 0; at < file.kernels.size(); ++at) {
    const json& entry = message["kernels"][at];
    SourceKernel& source = file.kernels[at];
    for (const auto& [name, into] : {std::pair("outline", &source.outline), {"withMarks", &source.withMarks}})
      if (entry.contains(name))
        if (auto kernel = simt::parseKernel(entry[name].get_ref<const std::string&>())) *into = std::move(*kernel);
    if (!entry.contains("ir")) continue;
    if (entry.contains("notes")) source.notes = std::make_shared<SourceNotes>(entry["notes"].get<SourceNotes>());
    if (auto kernel = simt::parseKernel(entry["ir"].get_ref<const std::string&>()))
      source.kernel = std::move(*kernel);
    else
      source.diagnostics.push_back({"E500", source.nameRange, "the front end wrote invalid IR: " + kernel.error(), ""});
  }
  return file;
}

} // namespace tilescope::frontend
