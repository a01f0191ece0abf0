#pragma once

#include "core/base/platform.h"

#include <Qsci/qscilexercpp.h>

namespace tilescope::views {

/// C++ with the words of one GPU language.
class KernelLexer : public QsciLexerCPP {
public:
  using QsciLexerCPP::QsciLexerCPP;

  Platform platform() const { return platform_; }
  /// The editor must be given the keywords again.
  void setPlatform(Platform platform) { platform_ = platform; }

  const char* keywords(int set) const override;
  void refreshProperties() override;

private:
  Platform platform_ = Platform::Cuda;
  mutable QByteArray words_;
};

} // namespace tilescope::views
