#include "core/patterns/matchers.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

using Kind = Window::Dimension::Kind;

class ConvolutionMatcher {
public:
  explicit ConvolutionMatcher(const Traits& traits) : traits_(traits), flow_(traits.flow), indexing_(traits.indexing) {}

  Match run() {
    if (!weighWinograd() && !weighDirect() && !weighWinogradByMatrix() && !weighUnrolled()) weighUnfolding();
    return match_;
  }

private:
  static bool contains(const Elements& factor, const Access* load) {
    return std::ranges::count(factor.nearest, load) + std::ranges::count(factor.global, load) > 0;
  }

  bool weighDirect() {
    const Sweep* widest = nullptr;
    const Elements* weights = nullptr;
    for (const Product& product : traits_.products)
      for (const Sweep& sweep : traits_.sweeps)
        for (const int side : {0, 1})
          if (contains(product.factors[side], sweep.window.load) &&
              sweep.window.spatial() > (widest ? widest->window.spatial() : 0)) {
            widest = &sweep;
            weights = &product.factors[1 - side];
          }
    if (!widest) return false;
    const Window& window = widest->window;
    weigh(match_, widest->sum->op, "multiply_accumulate", 0.3,
          "A loop multiplies pairs of loaded elements and accumulates the products.");
    weigh(match_, window.load->op, "sliding_window",
          window.count(Kind::Sliding) > 0 || window.spatial() > 1 ? 0.45 : 0.25,
          "One operand is read from a window that slides with the output position.");
    const Access& filter = *(weights->global.empty() ? weights->nearest : weights->global).front();
    const ValueSet ofFilter = indexing_.coordinatesOf(filter);
    const auto movesFilter = [&](const Window::Dimension& dimension) {
      return dimension.kind != Kind::Abutting && ofFilter.contains(dimension.coordinate);
    };
    if (weights->isStaged() || std::ranges::none_of(window.dimensions, movesFilter))
      weigh(match_, filter.op, "shared_filter", 0.15,
            "The other operand, the filter, is the same for every output position.");
    else
      weigh(match_, filter.op, "filter_moves", -0.3,
            "The other operand also depends on the output position, which a filter would not.");
    chooseVariant(*widest, filter, weights->isStaged());
    return true;
  }

  void chooseVariant(const Sweep& sweep, const Access& filter, bool isFilterStaged) {
    const Window& window = sweep.window;
    match_.variant = window.spatial() == 1 ? "conv_1d" : window.spatial() == 2 ? "conv_2d" : "conv_3d";
    ValueSet channels = indexing_.coordinatesOf(filter);
    if (isFilterStaged)
      std::erase_if(channels, [&](ValueId atom) {
        return flow_.definition(atom).code == Opcode::Index && flow_.variesByThread(atom);
      });
    const auto isGroup = [&](ValueId atom) {
      // A group that has a dimension of the grid to itself picks both the filters and the input channels.
      if (flow_.definition(atom).code == Opcode::Index && !flow_.variesByThread(atom))
        return channels.contains(atom) && !isFilterStaged &&
               !std::ranges::includes(indexing_.coordinatesOf(*window.load), channels);
      if (!indexing_.isQuotient(atom)) return false;
      const std::vector<ValueId> divided = indexing_.of(flow_.definition(atom).operands[0]).atoms();
      return std::ranges::all_of(divided,
                                 [&](ValueId part) { return channels.contains(part) || flow_.isUniform(part); }) &&
             !channels.contains(atom);
    };
    const bool sumsChannels = std::ranges::count_if(sweep.sum->loops, [&](const Op* loop) {
                                return indexing_.movesWith(traits_.indexOf(filter), loop);
                              }) > std::ssize(window.dimensions) - static_cast<int>(window.count(Kind::Abutting));
    if (std::ranges::any_of(window.dimensions, &Window::Dimension::isFlattened) && window.loops == 1 &&
        isMatrixProduct()) {
      weigh(match_, window.load->op, "gathered_matrix", 0.05,
            "One loop runs over both channels and filter taps, like the K loop of an implicit GEMM.");
      match_.variant = "conv_implicit_gemm";
    } else if (sumsChannels && std::ranges::any_of(indexing_.coordinatesOf(*window.load), isGroup)) {
      weigh(match_, window.load->op, "channel_groups", 0.05,
            "The group of the output channel selects the input channels.");
      match_.variant = "conv_grouped";
    } else if (!traits_.proofs.contraction && !sumsChannels && !channels.empty() && window.spatial() < 3 &&
               (window.load->isShared() || std::ranges::includes(indexing_.coordinatesOf(*window.load), channels))) {
      weigh(match_, filter.op, "filter_per_channel", 0.05,
            "Each channel has its own filter, and there is no sum over channels.");
      match_.variant = "conv_depthwise";
    }
  }

