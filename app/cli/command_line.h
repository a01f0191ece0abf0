#pragma once

#include "core/convert/conversion.h"

namespace tilescope::cli {

enum ExitStatus { Done = 0, KernelFailed = 1, BadCall = 2 };

struct Invocation {
  enum class Command { Window, Convert, Check, Analyze };

  Command command = Command::Window;
  std::vector<std::string> paths;
  ConvertOptions options; ///< With the launch file that `--launch` names.
  std::string launchPath;
  unsigned jobs = 0; ///< 0 means one for each processor.

  std::string output;
  std::string saveFolder;
  std::string saveLaunchFolder;
  bool json = false;
  bool simtIr = false;
  bool tileIr = false;

  std::string panel;
  std::string screenshot;
};

/// Where there is nothing left to do, such as after `--help` or a wrong call, gives the status to exit with.
tl::expected<Invocation, ExitStatus> parseCommandLine(int argc, const char* const* argv);

/// Prints "tilescope: error: ..." on standard error.
ExitStatus complain(const std::string& message);

} // namespace tilescope::cli
