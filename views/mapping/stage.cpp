#include "views/mapping/stage.h"

#include "core/mapping/wording.h"
#include "views/common/theme.h"

#include <QFontMetricsF>

namespace tilescope::views {
namespace {

using mapping::Figure;
using mapping::Layout;
using mapping::Overview;
using mapping::Raster;

constexpr double gutter = 20;
constexpr double padding = 6;
constexpr double largestElement = 28;

/// Plots that share a scale, before they have places.
struct Group {
  std::vector<Plot> plots;
  std::vector<Figure> figures;

  void add(Plot plot, int rows, int columns, const QFontMetricsF& metrics) {
    // Titles are bold, and so a little wider.
    const double title = 1.2 * metrics.horizontalAdvance(plot.title);
    figures.push_back({rows, columns, title + metrics.horizontalAdvance("  " + plot.detail), title});
    plots.push_back(std::move(plot));
  }
};

class Arranger {
public:
  Arranger(const Overview& overview, const QFont& font)
      : overview_(overview), mapping_(overview.mapping), metrics_(font), line_(std::ceil(metrics_.height()) + 2) {
    addIndices(grids_[0], {Side::Cuda, Plot::Kind::Grid, -1, "grid"}, mapping_.grid, std::ssize(mapping_.blocks));
    addIndices(inset_, {Side::Cuda, Plot::Kind::Threads, -1, "threads"}, mapping_.blockShape,
               volume(mapping_.blockShape));
    if (!mapping_.tileBlocks.empty())
      addIndices(grids_[1], {Side::Tiles, Plot::Kind::Grid, -1, "grid"}, mapping_.tileGrid,
                 std::ssize(mapping_.tileBlocks));
    for (const bool isResult : {false, true})
      for (int array = 0; array < std::ssize(mapping_.arrays); ++array)
        if (mapping_.arrays[array].isWritten == isResult) addArray(array);
    if (const auto& product = overview.product)
      product_ = {figureOf(product->left), figureOf(product->right), figureOf(product->result)};
  }

  Stage run(const QRectF& room) {
    Stage best;
    double greatest = -1;
    for (const bool isStacked : {false, true})
      for (const bool hasInsetBeside : {false, true}) {
        Stage stage = frame(room, isStacked, hasInsetBeside);
        const double merit = meritOf(stage.half(Side::Cuda)) * (isStacked ? 0.85 : 1);
        if (merit <= 1.05 * greatest) continue;
        greatest = merit;
        best = std::move(stage);
      }
    fill(best);
    return best;
  }

private:
  void addIndices(Group& group, Plot plot, const Dim3& shape, int64_t count) {
    const bool isLine = shape[0] == volume(shape);
    const int64_t line = plot.kind == Plot::Kind::Threads ? warpSize : 8 * ((count + 127) / 128);
    plot.columns = static_cast<int>(std::min(isLine || shape[0] == 1 ? line : shape[0], count));
    plot.count = static_cast<int>(count);
    if (plot.kind == Plot::Kind::Threads && shape[0] > int64_t{2} * warpSize) plot.columns = warpSize;
    const int rows = (plot.count + plot.columns - 1) / plot.columns, columns = plot.columns;
    group.add(std::move(plot), rows, columns, metrics_);
  }

  void addArray(int number) {
    const mapping::Array& array = mapping_.arrays[number];
    const QString detail = toQt(mapping::shapeOf(array)) + (array.shownRows.empty() ? "" : ", accessed parts");
    (array.isShared() ? inset_ : arrays_)
        .add({Side::Cuda, Plot::Kind::Array, number, toQt(array.name), array.isShared() ? "(shared)" : detail,
              static_cast<int>(array.columns), static_cast<int>(array.cells())},
             overview_.arrays[number].rows, overview_.arrays[number].columns, metrics_);
  }

  int figureOf(int array) const {
    return std::ranges::find(arrays_.plots, array, &Plot::array) - arrays_.plots.begin();
  }

  Stage frame(const QRectF& room, bool isStacked, bool hasInsetBeside) const {
    const QSizeF size = isStacked ? QSizeF(room.width(), std::floor((room.height() - padding) / 2))
                                  : QSizeF(std::floor((room.width() - gutter) / 2), room.height());
    const QPointF step = isStacked ? QPointF(0, size.height() + padding) : QPointF(size.width() + gutter, 0);
    Stage stage;
    for (int side = 0; side < 2; ++side) {
      const QRectF box(room.topLeft() + side * step, size);
      Stage::Half& half = stage.halves[side];
      half.heading = {box.topLeft(), QSizeF(box.width(), line_ + padding)};
      half.key = {box.left(), box.bottom() - line_, box.width(), line_};
      half.caption = half.key.translated(0, -line_ - 2);
      half.arrays = half.inset = QRectF(half.heading.bottomLeft(), half.caption.topRight()).adjusted(0, 2, 0, -2);
      // A small panel has room only for the arrays.
      if (hasInsetBeside ? box.width() < 24 * line_ || box.height() < 10 * line_ : box.height() < 17 * line_) {
        half.inset = {};
      } else if (hasInsetBeside) {
        half.inset.setLeft(box.right() - std::round(std::max(0.28 * box.width(), 10.5 * line_)));
        half.arrays.setRight(half.inset.left() - padding);
      } else {
        half.inset.setTop(half.inset.bottom() - std::round(std::max(0.22 * box.height(), 4.5 * line_)));
        half.arrays.setBottom(half.inset.top() - padding);
      }
    }
    return stage;
  }

