#include "core/port/project/any_block.h"

#include "core/convert/block_shape.h"
#include "core/host/examples.h"
#include "core/host/terms.h"
#include "core/rewrite/rewrite.h"

#include <algorithm>

namespace tilescope::port {
namespace {

using simt::Opcode;
using simt::ValueId;

int64_t upperBound(const host::Terms& terms, host::TermId id) {
  const auto [first, second, third] = terms[id].operands;
  if (const auto known = terms.known(id)) return static_cast<int64_t>(std::clamp<double>(*known, 1, maxBlockThreads));
  switch (terms[id].op) {
  case host::Operator::Named:
  case host::Operator::Truncate: return upperBound(terms, first);
  case host::Operator::Min: return std::min(upperBound(terms, first), upperBound(terms, second));
  case host::Operator::Max: return std::max(upperBound(terms, first), upperBound(terms, second));
  case host::Operator::Select: return std::max(upperBound(terms, second), upperBound(terms, third));
  default: return maxBlockThreads;
  }
}

simt::Kernel padded(const frontend::SourceKernel& source, int64_t threads) {
  simt::Kernel kernel = *source.kernel;
  simt::Region entry;
  simt::Builder build(kernel, entry, {{kernel.range}});
  const auto number = [&](int64_t value) { return build.integer(ScalarType::I32, value); };
  const ValueId thread = build.index(simt::threadAxis(0));
  ValueId before = number(1);
  std::vector<ValueId> extents(3, before), indices(3, number(0));
  const int rank = rankOfBlocks(source);
  for (int dimension = 0; dimension < rank; ++dimension) {
    const int parameter = static_cast<int>(kernel.parameters.size());
    kernel.parameters.push_back({.name = std::string("block_dim_") + "xyz"[dimension], .spelling = "int"});
    // The launcher tests the range. This tells the passes of it.
    const ValueId given = build.append({.code = Opcode::Param, .target = parameter}, ScalarType::I32);
    extents[dimension] = build.apply(Opcode::SMin, {build.apply(Opcode::SMax, {given, number(1)}), number(threads)});
    kernel.values[extents[dimension]].name = kernel.parameters.back().name;
    const ValueId outer = dimension == 0 ? thread : build.apply(Opcode::SDiv, {thread, before});
    indices[dimension] = dimension + 1 == rank ? outer : build.apply(Opcode::SRem, {outer, extents[dimension]});
    before = dimension == 0 ? extents[0] : build.apply(Opcode::Mul, {before, extents[dimension]}, true);
  }
  const ValueId takesPart = build.apply(Opcode::SLt, {thread, before});

  rewrite::rewriteOps(kernel, [&](simt::Builder&, simt::Op& op) -> rewrite::Replacement {
    if (op.code == Opcode::BlockDim) return std::vector{extents[op.target]};
    if (op.code != Opcode::Index || op.target < simt::threadAxis(0)) return std::nullopt;
    return std::vector{indices[op.target - simt::threadAxis(0)]};
  });
  simt::Region exited;
  build.in(exited).yield();
  build.append({.code = Opcode::If, .operands = {takesPart}, .regions = {std::move(kernel.region), std::move(exited)}});
  build.yield();
  kernel.region = std::move(entry);
  return kernel;
}

} // namespace

int rankOfBlocks(const frontend::SourceKernel& kernel) {
  int rank = kernel.launchSites.empty() ? 3 : 1;
  for (const frontend::LaunchSite& site : kernel.launchSites)
    rank = std::max(rank, site.knownExtents[2] != 1 ? 3 : site.knownExtents[1] != 1 ? 2 : 1);
  return rank;
}

std::optional<int64_t> threadsBeyond(const frontend::SourceKernel& kernel, const BlockChoice& blocks) {
  const auto isAmongThem = [&](const Dim3& block) { return std::ranges::count(blocks.shapes, block) > 0; };
  int64_t most = kernel.launchSites.empty() ? maxBlockThreads : 0;
  for (const frontend::LaunchSite& site : kernel.launchSites) {
    const std::vector<Dim3> fixed = site.block ? std::vector{*site.block} : host::fixedBlocksOf(site.launch);
    if ((!fixed.empty() && std::ranges::all_of(fixed, isAmongThem)) || standsFor(blocks, site.knownExtents)) continue;
    int64_t threads = 1;
    for (const host::TermId extent : site.launch.block) threads *= upperBound(*site.launch.terms, extent);
    most = std::max(most, threads);
  }
  if (most == 0) return std::nullopt;
  return std::min<int64_t>({most, maxBlockThreads, kernel.launchBound.value_or(0) > 0 ? *kernel.launchBound : most});
}

frontend::SourceKernel forAnyBlock(const frontend::SourceKernel& kernel, int64_t threads) {
  frontend::SourceKernel any = kernel;
  any.kernel = padded(kernel, threads);
  any.name = any.kernel->name = kernel.name + "_any_block";
  const size_t declared = kernel.kernel->parameters.size();
  // The check takes its sizes from the host code, so the launches pass their own blocks.
  for (frontend::LaunchSite& site : any.launchSites) {
    auto terms = std::make_shared<host::Terms>(*site.launch.terms);
    site.launch.arguments.resize(declared);
    site.arguments.resize(declared);
    for (int dimension = 0; dimension < rankOfBlocks(kernel); ++dimension) {
      site.launch.arguments.push_back({site.launch.block[dimension]});
      const int64_t known = site.knownExtents[dimension];
      site.arguments.push_back(known > 0 ? std::optional<uint64_t>(known) : std::nullopt);
    }
    site.equalsBlockDimension.assign(site.arguments.size(), -1);
    site.block = site.knownExtents = {threads, 1, 1};
    site.launch.block = {terms->constant(static_cast<double>(threads)), terms->constant(1), terms->constant(1)};
    site.launch.terms = std::move(terms);
  }
  if (any.launchSites.empty()) any.launchSites.push_back({.block = Dim3{threads, 1, 1}});
  return any;
}

} // namespace tilescope::port
