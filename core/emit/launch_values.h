#pragma once

#include "core/base/dim3.h"
#include "core/base/launch_expr.h"
#include "core/emit/expression.h"
#include "core/emit/lines.h"
#include "core/emit/names.h"

namespace tilescope::emit {

/// Prints the launch expressions of one program, and gives a variable to each that occurs more than once.
class LaunchValues {
public:
  /// `parameters` are the Python names. Variables are assigned in `lines`, just before they are first needed.
  LaunchValues(const Dim3& block, const std::vector<std::string>& parameters, Names& names, Lines& lines, int depth)
      : block_(block), parameters_(parameters), names_(names), lines_(lines), depth_(depth) {}

  /// Call it for each expression that will be printed, before printing any. `name` is what its variable should be
  /// called.
  void expect(const LaunchExpr& expression, const std::string& name = "");
  Expression print(const LaunchExpr& expression) { return printFolded(folded(expression)); }
  std::string printTuple(const std::vector<LaunchExpr>& expressions);
  /// As `expect`, but each is printed where it stands, so that a test is computed only if those before it allow.
  void expectInTest(const std::vector<LaunchCondition>& conditions);
  /// The test that all of them hold, or with `holds` false that one fails.
  std::string printTest(const std::vector<LaunchCondition>& conditions, bool holds);
  /// Call it after the last `expect`: the variables that `outer` has assigned are then used, and not assigned again.
  void inherit(const LaunchValues& outer);
  /// With the block's extents put in.
  LaunchExpr folded(const LaunchExpr& expression) const;
  bool mentions(const LaunchExpr& leaf) const;

private:
  struct Entry {
    LaunchExpr expression;
    int count = 0;
    std::string name;
    bool isAssigned = false;
  };

  void count(const LaunchExpr& expression, const std::string& name);
  Expression printFolded(const LaunchExpr& expression);
  std::string suggestName(const LaunchExpr& expression) const;
  Expression spell(const LaunchExpr& expression);

  Dim3 block_;
  const std::vector<std::string>& parameters_;
  Names& names_;
  Lines& lines_;
  int depth_;
  std::vector<Entry> entries_;
};

} // namespace tilescope::emit
