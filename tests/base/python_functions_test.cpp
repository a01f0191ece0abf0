#include "core/base/python_functions.h"

#include <gtest/gtest.h>

namespace tilescope {
namespace {

TEST(PythonFunctions, AKernelComesWithTheSourcesFunctionsThatItCalls) {
  constexpr std::string_view module = R"(import cuda.tile as ct

def inner(x):
    return x

def outer(x):
    return inner(_helper(x))

def unused(x):
    return x

@ct.kernel(occupancy=2)
def first(
    x,
):
    # unused

    outer(x)

def launch_first(): ...

@ct.kernel
def second(x):
    unused(x)

def _helper(x):
    return x
)";
  std::vector<std::vector<int>> sourceLines(27);
  for (const int line : {4, 7, 10, 18, 24}) sourceLines[line - 1] = {1};
  EXPECT_EQ(deviceFunctions(module, sourceLines, {12, 20}), (std::vector<LineSpan>{{3, 4}, {6, 7}, {12, 18}}));
  EXPECT_EQ(deviceFunctions(module, sourceLines, {22, 24}), (std::vector<LineSpan>{{9, 10}, {22, 24}}));
  EXPECT_TRUE(deviceFunctions(module, sourceLines, {1, 0}).empty());
}

} // namespace
} // namespace tilescope
