#include "app/cli/report_command.h"

#include "app/cli/outputs.h"
#include "app/files/files.h"
#include "core/convert/inputs.h"
#include "core/report/report.h"
#include "core/report/text.h"
#include "core/run/protocol/job_folder.h"

#include <algorithm>
#include <fmt/format.h>
#include <iostream>

namespace tilescope::cli {

ExitStatus writeReport(const Invocation& call, const std::vector<Input>& inputs) {
  const std::string& path = call.output;
  const auto format = report::formatOf(path);
  if (!format) return complain(fmt::format("-o {}: the report's file name must end in .html, .md or .json", path));
  if (files::isFolder(path))
    return complain(fmt::format("-o {}: this is a folder, but a report needs a file name", path));
  const output::Kind kind = report::kindOf(*format);
  output::Writer writer = writerFor(call, inputs);

  report::Contents contents;
  if (!call.run.resultsPath.empty()) {
    auto results = run::readResults(call.run.resultsPath);
    if (!results) return complain(results.error());
    contents.run = std::make_shared<run::Results>(std::move(*results));
  }
  bool hasReadAny = false;
  const BatchResult batch = runBatch(call, inputs, [&](size_t, const Converted& converted) {
    writer.protectAll(inputsOf(converted.conversion, converted.options));
    hasReadAny = hasReadAny || converted.wasRead;
    Conversion kept = converted.conversion;
    if (format != report::Format::Json) kept = report::withoutUnshownDetails(std::move(kept));
    contents.files.push_back({converted.source.text, std::make_shared<Conversion>(std::move(kept))});
    return Done;
  });
  // A mistyped path must not overwrite an earlier report.
  if (!hasReadAny) return batch.status;
  if (const output::Outcome allowed = writer.check(path, kind); !allowed) return statusOf(allowed);

  const report::Report made = report::makeReport(contents, *format);
  for (const std::string& sentence : made.leftOut)
    std::cerr << "tilescope: note: " << report::printable(sentence) << "\n";
  return std::max(batch.status, statusOf(writer.write(path, kind, made.text)));
}

} // namespace tilescope::cli
