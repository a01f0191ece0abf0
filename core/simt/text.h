#pragma once

#include "core/simt/kernel.h"

#include <tl/expected.hpp>

namespace tilescope::simt {

// kernel scale {
//   param x: tile<ptr<f32>> "float *"       // Or just `ptr<f32>`; `symbol` in place of `param` for a symbol.
//   param n: tile<i32> "unsigned" unsigned  // Or just `i32`.
//   buffer x: f32 memory_space(global) param(x)
//   buffer staged: f32 memory_space(shared) bytes(128)
//   thread_model {                          // Left out: the six launch axes, block_x to thread_z.
//     axis row: parallel(0) extent(grid(0) * block(0))
//   }
//   assume param(n) <= 1024 "n is too large"
//   function twice (%a: f32) {
//     %0: f32 = fadd %a, %a
//     yield %0
//   }
//   parallel_region {
//     %i: i32 = index row @3:11-3:22        // An origin; `<7:3-7:9` after it is a call it was inlined through.
//     %n: i32 unsigned = param n
//     %1: i1 = ult %i, %n
//     %v: f32 = load x[%i] when %1 volatile
//     %v.1: f32 = call twice %v             // A suffix tells two things of one name apart.
//     %sum: f32 = reduce fadd %v.1, %1 axes(row)
//     %r: f32 = for %i, %n, %n, %sum (%k: i32, %carried: f32) {
//       yield %carried
//     }
//     if %1 {
//       store x[%i], %r when %1
//     } else {
//       %2: f32 = const 0.5                 // Hexadecimal gives the bits.
//       %3: f32 = atomic fadd x[%i], %2 when %1
//     }
//   }
// }
//
// The launch's indices are THREAD_ID[x], BLOCK_ID[x], BLOCK_DIM[x] and GRID_DIM[x], and so for y and z.
// THREAD_ID[linear] stands for BLOCK_ID[x] * BLOCK_DIM[x] + THREAD_ID[x]; so do linear_y and linear_z for their
// dimensions.
//
// A line holds one declaration or op; `;` also ends one. These may be left out: a result's type where the operands
// or the target give it, `when` (always), an empty `yield` or `else`, `memory_space(global)`, and a buffer's
// `param` if it has the buffer's name.

struct PrintOptions {
  bool origins = true; ///< Source ranges are noise to a reader, but a round trip needs them.
};

/// With origins, parsing the text gives the same kernel, up to the numbering of values. Without them, each
/// sum that holds a linear index is written with THREAD_ID[linear], and parsing gives a kernel of the same meaning.
std::string printKernel(const Kernel& kernel, PrintOptions options = {});
/// Parses and verifies. An error starts with "line:column: ".
tl::expected<Kernel, std::string> parseKernel(std::string_view text);

} // namespace tilescope::simt
