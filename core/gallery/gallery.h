#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tilescope::gallery {

/// One kernel of resources/gallery, which is built into the program.
struct Entry {
  std::string_view archetype;
  std::string_view name; ///< The file's stem, unique in the gallery: `VARIANT`, or `VARIANT-WORD` for a further kernel.
  std::string_view source;
  std::string_view smallLaunch; ///< The text of a launch file that is quick to simulate.
  std::string_view largeLaunch; ///< One that is large enough to time on a GPU.

  std::string_view variant() const;
  /// The comment that opens the source, as one line.
  std::string summary() const;
  /// "gemm/tiled_gemm.cu"
  std::string path() const;
};

/// Sorted by archetype.
std::span<const Entry> entries();
/// The five sources of gpu/tile_cuda, under the archetype "tile_cuda". They stand for no variant, and may have several
/// kernels; the launch files are for the first.
std::span<const Entry> nativeEntries();
/// Among both. Null if there is none of that name.
const Entry* find(std::string_view name);

/// The results of a GPU run as JSON, for the source with this checksum; empty if none was recorded.
/// benchmarks/record_gallery.py makes them.
std::string_view recordedRun(std::string_view checksum);

} // namespace tilescope::gallery
