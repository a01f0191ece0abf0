#include "core/emit/names.h"

#include "core/emit/python_text.h"
#include "core/emit/runtime.h"

namespace tilescope::emit {
namespace {

constexpr std::string_view keywords =
    "False None True and as assert async await break class continue def del elif else except finally for from global "
    "if import in is lambda nonlocal not or pass raise return try while with yield";

constexpr std::string_view builtins =
    "Exception ValueError abs all any bin bool bytearray bytes callable chr complex dict dir divmod enumerate eval "
    "exec filter "
    "float format getattr globals hasattr hash hex id input int isinstance iter len list locals map max min next "
    "object oct open ord pow print range repr reversed round set setattr slice sorted str sum super tuple type vars "
    "zip";

} // namespace

Names::Names() : reserved_(identifiersIn(keywords)) {
  reserved_.insert("ct");
  for (const std::string& helper : launcherHelpers().helpers())
    if (helper.starts_with('_')) reserved_.insert(helper);
}

void Names::reserveBuiltins() { reserved_.merge(identifiersIn(builtins)); }

void Names::reserveWhatHelpersUse() {
  for (const std::string& builtin : identifiersIn(builtins))
    if (launcherHelpers().mentions(builtin)) reserved_.insert(builtin);
  reserved_.merge(launcherHelpers().imports());
}

std::string Names::claim(std::string_view wanted) {
  const std::string stem = identifierFor(wanted);
  std::string name = reserved_.contains(stem) ? stem + '_' : stem;
  while (!isFree(name)) name = stem + (stem.ends_with('_') ? "" : "_") + std::to_string(++lastNumbers_[stem] + 1);
  claimed_.insert(name);
  return name;
}

} // namespace tilescope::emit
