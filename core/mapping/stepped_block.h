#pragma once

#include "core/advisor/stepping.h"

namespace tilescope::mapping {

/// A shared array, or the part of a global one that a block accesses. Its *cells* are the elements that are drawn.
struct SteppedArray {
  std::string name;
  std::string title; ///< "Shared: As[16][16]"
  int shared = -1;   ///< Its place among the recording's shared arrays.
  int elementBytes = 4;
  int64_t rowLength = 0;         ///< Of the whole array; 0 if it has one dimension.
  int columns = 0;               ///< Of its cells; 0 if they may be wrapped anywhere.
  std::vector<int64_t> elements; ///< For each cell, ascending.

  /// -1 if it is not drawn.
  int cellOf(int64_t element) const;
  bool isAccessedBy(const advisor::Step& step) const;
  std::vector<int> cellsOf(const advisor::Step& step, const advisor::LaneStep& lane) const;
  /// "As[3][4]"
  std::string nameOf(int cell) const;
  /// For a line that starts at the cell: its row, or else its element.
  int64_t labelOf(int cell) const { return elements[cell] / (columns > 0 ? rowLength : 1); }

  struct Sighting {
    int step = 0;
    int lane = -1; ///< Of the step, that has the value; none if the value is not known.
  };

  /// For each cell of a global array: its first access, and each later write.
  std::vector<std::vector<Sighting>> sightings;
};

struct Variable {
  std::string name;
  std::string value;
  bool isOfLoop = false; ///< It counts the iterations of a loop that the thread is in.
};

enum class Landmark { Line, Iteration, Barrier };

/// A recorded block, with what a debugger shows beside its steps.
class SteppedBlock {
public:
  SteppedBlock(const advisor::Inspection& inspection, advisor::BlockRecording recording);

  const advisor::BlockRecording& recording() const { return recording_; }
  /// The shared ones first.
  const std::vector<SteppedArray>& arrays() const { return arrays_; }
  /// Of a global array's cell after a step. Missing until it is accessed, and empty if it is not known.
  std::optional<std::string> valueOf(const SteppedArray& array, int cell, int step) const;
  /// After a step: those of loops from the outermost in, and the others from the one that was set last.
  std::vector<Variable> variablesOf(int thread, int step) const;
  /// The first step after this one on another line, at the next test of the innermost loop, or at a barrier. The last
  /// step if there is none.
  int next(Landmark landmark, int step) const;

private:
  void addShared(const advisor::Inspection& inspection, int buffer);
  void addGlobal(const advisor::Inspection& inspection, int buffer);

  advisor::BlockRecording recording_;
  std::vector<SteppedArray> arrays_;
  std::vector<std::string> inductions_;
};

} // namespace tilescope::mapping
