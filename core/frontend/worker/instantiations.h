#pragma once

#include "core/frontend/frontend.h"
#include "core/frontend/worker/parse_log.h"
#include "core/frontend/worker/source_map.h"

namespace tilescope::frontend {

/// The first instantiation stands this many lines after the user's last. They end a continued comment or macro.
constexpr int linesBeforeInstantiations = 2;

/// The function in the text below that takes the address of one instantiation.
std::string takerName(size_t request);

/// Text to follow the user's, which instantiates templates: a line for each that was asked for, and then for each
/// that was guessed, which may fail in silence.
std::string instantiationText(const std::vector<std::string>& requested, const std::vector<std::string>& guessed);

/// An error in host code can drop a launch, and with it the instantiation. The launch's text still names one, or
/// one for each instantiation of the host template round it.
std::vector<std::string> lostInstantiations(const clang::ASTContext& ast, const ParseLog& log, const ParsedFile& file);

} // namespace tilescope::frontend
