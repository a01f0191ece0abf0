#pragma once

#include "core/base/diagnostic.h"
#include "core/lift/pipeline.h"
#include "core/lift/specialise.h"
#include "core/tile/ir/program.h"

namespace tilescope {

enum class Form { Lifted, Faithful };

struct TranslateOptions {
  Dim3 block{256, 1, 1};
  Form form = Form::Lifted; ///< Lifted means as far as the passes get.
  /// Tile extents that replace the defaults, outermost first. For a matrix multiply they are M, N and K.
  std::vector<int64_t> tile;
  tile::Hints hints;
  int architecture = 90;
  tile::Tf32 tf32 = tile::Tf32::Never;
  lift::LikelySizes likelySizes; ///< From the launch file or a launch site.
  lift::Strategy strategy = lift::Strategy::Best;
};

using rewrite::PassRecord;

struct Translation {
  Form form = Form::Faithful; ///< What was reached.
  simt::Kernel lowered;       ///< The SIMT IR after the last pass.
  tile::Program program;      ///< Verified, as are its fallbacks.
  tile::Tiling tiling;
  std::vector<PassRecord> passes;
  std::vector<Diagnostic> warnings;
};

/// From the front end's IR to the tile IR, for one block shape. Throws Refusal or InternalError.
Translation translate(const simt::Kernel& kernel, const TranslateOptions& options);

} // namespace tilescope
