#pragma once

#include "core/frontend/frontend.h"
#include "core/frontend/worker/parse_log.h"

// OpenCL C and Metal are parsed as C++, with a prelude each. This is what the preludes cannot do themselves.
namespace tilescope::frontend {

/// Clang's options for the platform's language.
std::string_view languageOptions(Platform platform);
/// The prelude's file that is precompiled for it.
std::string_view preludeOf(Platform platform);

/// The code of a file as Clang can parse it. Nothing moves.
std::string adaptCode(std::string code, Platform platform);
/// False for code that is written in C++ for OpenCL.
bool isOpenClC(const ParseRequest& request);
/// Lets OpenCL C use the keywords of C++ as names.
void releaseKeywords(clang::Preprocessor& preprocessor);
/// Whether Clang's complaint is about something that the platform allows.
bool isAllowed(const clang::Diagnostic& diagnostic, Platform platform);

/// Gives kernels, their parameters and file-scope variables the attributes that the translator reads.
void markKernels(clang::ASTContext& ast, ParseLog& log, Platform platform);
/// Takes in what a kernel's attributes say of its launch, and brings its indices into the form that CUDA's have.
void completeKernel(const clang::FunctionDecl& function, SourceKernel& kernel);

} // namespace tilescope::frontend
