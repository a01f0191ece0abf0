#include "core/os/files.h"
#include "core/sim/launch/npy.h"
#include "tests/sim/support.h"

namespace tilescope::sim {
namespace {

/// Why a file of this type will not do for the pointer; empty if it will.
std::string objectionTo(ScalarType type, bool isUnsigned, const std::string& pointer) {
  const TemporaryFolder folder;
  const std::string path = folder.path + "/x.npy";
  EXPECT_TRUE(os::replaceFile(path, formatNpy(flatArray(type, isUnsigned, std::vector<uint8_t>(16)))));
  const auto launch = launchFrom(
      test::kernelFrom("#include <cuda_bf16.h>\n__global__ void k(" + pointer + " x, char* out) { *out = *(char*)x; }"),
      R"({"grid": 1, "block": 1, "args": {"x": {"file": ")" + path + R"("}}})");
  return launch ? "" : launch.error().message;
}

TEST(LaunchFile, AnArrayFileHasItsPointersDtype) {
  using enum ScalarType;
  using testing::HasSubstr;
  EXPECT_THAT(objectionTo(I64, false, "int*"), HasSubstr("args.x.file has dtype int64, but the kernel expects int32"));
  EXPECT_THAT(objectionTo(F64, false, "float*"), HasSubstr("has dtype float64, but the kernel expects float32"));
  EXPECT_THAT(objectionTo(F16, false, "__nv_bfloat16*"),
              HasSubstr("has dtype float16, but the kernel expects bfloat16"));
  EXPECT_EQ(objectionTo(I32, true, "int*"), "");
  EXPECT_EQ(objectionTo(I8, true, "double*"), "");
  EXPECT_EQ(objectionTo(I16, true, "__nv_bfloat16*"), "");
  for (const char* pointer : {"void*", "char*", "int4*"}) EXPECT_EQ(objectionTo(F64, false, pointer), "") << pointer;
}

} // namespace
} // namespace tilescope::sim
