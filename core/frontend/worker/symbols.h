#pragma once

#include "core/frontend/worker/parse_log.h"

namespace tilescope::frontend {

/// "physics::gain", or "step<4>(float *)::calls" for a static variable in a function. No two variables have the same.
std::string qualifiedNameOf(const clang::VarDecl& variable);

/// The qualified names of the device variables that host code may write: it hands them to `cudaMemcpyToSymbol`,
/// `cudaGetSymbolAddress` or a function of its own, or assigns to them.
std::set<std::string> variablesSetByHost(clang::ASTContext& ast, const ParseLog& log);

} // namespace tilescope::frontend
