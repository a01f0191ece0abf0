#pragma once

#include "core/frontend/frontend.h"

namespace tilescope::frontend {

/// Requests and results as bytes. Kernels travel as IR text; decoding throws where the bytes are no message.
std::string encode(const ParseRequest& request);
std::string encode(const ParsedFile& file);
ParseRequest decodeRequest(std::string_view bytes);
/// A kernel whose IR does not parse and verify arrives refused, with E500.
ParsedFile decodeParsedFile(std::string_view bytes);

} // namespace tilescope::frontend
