#pragma once

#include "core/frontend/frontend.h"
#include "core/frontend/worker/parse_log.h"
#include "core/frontend/worker/source_map.h"

namespace tilescope::frontend {

/// The first instantiation stands this many lines after the user's last. They end a continued comment or macro.
constexpr int linesBeforeInstantiations = 2;

/// The function in the text below that takes the address of one instantiation.
std::string takerName(size_t request);

/// What a first parse can tell of the instantiations that Clang did not make.
struct Guesses {
  struct Instantiation {
    std::string declarations; ///< The local aliases and constants that its arguments need.
    std::string name;

    auto operator<=>(const Instantiation&) const = default;
  };

  std::vector<Instantiation> instantiations;
  std::vector<std::string> namespaces; ///< Those that hold template kernels, which are named without them.
};

/// Text to follow the user's, which instantiates templates: a line for each that was asked for, and then for each
/// that was guessed, which may fail in silence.
std::string instantiationText(const std::vector<std::string>& requested, const Guesses& guesses);

/// An error in host code can drop a launch, and with it the instantiation. The launch's text still names one, or
/// one for each instantiation of the host template around it. A template that is left may have default arguments.
Guesses guessInstantiations(const clang::ASTContext& ast, const ParseLog& log, const ParsedFile& file);

} // namespace tilescope::frontend
