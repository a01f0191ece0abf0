#pragma once

#include "core/emit/emitter.h"
#include "core/tile/ir/verifier.h"
#include "core/tile/legalise/rewrites.h"
#include "core/tile/lower/tidy.h"
#include "tests/tile/sketch.h"

#include <gmock/gmock.h>

namespace tilescope::emit {

/// As lowering would leave it.
inline tile::Program programOf(const tile::Sketch& sketch) {
  tile::Program program = sketch.finish();
  EXPECT_EQ(tile::verify(program), std::nullopt);
  tile::makeFloatsFromBits(program);
  tile::tidy(program);
  EXPECT_EQ(tile::verify(program), std::nullopt);
  return program;
}

inline std::string moduleOf(const tile::Sketch& sketch, const std::string& name = "k") {
  const tile::Program program = programOf(sketch);
  return emitModule("k.cu", {{.name = name, .programs = {&program}}}).text;
}

/// The statements of the first `def` whose text starts so: without its docstring, one level out, and after a newline.
inline std::string statementsOf(const std::string& module, const std::string& start) {
  const size_t first = module.find("\"\"\"\n", module.find(start)) + 3;
  std::string text = module.substr(first, module.find("\n\n", first) - first);
  for (size_t at = 0; (at = text.find("\n    ", at)) != std::string::npos;) text.erase(++at, 4);
  return text;
}

inline std::string kernelOf(const tile::Sketch& sketch) { return statementsOf(moduleOf(sketch), "def k("); }
inline std::string launcherOf(const tile::Sketch& sketch) { return statementsOf(moduleOf(sketch), "def launch_k("); }

} // namespace tilescope::emit
