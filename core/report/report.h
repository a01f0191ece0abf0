#pragma once

#include "core/convert/conversion.h"
#include "core/output/checksum.h"

#include <stop_token>

namespace tilescope::run {
struct Results;
}

namespace tilescope::report {

enum class Format { Html, Markdown, Json };

/// By the extension: `.html`, `.md` or `.json`.
std::optional<Format> formatOf(std::string_view path);
output::Kind kindOf(Format format);

struct ReportedFile {
  std::string bytes; ///< Of the source, in whatever encoding.
  /// Has graphs if it was made with `keepIr`, and heatmaps if with `inspect`.
  std::shared_ptr<const Conversion> conversion;
};

struct Contents {
  std::vector<ReportedFile> files;
  std::shared_ptr<const run::Results> run; ///< May be null.
  /// Whether JSON too names the files from their common folder. Else it has their paths as they were given.
  bool hidesFolder = false;
};

struct Report {
  std::string text;                 ///< One self-contained file; empty after a stop request.
  std::vector<std::string> leftOut; ///< Sentences, which the text has too: that Graphviz is missing, say.
};

/// Only what HTML and Markdown show: of each kernel, one instantiation keeps its IRs and its inspection.
Conversion withoutUnshownDetails(Conversion file);

/// HTML takes a run of Graphviz for each graph, so this is no call for a GUI thread.
Report makeReport(const Contents& contents, Format format, const std::stop_token& stop = {});

} // namespace tilescope::report
