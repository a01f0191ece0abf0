#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tilescope::advisor {
struct AccessProfile;
struct LineTraffic;
} // namespace tilescope::advisor

namespace tilescope::heatmap {

/// 0xRRGGBB for a heat from 0 to 1. It runs from blue to orange and grows lighter, so it needs no colour vision.
uint32_t heatColour(double heat);

struct Cell {
  double column = 0; ///< Of its left edge.
  double width = 1;
  int row = 0;
  double value = 0;
  std::string text; ///< "lane 3: bytes 12 to 15, bank 3"
};

struct Tick {
  double at = 0;
  std::string label;
};

/// Cells on a grid, with all that labels them. All text is plain.
struct Heatmap {
  std::string across; ///< What the columns are.
  std::string down;
  std::string unit; ///< Of the values.
  int columns = 1;
  int rows = 1;
  double low = 0; ///< The values at the ends of the colour scale.
  double high = 1;
  std::vector<Cell> cells;
  std::vector<Tick> columnTicks;
  std::vector<Tick> rowTicks;
  bool showsWaste = true; ///< Otherwise no value is worse than another.

  double heatOf(const Cell& cell) const;
  /// 0xRRGGBB. Only waste turns orange; other values run from light to dark blue.
  uint32_t colourAt(double heat) const;
};

/// The costliest request of an access, a row for each lane. The columns are banks for shared memory, and otherwise
/// the sectors that it touches. It has no cells if no thread got there.
Heatmap requestMap(const advisor::AccessProfile& access);
/// How often the access touches each part of its array, in reading order.
Heatmap touchMap(const advisor::AccessProfile& access);

/// "sectors", "wavefronts" or "addresses".
std::string_view transactionsName(const advisor::AccessProfile& access);
/// "32-way bank conflict: 32 wavefronts per request, ideal 1."
std::string costSentence(const advisor::AccessProfile& access);
/// "4 KB"
std::string bytesText(double bytes);

struct MarginNote {
  std::string label; ///< "3.9kB" or "2.9k wavefronts"
  std::string text;  ///< A sentence.
  double heat = 0;   ///< Rises as efficiency falls.
};

MarginNote marginNote(const advisor::LineTraffic& traffic);

} // namespace tilescope::heatmap
