#pragma once

#include "core/base/block_freedom.h"
#include "core/base/named_argument.h"
#include "core/base/source_notes.h"
#include "core/tile/ir/program.h"

#include <set>

namespace tilescope::emit {

struct KernelToEmit {
  std::string name;          ///< As in the source.
  std::string instantiation; ///< Template arguments; they join the Python name only where `name` occurs twice.
  SourceRange range;
  std::string note; ///< One sentence for the docstring: the form, and where the block shape came from.
  /// One for each block shape; the launcher dispatches.
  std::vector<const tile::Program*> programs;
  bool isPhase = false;   ///< Of the next kernel that is none. Only the emitter makes these.
  bool takesNull = false; ///< Any pointer may be None, as that of an empty tensor is in C++.
  BlockFreedom freedom;   ///< Of the first program.
  std::vector<NamedArgument> templateArguments;
  std::shared_ptr<const SourceNotes> notes; ///< It may be null.
};

struct EmittedKernel {
  std::string pythonName; ///< The tile kernel; its launcher is `launch_` and this.
  int firstLine = 0;      ///< Of its kernels and launcher in the text, counting from 1.
  int lastLine = 0;
  /// A launcher that it shares with other instantiations, if any, and the keyword arguments that choose it there.
  std::string sharedLauncher;
  std::vector<NamedArgument> choice;
};

struct Module {
  std::string text;
  /// For each line of the text, from the first: the lines of the user's file that it stands for.
  std::vector<std::vector<int>> sourceLines;
  std::vector<EmittedKernel> kernels; ///< In the order given.
  std::set<std::string> helpersToImport;
  int importLines = 0; ///< Up to the last import, if it has that of cuda.tile.
};

/// A module that stands alone ends with the helpers that it uses, and names a launcher for each instantiation. One in
/// a package leaves it to the caller to import the helpers, and to register with PyTorch.
enum class Setting { Alone, InPackage };

/// One Python module. `remarks` become comments at its top, such as which kernels were refused.
/// Throws a Refusal for a program that nests more deeply than Python allows.
Module emitModule(std::string_view sourceName, const std::vector<KernelToEmit>& wholeKernels,
                  const std::vector<std::string>& remarks = {}, Setting setting = Setting::Alone);

} // namespace tilescope::emit
