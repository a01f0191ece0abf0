#include "app/cli/commands.h"
#include "core/os/process.h"

#include <system_error>
#include <unistd.h>

namespace {

using namespace tilescope::cli;

/// The window is a program of its own, so that the commands neither wait for Qt to load nor need it.
ExitStatus becomeWindow(char** argv) {
  const std::string window = tilescope::os::besideProgram("tilescope-window");
  execv(window.c_str(), argv);
  return complain("cannot start " + window + ": " + std::generic_category().message(errno));
}

} // namespace

int main(int argc, char** argv) {
  try {
    const auto call = parseCommandLine(argc, argv);
    if (!call) return call.error();
    return call->command == Invocation::Command::Window ? becomeWindow(argv) : runCommand(*call);
  } catch (const std::exception& error) {
    return complain(error.what());
  }
}
