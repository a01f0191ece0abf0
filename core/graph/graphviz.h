#pragma once

#include <stop_token>
#include <string>
#include <tl/expected.hpp>

namespace tilescope::graph {

/// What `dot -Tformat` makes of a DOT text: "svg", say. It runs as a child process, which a stop request or a time
/// limit ends. An error is a sentence for the user.
tl::expected<std::string, std::string> runGraphviz(std::string_view dot, std::string_view format,
                                                   const std::stop_token& stop = {});

} // namespace tilescope::graph
