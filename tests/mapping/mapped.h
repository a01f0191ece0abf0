#pragma once

#include "core/convert/conversion.h"
#include "core/mapping/highlight.h"
#include "core/mapping/overview.h"

namespace tilescope::test {

/// The first kernel of a text, inspected. `launch` is a launch file without its braces and format, or empty.
KernelResult inspected(const std::string& source, const std::string& launch, ConvertOptions options = {});

/// A kernel's picture, with its elements by name.
struct Mapped : mapping::Overview {
  /// At the sizes of the launch, or else at those that Mapping chooses.
  Mapped(const std::string& source, const std::string& launch, const ConvertOptions& options = {});

  int array(const std::string& name) const;
  /// "16 × 32"
  std::string shape(const std::string& name) const;
  mapping::Focus focus(const std::string& name, int64_t cell) const;
  /// The cells of an array that have a mark.
  std::vector<int> marked(const std::vector<mapping::Marks>& marks, const std::string& name, int mark) const;
  /// The cells of `related` that an element depends on, or affects.
  std::vector<int> relatedTo(const std::string& name, int64_t cell, const std::string& related) const;
};

std::vector<int> run(int first, int count, int step = 1);

} // namespace tilescope::test