  bool isMatrixProduct() const { return std::ranges::any_of(traits_.products, &Product::hasTwoFreeIndices); }

  /// A load that sweeps patches of 4 x 4 at a step of 2, or of 6 x 6 at a step of 4.
  const Op* sweptTile() const {
    const auto isTile = [](const Window::Dimension& dimension) {
      return dimension.taps && dimension.step >= 2 && *dimension.taps == *dimension.step + 2;
    };
    return traits_.firstAccess([&](const Access& load) {
      if (!load.isLoad() || load.isLocal() || load.loops.size() < 2) return false;
      return std::ranges::count_if(
                 windowOf(flow_, indexing_, load, {load.loops.end() - 2, load.loops.end()}).dimensions, isTile) == 2;
    });
  }

  /// The same patch, or one row of it, with its loads written out.
  const Op* unrolledTile() const {
    if (traits_.butterflies.empty()) return nullptr;
    std::vector<const Access*> loads;
    for (const Access& access : flow_.accesses())
      if (access.isLoad() && access.isGlobal()) loads.push_back(&access);
    const Neighbourhood near = neighbourhoodOf(flow_, indexing_, loads);
    if (!near.overlaps) return nullptr;
    const bool isTile = std::ranges::any_of(indexing_.coordinatesOf(*near.load), [&](ValueId atom) {
      const int64_t step = Indexing::stride(traits_.indexOf(*near.load), atom).asConstant().value_or(0);
      const auto side = static_cast<size_t>(step + 2);
      return (step == 2 || step == 4) && near.points == (near.dimensions == 1 ? side : side * side);
    });
    return isTile ? near.load->op : nullptr;
  }

  void weighTile(const Op* patch) {
    match_.variant = "conv_winograd";
    weigh(match_, patch, "overlapping_tiles", 0.5,
          "Each thread reads an input tile that overlaps the next by two elements.");
  }

  bool weighWinograd() {
    const Op* patch = sweptTile() ? sweptTile() : unrolledTile();
    if (!patch) return false;
    const Buffers input = traits_.lineage.of(patch->result()).direct;
    const Op* difference = traits_.firstOp([&](const Op& op) {
      return op.code == Opcode::FSub && std::ranges::all_of(op.operands, [&](ValueId operand) {
               return traits_.lineage.of(operand).direct == input;
             });
    });
    if (!difference) return false;
    weighTile(patch);
    return weigh(match_, difference, "input_transform", 0.35,
                 "The input tile is transformed with sums and differences before it is multiplied.");
  }

  /// The transform is a multiplication by a small matrix, where a direct convolution would have a filter.
  bool weighWinogradByMatrix() {
    const Op* patch = sweptTile();
    const Op* transform = traits_.firstOp([&](const Op& op) {
      return (op.code == Opcode::FMul || op.code == Opcode::Fma) && flow_.isData(op.result()) &&
             flow_.loopsAround(op.result()).size() >= 3;
    });
    if (!patch || !transform) return false;
    weighTile(patch);
    return weigh(match_, transform, "input_transform", 0.25,
                 "The input tile is multiplied by small transform matrices.");
  }

