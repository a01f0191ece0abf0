#include "core/graph/graphviz.h"

#include "core/os/process.h"

#include <system_error>

namespace tilescope::graph {

tl::expected<std::string, std::string> runGraphviz(std::string_view dot, std::string_view format,
                                                   const std::stop_token& stop) try {
  constexpr double limitSeconds = 30;
  const os::Deadline deadline(stop, limitSeconds);
  os::Process process({os::toolNamed("dot"), "-T" + std::string(format)}, os::Process::Group::Ours,
                      os::Process::Errors::Dropped);
  // It reads the whole graph before it answers.
  process.channel().write(dot, deadline);
  process.closeInput();
  auto output = process.channel().readToEnd(deadline);
  if (!output) {
    process.kill();
    return tl::unexpected<std::string>(deadline.isStopped() ? "The layout was cancelled."
                                                            : "Graphviz took too long over this graph.");
  }
  if (!process.end().isSuccess() || output->empty())
    return tl::unexpected<std::string>("Graphviz could not lay this graph out.");
  return std::move(*output);
} catch (const std::system_error& error) {
  return tl::unexpected(error.code() == std::errc::no_such_file_or_directory
                            ? "Graphs need Graphviz's `dot`: sudo apt-get install graphviz"
                            : "Graphviz could not be started: " + error.code().message());
}

} // namespace tilescope::graph
