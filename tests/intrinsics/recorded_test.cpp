// Each entry's probe gives what it gave on a GPU: in the SIMT simulator, and converted, in the tile simulator.
#include "core/convert/translate.h"
#include "core/sim/simt/simt_simulator.h"
#include "core/sim/tile/tile_simulator.h"
#include "tests/intrinsics/probes/probes.h"
#include "tests/intrinsics/probes/recording.h"
#include "tests/support/sources.h"

#include <gtest/gtest.h>

#include <cstring>

namespace tilescope::test {
namespace {

constexpr Dim3 block{probeThreads, 1, 1};
constexpr size_t maxRows = 32;

/// As recorder.cuh makes it.
sim::Launch launchOf(const simt::Kernel& kernel) {
  sim::Launch launch{.block = block};
  for (const Parameter& parameter : kernel.parameters) launch.arguments.push_back({.memory = parameter.initial});
  launch.arguments[0].memory.resize(maxRows * sizeof(ResultRow::values));
  launch.arguments[1].memory.resize(maxRows + 1);
  for (uint32_t at = 0; at < 256; ++at)
    for (int shift = 0; shift < 32; shift += 8)
      launch.arguments[2].memory.push_back(static_cast<uint8_t>(at * 0x9e3779b9 >> shift));
  return launch;
}

ResultRows rowsOf(const sim::Launch& launch) {
  ResultRows rows;
  for (size_t row = 0; launch.arguments[1].memory[row] != 0; ++row) {
    auto& values = rows.emplace_back(ResultRow{static_cast<char>(launch.arguments[1].memory[row])}).values;
    std::memcpy(values.data(), &launch.arguments[0].memory[row * sizeof values], sizeof values);
  }
  return rows;
}

void expectRecorded(const intrinsics::Intrinsic& entry, const simt::Kernel& kernel, const ResultRows& recorded) {
  sim::Launch threads = launchOf(kernel);
  const sim::ThreadRun run = sim::runThreads(kernel, threads);
  ASSERT_TRUE(run.finished()) << run.diagnostics.back().message;
  EXPECT_EQ(differences(entry, rowsOf(threads), recorded), "") << "in the SIMT simulator";
  for (const Form form : {Form::Lifted, Form::Faithful}) {
    sim::Launch tiles = launchOf(kernel);
    const auto done = sim::runTiles(translate(kernel, {block, form}).program, tiles);
    ASSERT_TRUE(done) << done.error().message;
    EXPECT_EQ(differences(entry, rowsOf(tiles), recorded), "") << (form == Form::Lifted ? "lifted" : "faithful");
  }
}

class Probes : public testing::TestWithParam<ProbeFile> {};

TEST_P(Probes, GiveTheRecordedResults) {
  const auto recording = parseRecording(readTestFile("intrinsics/recorded.bin"));
  const frontend::ParsedFile file = parseSource(GetParam().source());
  ASSERT_EQ(file.kernels.size(), GetParam().entries.size());
  for (size_t at = 0; at < file.kernels.size(); ++at) {
    const intrinsics::Intrinsic& entry = GetParam().entries[at];
    SCOPED_TRACE(entry.name);
    const frontend::SourceKernel& probe = file.kernels[at];
    if (!probe.kernel)
      ADD_FAILURE() << probe.diagnostics.back().message;
    else if (!recording.contains(entry.name) || recording.at(entry.name).empty())
      ADD_FAILURE() << "it has no recording; see docs/internals/testing.md";
    else
      EXPECT_NO_THROW(expectRecorded(entry, *probe.kernel, recording.at(entry.name)));
  }
}

INSTANTIATE_TEST_SUITE_P(Intrinsics, Probes, testing::ValuesIn(probeFiles()),
                         [](const auto& file) { return file.param.name; });

} // namespace
} // namespace tilescope::test
