#pragma once

#include "core/frontend/frontend.h"
#include "core/frontend/worker/parse_log.h"

namespace tilescope::frontend {

/// Text to follow the user's, which instantiates templates: a line for each that was asked for, and then for each
/// that was guessed, which may fail in silence.
std::string instantiationText(const std::vector<std::string>& requested, const std::vector<std::string>& guessed);

/// Finds every kernel of a finished parse, and translates or refuses it.
ParsedFile collectKernels(clang::ASTContext& ast, const clang::Preprocessor& preprocessor, const ParseLog& log,
                          const ParseRequest& request);

/// Whether this is a template that was refused because nothing instantiates it.
bool lacksInstantiation(const SourceKernel& kernel);

} // namespace tilescope::frontend
