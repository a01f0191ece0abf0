#include "core/mapping/layout.h"

#include <algorithm>
#include <climits>
#include <cmath>

namespace tilescope::mapping {
namespace {

/// From this size on, squares have a whole number of pixels.
constexpr double crispSquare = 5;
constexpr double leastSquare = 0.05;
/// Only a matrix with one side this many times the other is ever broken up.
constexpr int longShape = 6;

/// Puts figures on shelves, from left to right.
class Packer {
public:
  Packer(const std::vector<Figure>& figures, const Room& room, const std::optional<Product>& product, Layout layout)
      : figures_(figures), room_(room), product_(product), layout_(std::move(layout)) {}

  Layout largest() && {
    double fits = leastSquare, tooLarge = room_.largestSquare + 1;
    for (int step = 0; step < 14; ++step) (pack((fits + tooLarge) / 2) ? fits : tooLarge) = (fits + tooLarge) / 2;
    pack(fits >= crispSquare ? std::min(std::floor(fits), room_.largestSquare) : fits);
    for (Layout::Place& place : layout_.places) {
      place.left = std::round(place.left + std::max(room_.width - width_, 0.0) / 2);
      place.top = std::round(place.top + std::max(room_.height - bottom_, 0.0) / 2);
    }
    return std::move(layout_);
  }

private:
  double widthOf(int figure) const {
    const double share = room_.width / std::clamp<double>(figures_.size(), 2, 4) - room_.gap;
    const Figure& own = figures_[figure];
    return std::max({layout_.places[figure].sheet.width() * layout_.square, std::min(own.labelWidth, share),
                     std::min(own.leastLabelWidth, room_.width / 2)});
  }

  double heightOf(int figure) const {
    return room_.labelHeight + layout_.places[figure].sheet.height() * layout_.square;
  }

  void put(int figure, double left, double top) {
    Layout::Place& place = layout_.places[figure];
    place.left = left;
    place.top = top + room_.labelHeight;
    place.labelWidth = widthOf(figure) + room_.gap / 2;
    next_ = left + widthOf(figure) + room_.gap;
    width_ = std::max(width_, left + widthOf(figure));
    bottom_ = std::max(bottom_, top + heightOf(figure));
  }

  bool pack(double square) {
    layout_.square = square;
    width_ = bottom_ = next_ = 0;
    double shelf = 0;
    if (product_) {
      const double left = widthOf(product_->left) + room_.gap, top = heightOf(product_->right) + room_.gap / 2;
      put(product_->right, left, 0);
      put(product_->left, 0, top);
      put(product_->result, left, top);
      next_ = width_ + room_.gap;
    }
    for (int figure = 0; figure < std::ssize(figures_); ++figure) {
      if (product_ && (figure == product_->left || figure == product_->right || figure == product_->result)) continue;
      if (next_ > 0 && next_ + widthOf(figure) > room_.width) {
        next_ = 0;
        shelf = bottom_ + room_.gap / 2;
      }
      put(figure, next_, shelf);
    }
    return width_ <= room_.width && bottom_ <= room_.height;
  }

  const std::vector<Figure>& figures_;
  const Room& room_;
  const std::optional<Product>& product_;
  Layout layout_;
  double next_ = 0;
  double width_ = 0;
  double bottom_ = 0;
};

Layout wrapped(const std::vector<Figure>& figures, int longestLine, int tallestStrip, bool keepsMatrices) {
  Layout layout;
  for (const Figure& figure : figures) {
    const bool wraps = figure.rows == 1 || (!keepsMatrices && figure.columns > longShape * figure.rows);
    const int strips = figure.rows > longShape * figure.columns ? (figure.rows - 1) / tallestStrip + 1 : 1;
    layout.places.push_back({Sheet(figure.rows, figure.columns, wraps ? longestLine : INT_MAX,
                                   strips > 1 ? (figure.rows + strips - 1) / strips : INT_MAX)});
  }
  return layout;
}

/// The size of its squares, less what it loses by breaking shapes. Past a comfortable size, shapes matter more.
double meritOf(const Layout& layout) {
  constexpr double comfortableSquare = 4;
  const auto breaksMatrix = [](const Layout::Place& place) {
    return place.sheet.strips() > 1 || (place.sheet.wrapsRows() && place.sheet.rows() > 1);
  };
  if (std::ranges::none_of(layout.places, breaksMatrix)) return layout.square;
  return 0.6 * std::min(layout.square, comfortableSquare) + 0.01 * layout.square;
}

} // namespace

Layout layOut(const std::vector<Figure>& figures, const Room& room, const std::optional<Product>& product) {
  Layout best;
  for (const bool keepsMatrices : {true, false})
    for (int line = 1024; line >= 32; line /= 2)
      for (const int strip : {INT_MAX, 512, 256, 128, 64, 32, 16}) {
        Layout layout = Packer(figures, room, std::nullopt, wrapped(figures, line, strip, keepsMatrices)).largest();
        layout.merit = meritOf(layout);
        if (layout.merit > best.merit) best = std::move(layout);
      }
  if (!product) return best;
  Layout textbook = Packer(figures, room, product, wrapped(figures, 32, INT_MAX, true)).largest();
  textbook.merit = 1.7 * textbook.square;
  return textbook.merit >= best.merit ? textbook : best;
}

} // namespace tilescope::mapping