  Layout layOutArrays(const QRectF& box) const {
    return mapping::layOut(arrays_.figures, {box.width(), box.height(), line_, line_, largestElement}, product_);
  }

  void fill(Stage& stage) {
    const Layout arrays = layOutArrays(stage.half(Side::Cuda).arrays);
    place(stage, arrays_, Side::Cuda, arrays, stage.half(Side::Cuda).arrays);
    if (!mapping_.tileBlocks.empty()) place(stage, arrays_, Side::Tiles, arrays, stage.half(Side::Tiles).arrays);
    if (stage.half(Side::Cuda).inset.isEmpty()) return;
    const QRectF inset = placeGrid(stage, Side::Cuda);
    place(stage, inset_, Side::Cuda, layOutInInset(inset_, inset), inset);
    if (!mapping_.tileBlocks.empty()) stage.steps = placeGrid(stage, Side::Tiles);
  }

  Layout layOutInInset(const Group& group, const QRectF& box) const {
    return mapping::layOut(group.figures, {box.width(), box.height(), line_, 2 * padding, line_});
  }

  /// The arrays count most, but the inset should be legible too.
  double meritOf(const Stage::Half& half) const {
    constexpr double legibleSquare = 8, withoutInset = 0.4;
    const double arrays = layOutArrays(half.arrays).merit;
    if (half.inset.isEmpty()) return arrays * withoutInset;
    return arrays * std::cbrt(std::min(layOutInInset(inset_, split(half.inset).second).square / legibleSquare, 1.0));
  }

  /// The room for the grid, and the rest.
  std::pair<QRectF, QRectF> split(const QRectF& inset) const {
    QRectF grid = inset - QMarginsF(padding, 2, padding, padding), rest = grid;
    if (grid.width() > 1.5 * grid.height()) {
      grid.setWidth(std::round(std::min(grid.width() / 5, 6 * line_)));
      rest.setLeft(grid.right() + 2 * padding);
    } else {
      grid.setHeight(std::round(std::clamp(grid.height() / 5, 2 * line_, 5 * line_)));
      rest.setTop(grid.bottom() + padding / 2);
    }
    return {grid, rest};
  }

  /// Gives the rest of the inset.
  QRectF placeGrid(Stage& stage, Side side) const {
    const auto [box, rest] = split(stage.half(side).inset);
    const Group& grid = grids_[static_cast<size_t>(side)];
    place(stage, grid, side, layOutInInset(grid, box), box);
    return rest;
  }

  void place(Stage& stage, const Group& group, Side side, const Layout& layout, const QRectF& box) const {
    for (size_t at = 0; at < group.plots.size(); ++at) {
      Plot& plot = stage.plots.emplace_back(group.plots[at]);
      plot.side = side;
      plot.square = layout.square;
      plot.place = layout.places[at];
      plot.place.left += box.left();
      plot.place.top += box.top();
      if (plot.kind != Plot::Kind::Array) {
        const Raster all(plot.place.sheet, mapping::Marks(plot.count, mapping::Division::Accessed), plot.columns);
        plot.ground = all.regions();
        plot.cuts = all.borders();
        continue;
      }
      const mapping::DividedArray& array = overview_.arrays[plot.array];
      const mapping::Division& division = side == Side::Cuda ? array.blocks : array.tiles;
      plot.ground = Raster(plot.place.sheet, division.ground, array.columns).regions();
      plot.cuts = Raster(plot.place.sheet, division.owners, array.columns).borders();
      // Outlines of thin parts would cover the whole array, so every second one is shaded instead.
      double length = 0;
      for (const mapping::Rectangle& cut : plot.cuts) length += cut.width + cut.height;
      if (plot.square >= 8 || length <= plot.count * plot.square / 4) continue;
      mapping::Marks isOdd(division.owners.size());
      std::ranges::transform(division.owners, isOdd.begin(), [](int32_t owner) { return owner % 2; });
      plot.shaded = Raster(plot.place.sheet, isOdd, array.columns).regions();
      plot.cuts.clear();
    }
  }

  const Overview& overview_;
  const mapping::Mapping& mapping_;
  const QFontMetricsF metrics_;
  const double line_;
  Group arrays_;
  Group inset_;
  std::array<Group, 2> grids_;              ///< By side.
  std::optional<mapping::Product> product_; ///< By figure.
};

} // namespace

void Stage::light(const mapping::Mapping& mapping, const mapping::Focus& focus, const mapping::Highlight& highlight) {
  for (Plot& plot : plots) {
    const bool isCuda = plot.side == Side::Cuda;
    mapping::Marks ofGrid;
    const mapping::Marks* marks = &highlight.threads;
    plot.ringed.reset();
    if (plot.kind == Plot::Kind::Array) {
      marks = &(isCuda ? highlight.cuda : highlight.tiles)[plot.array];
      if (focus.element && focus.element->array == plot.array) plot.ringed = focus.element->cell;
    } else if (plot.kind == Plot::Kind::Grid) {
      ofGrid.resize(isCuda ? mapping.blocks.size() : mapping.tileBlocks.size());
      if (const int block = isCuda ? focus.block : focus.tileBlock; block >= 0) ofGrid[block] = mapping::OfBlock;
      marks = &ofGrid;
    }
    plot.fading = std::exchange(plot.lit, Raster(plot.place.sheet, *marks, plot.columns).regions());
  }
}

Stage arrangeStage(const Overview& overview, const QRectF& room, const QFont& font) {
  return Arranger(overview, font).run(room);
}

} // namespace tilescope::views
