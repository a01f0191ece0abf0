#pragma once

#include "core/simt/kernel.h"

// Each pass is defined in the file of its name. Unless its comment says otherwise it keeps the kernel's meaning, and
// expects a simplified kernel. pipeline.cpp has their order.

namespace tilescope::lift {

struct Outcome {
  bool applied = false;
  std::string reason;     ///< What the pass did, or what kept it from applying.
  bool isPartial = false; ///< It applied, but what the kernel combines is still spelled out step by step.
};

/// Folds constants, merges equal values, cancels index arithmetic and removes what is dead.
void simplify(simt::Kernel& kernel);
void removeDeadCode(simt::Body& body);

/// Makes the block's shape a constant.
void fixBlockShape(simt::Kernel& kernel, const Dim3& block);
/// Has the launcher test that the grid is small enough for the threads to be numbered in 32 bits.
void assumeGridFits(simt::Kernel& kernel);
/// Leaves accesses of one element, each of its buffer's element type. Pointers get indices of type `indexType`, and
/// other buffers 32-bit ones.
void normaliseMemory(simt::Kernel& kernel, ScalarType indexType);
/// Turns loops that count upwards into `for`, and values that grow with the count into closed form.
Outcome findCountedLoops(simt::Kernel& kernel);
/// The same, but only for loops whose counter is known not to wrap without a test in the launcher.
Outcome findSurelyCountedLoops(simt::Kernel& kernel);
enum class Unrolling {
  All,
  ForIndices ///< A long loop stays one if the wanted ops are accesses whose indices it does not move.
};
/// Unrolls each loop that contains an op which satisfies `wanted`, has a constant trip count and is not too large.
bool unrollLoops(simt::Kernel& kernel, bool (*wanted)(const simt::Kernel&, const simt::Op&),
                 Unrolling which = Unrolling::All);
/// Replaces each counted loop that makes exactly one trip by its body. Whether there was one.
bool inlineSingleTrips(simt::Kernel& kernel);
/// Turns local arrays into values, where they are small or their indices become constants.
Outcome promoteLocalArrays(simt::Kernel& kernel);
/// A ballot that asks which lanes are live becomes a constant where all are. Whether there was one.
bool foldFullBallots(simt::Kernel& kernel);
/// Throws a Refusal if running the threads of a block in lockstep could change the kernel's meaning.
void requireLockstep(const simt::Kernel& kernel);

/// Numbers the threads along one axis, and turns shuffles into `at` along it.
void flattenThreads(simt::Kernel& kernel);

/// Has the launcher test that the sizes by which positions are divided are positive, so that C's division is Python's.
Outcome assumePositiveSizes(simt::Kernel& kernel);
/// Turns divergent branches into predicates and selects. Needs a kernel without votes.
/// A trap gets its predicate as its one operand. A shuffle gets it as a fifth, and reads zero from a lane where it
/// fails.
Outcome predicateBranches(simt::Kernel& kernel);
/// Replaces exchanges through shuffles and shared arrays by folds, scans and broadcasts: every shuffle, and every
/// access to the arrays for which that can be done; or changes nothing.
Outcome findCollectives(simt::Kernel& kernel);

/// Replaces every access to shared memory, and every shuffle, by an `at` that only permutes the bits of the thread's
/// number; or changes nothing.
Outcome reshapeExchanges(simt::Kernel& kernel);
/// The fragments of a warp's product become values along private axes, and the product a sum; all, or none.
Outcome rollWarpProducts(simt::Kernel& kernel);
/// Stores that were written out for neighbouring elements, and all that they are computed from, run along private axes.
Outcome rollStores(simt::Kernel& kernel);

/// Of two stores to the same elements, with no read in between, one is left.
Outcome mergeStores(simt::Kernel& kernel);
/// A load becomes the value that was stored: by the same thread, or in shared memory by another.
Outcome forwardStores(simt::Kernel& kernel);
/// Loads an element of an array that is never written once, across barriers too. The simplifier may not: it runs
/// before it is decided which arrays can be one and the same.
Outcome shareLoads(simt::Kernel& kernel);
/// A choice between two loads of one element, as from a tile or its halo, becomes one load.
Outcome mergeHalos(simt::Kernel& kernel);
/// A loop that updates one element in every trip carries its value instead.
Outcome carryElements(simt::Kernel& kernel);
/// A counted loop whose trips depend on each other only through folds becomes a private axis.
Outcome loopsToAxes(simt::Kernel& kernel);
/// The same, also where the step is the size of the grid.
Outcome gridLoopsToAxes(simt::Kernel& kernel);
/// A fold of a fold becomes one over the axes of both, and a read of another lane is moved to the inputs.
Outcome joinFolds(simt::Kernel& kernel);
/// For each fold and store, `outer * extent + inner` over a private axis and another becomes one private axis.
Outcome fusePrivateAxes(simt::Kernel& kernel);
/// Private axes that run over the same elements become one, so that they are loaded once.
Outcome mergeAxes(simt::Kernel& kernel);
/// Shortens axes past whose bound nothing happens, and drops the guards.
Outcome cutAxesToBounds(simt::Kernel& kernel);

/// An effect that one chosen thread makes for the others runs once instead, and an atomic takes over the fold it adds.
Outcome freeEffects(simt::Kernel& kernel);
/// Shortens the thread axes to the threads that write. Needs a kernel without shared memory and shuffles.
Outcome cropThreads(simt::Kernel& kernel);
/// Fuses axes that are used only as `outer * extent + inner`. Needs a kernel without shared memory and shuffles.
Outcome fuseAxes(simt::Kernel& kernel);
/// The same, but it leaves the blocks apart, since the grid may have 2^31 threads or more.
Outcome fuseAxesWithinBlocks(simt::Kernel& kernel);
/// A loop that strides over an array by the size of the grid or block becomes the axis that it starts from.
Outcome absorbStrideLoops(simt::Kernel& kernel);
/// A private axis that a loop carries values along, and that nothing folds, goes to the grid.
Outcome spreadLongAxes(simt::Kernel& kernel);
/// Drops each guard of a value that holds wherever the value is used.
Outcome dropNeedlessGuards(simt::Kernel& kernel);
/// A sum of the products of a row's and a column's values becomes a `contract`.
Outcome findContractions(simt::Kernel& kernel);
/// Splits axes that are used as `i / size` and `i % size`, if a sum then becomes a `contract`.
Outcome splitForProducts(simt::Kernel& kernel);
/// A store is left out where a later one would hit the same element, so that their order no longer matters.
Outcome orderStores(simt::Kernel& kernel);
/// Writes out private axes that are too short to fill a dimension of a tile. A window reads better as a loop, and
/// stays.
Outcome expandSmallAxes(simt::Kernel& kernel);
/// The same, windows too.
Outcome expandSmallWindows(simt::Kernel& kernel);

} // namespace tilescope::lift
