#pragma once

#include "core/convert/conversion.h"
#include "core/frontend/frontend.h"

#include <functional>

namespace tilescope {

class KernelJob;

using Translator = std::function<Translation(const simt::Kernel&, const TranslateOptions&)>;

/// The main job in one call. It keeps the front end warm between calls; one thread at a time may use it.
class Converter {
public:
  /// Is shown the result before the check, which may still change or withdraw it.
  using Preview = std::function<void(const Conversion&)>;
  /// Is shown each kernel's finished job, in the order of the result.
  using Visitor = std::function<void(const KernelJob&)>;

  /// Another translator lets a test plant a wrong conversion.
  explicit Converter(Translator translator = translate) : translator_(std::move(translator)) {}

  /// A failure becomes a diagnostic, and ends only the kernel that it concerns. No conversion that differed in the
  /// check is in the code.
  Conversion convert(const SourceText& source, const ConvertOptions& options = {}, const std::stop_token& stop = {},
                     const Preview& preview = {}, const Visitor& visit = {});

private:
  Conversion convertFile(const SourceText& source, const ConvertOptions& options, const std::stop_token& stop,
                         const Preview& preview, const Visitor& visit);

  Translator translator_;
  std::optional<frontend::Frontend> frontend_; ///< Started by the first call, which can report a failure to.
};

} // namespace tilescope
