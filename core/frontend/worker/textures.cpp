#include "core/frontend/worker/textures.h"

#include "core/base/diagnostic.h"
#include "core/base/walk.h"

namespace tilescope::frontend {

void typeTextures(simt::Kernel& kernel, const ParseLog& log) {
  const auto converts = [](const ParseLog::Word& word) {
    const llvm::StringRef name = word.name->getName();
    return name == "cudaReadModeNormalizedFloat" || name.starts_with("cudaCreateChannelDescHalf");
  };
  walk(kernel.region, [&](const simt::Op& op) {
    if (op.code != simt::Opcode::Load) return;
    simt::Buffer& buffer = kernel.buffers[op.target];
    if (buffer.parameter < 0 || !kernel.parameters[buffer.parameter].isTexture()) return;
    Parameter& texture = kernel.parameters[buffer.parameter];
    buffer.space = simt::MemorySpace::Texture;
    texture.type = buffer.element = kernel.accessType(op);
    texture.isUnsigned = buffer.isUnsigned = isInteger(texture.type) && byteSize(texture.type) < 4;
    if (texture.type == ScalarType::F32 && llvm::any_of(log.words, converts))
      refuse(
          op.origins,
          "this file creates textures that convert their elements to float when read, which is not supported, and '" +
              texture.name + "' may be one of them",
          "Pass the data as a pointer, and convert it in the kernel.");
  });
}

} // namespace tilescope::frontend