  /// The taps are written out, and each has a loaded weight.
  bool weighUnrolled() {
    const Neighbourhood& near = traits_.neighbourhood;
    if (!near.overlaps || near.points < 3) return false;
    const auto isWeight = [&](ValueId factor) {
      const auto loads = traits_.copiedLoads(factor);
      return !loads.empty() && !flow_.variesByThread(loads.front()->op->index());
    };
    const auto isPixel = [&](ValueId factor) {
      const auto loads = traits_.copiedLoads(factor);
      return !loads.empty() && loads.front()->sharesArrayWith(*near.load);
    };
    const auto weighsPixel = [&](const Op* op) {
      return (op->code == Opcode::FMul || op->code == Opcode::Fma || op->code == Opcode::Mul) &&
             ((isWeight(op->operands[0]) && isPixel(op->operands[1])) ||
              (isPixel(op->operands[0]) && isWeight(op->operands[1])));
    };
    if (static_cast<size_t>(std::ranges::count_if(flow_.ops(), weighsPixel)) < near.points) return false;
    match_.variant = near.dimensions == 1 ? "conv_1d" : near.dimensions == 2 ? "conv_2d" : "conv_3d";
    return weigh(match_, near.load->op, "weighted_neighbours", 0.75,
                 "Each neighbouring element is multiplied by a loaded weight that all threads share.");
  }

  /// Whether two digits of the thread's number move the index alike in two directions, as a tap and a position do.
  bool hasPairedDigits(const Access& load) const {
    const Polynomial index = indexing_.atStart(traits_.indexOf(load));
    std::map<Polynomial, int> pairsByRatio;
    std::vector<Polynomial> strides;
    for (const ValueId atom : indexing_.coordinatesOf(load))
      if (indexing_.isQuotient(atom) || indexing_.isRemainder(atom)) strides.push_back(Indexing::stride(index, atom));
    for (const Polynomial& one : strides)
      for (const Polynomial& other : strides)
        if (const auto ratio = ratioOf(one, other); ratio && &one != &other) ++pairsByRatio[*ratio];
    return pairsByRatio[number(1)] >= 4 || hasTwoPairsAround(strides, index.atoms());
  }

  /// With a stride or a dilation, two digits move along a row and two by rows, each times at most one argument. In a
  /// dense array only one does either.
  static bool hasTwoPairsAround(const std::vector<Polynomial>& strides, const std::vector<ValueId>& widths) {
    return std::ranges::any_of(widths, [&](ValueId width) {
      std::array<int, 2> byRows{};
      for (const Polynomial& stride : strides) {
        if (stride.terms().size() != 1) continue;
        const Polynomial::Monomial& factors = stride.terms().begin()->first;
        const auto rows = std::ranges::count(factors, width);
        if (rows <= 1 && std::ssize(factors) - rows <= 1) ++byRows[rows];
      }
      return byRows[0] >= 2 && byRows[1] >= 2;
    });
  }

  void weighUnfolding() {
    const Op* copy = traits_.firstOutput([&](const Output& output) {
      const auto loads = traits_.copiedLoads(output.access->written().front());
      if (!output.isStore() || loads.size() != 1 || output.history.reduced != 0) return false;
      std::vector<const Op*> loops = loads[0]->loops;
      std::erase_if(loops, [&](const Op* loop) {
        const auto span = indexing_.spanOf(loop);
        return !span || !indexing_.isFixed(span->extent());
      });
      return windowOf(flow_, indexing_, *loads[0], loops).spatial() >= 2 || hasPairedDigits(*loads[0]);
    });
    if (weigh(match_, copy, "unfolded_windows", 0.85,
              "Overlapping windows of an image are copied to separate locations, as in im2col."))
      match_.variant = "conv_im2col";
  }

  const Traits& traits_;
  const Flow& flow_;
  const Indexing& indexing_;
  Match match_{"convolution"};
};

} // namespace

Match matchConvolution(const Traits& traits) { return ConvolutionMatcher(traits).run(); }

} // namespace tilescope::patterns
