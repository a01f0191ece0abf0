#pragma once

#include "core/advisor/profile/prediction.h"
#include "core/run/protocol/results.h"

// What the plots of a run show, apart from how they are drawn.

namespace tilescope::run {

/// What a bar or a line stands for, which decides its colour in every chart.
enum class Role { Original, Conversion, OtherForm, Tuned, Limit, Failed };

struct Series {
  struct Point {
    double x = 0;
    double y = 0;
    double low = 0; ///< With `high`, the spread of y.
    double high = 0;
  };

  std::string name;
  Role role = Role::Original;
  bool isFaint = false; ///< Of a pinned run, a model or a data sheet.
  std::vector<Point> points;
};

struct Bar {
  std::string name;
  Role role = Role::Original;
  bool isFaint = false;
  double value = 0;
  double low = 0;
  double high = 0;
  std::string text;
};

struct Cell {
  int row = 0;
  int column = 0;
  std::optional<double> value;
  std::string text;
};

/// It has series on logarithmic axes, or bars, or cells, or else a reason for having nothing.
struct Chart {
  std::string whyEmpty;
  std::string xLabel; ///< Of bars and cells: what their values are.
  std::string yLabel;
  std::vector<Series> series;
  std::vector<Bar> bars;
  std::optional<double> mark; ///< A value to draw a line across the bars at. They are then on a logarithmic axis.
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  std::vector<Cell> cells;
};

/// One kernel's run, beside an earlier one. Either may be null.
struct Shown {
  const KernelRun* run = nullptr;
  const KernelRun* pinned = nullptr;
  Card card;
};

Chart timeChart(const Shown& shown);
Chart bandwidthChart(const Shown& shown);
Chart arithmeticChart(const Shown& shown);
/// Under the card's roofs, or without a run under those of the model, which may be null.
Chart rooflineChart(const Shown& shown, const advisor::Prediction* model);
Chart tuningChart(const Shown& shown);
Chart nativeChart(const std::vector<NativeRun>& runs);

/// A row for each side of each launch, after the headings.
std::vector<std::vector<std::string>> resultRows(const Results& results);

} // namespace tilescope::run
