#pragma once

#include "core/base/source_notes.h"
#include "core/simt/kernel.h"

#include <unordered_map>

namespace tilescope::frontend {

/// Gathers the SourceNotes of a body while it is written.
class NoteTaker {
public:
  using Replacements = std::unordered_map<simt::ValueId, simt::ValueId>;

  /// One call of a DeviceFunction, whose name, range and parameters are filled in.
  struct Call {
    DeviceFunction function;
    std::vector<SourceRange> inlinedAt; ///< Of the ops in the function's own body.
    std::vector<simt::ValueId> arguments;
    simt::ValueId result = -1;
  };

  /// The source spells the value as `name` or `-name`. That counts only if it turns out to be a constant.
  void noteSpelling(simt::ValueId value, std::string name, bool isNegated);
  /// A variable names a constant only if it never holds anything else.
  void noteFirstValue(simt::ValueId value, const std::string& variable);
  void noteOverwritten(simt::ValueId value, const std::string& variable);

  bool hasCallOf(const SourceRange& function) const;
  void noteCall(Call call);

  /// `replacements` are those that the body's operands still wait for.
  SourceNotes notesOf(const simt::Body& body, const Replacements& replacements) const;

private:
  struct Spelling {
    std::string name;
    bool isNegated = false;
  };

  std::vector<NamedConstant> constantsOf(const simt::Body& body, const Replacements& replacements) const;
  std::vector<DeviceFunction> functionsOf(const simt::Body& body, const Replacements& replacements) const;

  std::unordered_map<simt::ValueId, Spelling> spellings_;
  std::vector<Call> calls_;
};

} // namespace tilescope::frontend
