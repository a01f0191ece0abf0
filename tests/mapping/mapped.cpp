#include "tests/mapping/mapped.h"

#include "core/convert/converter.h"
#include "core/mapping/map_kernel.h"
#include "core/mapping/wording.h"

#include <algorithm>

namespace tilescope::test {
namespace {

mapping::Overview overviewOf(const KernelResult& kernel, bool keepsLaunch) {
  const ShapeResult* shape = kernel.isConverted() ? &kernel.shapes.front() : nullptr;
  auto traced = mapping::mapKernel({*kernel.inspection, shape ? shape->program.get() : nullptr,
                                    shape ? shape->tiling : tile::Tiling(), keepsLaunch});
  if (!traced) throw std::runtime_error(traced.error());
  return std::move(*traced);
}

} // namespace

KernelResult inspected(const std::string& source, const std::string& launch, ConvertOptions options) {
  options.keepIr = options.inspect = true;
  options.check = false;
  if (!launch.empty()) options.launch = sim::parseLaunchFile("{\"format\": 1, " + launch + "}", {}).value();
  Conversion conversion = Converter().convert({source, "k.cu"}, options);
  if (conversion.kernels.empty() || !conversion.kernels.front().inspection)
    throw std::runtime_error(conversion.allDiagnostics().at(0).message);
  return std::move(conversion.kernels.front());
}

Mapped::Mapped(const std::string& source, const std::string& launch, const ConvertOptions& options)
    : Overview(overviewOf(inspected(source, launch, options), !launch.empty())) {}

int Mapped::array(const std::string& name) const {
  const auto found = std::ranges::find(mapping.arrays, name, &mapping::Array::name);
  if (found == mapping.arrays.end()) throw std::runtime_error("no array is named " + name);
  return static_cast<int>(found - mapping.arrays.begin());
}

std::string Mapped::shape(const std::string& name) const { return shapeOf(mapping.arrays[array(name)]); }

mapping::Focus Mapped::focus(const std::string& name, int64_t cell) const {
  return focusOn(mapping, {array(name), cell}, {});
}

std::vector<int> Mapped::marked(const std::vector<mapping::Marks>& marks, const std::string& name, int mark) const {
  std::vector<int> cells;
  const mapping::Marks& ofArray = marks[array(name)];
  for (int cell = 0; cell < std::ssize(ofArray); ++cell)
    if ((ofArray[cell] & mark) != 0) cells.push_back(cell);
  return cells;
}

std::vector<int> Mapped::relatedTo(const std::string& name, int64_t cell, const std::string& related) const {
  return marked(highlightOf(mapping, focus(name, cell), std::nullopt).cuda, related, mapping::Related);
}

std::vector<int> run(int first, int count, int step) {
  std::vector<int> numbers(count);
  for (int at = 0; at < count; ++at) numbers[at] = first + at * step;
  return numbers;
}

} // namespace tilescope::test
