// What PoCL cannot judge. The kernels in opencl/ are run against it by tests/python/test_opencl_oracle.py.
#include "tests/platforms/converted.h"

namespace tilescope::test {
namespace {

using testing::HasSubstr;

std::vector<int> perWorkItem(const std::string& statements, int block) {
  return resultOf<int>(
      "__kernel void k(__global int* v) { int t = get_local_id(0), x = t + 1;" + statements + "; v[t] = x; }",
      fmt::format(R"({{"grid": 1, "block": {0}, "args": {{"v": {{"count": {0}, "fill": -1}}}}}})", block));
}

int sumFrom(int first, int last) { return (first + last) * (last - first + 1) / 2; }

TEST(OpenCl, SubGroupsHave32WorkItemsAndTheLastTheRest) {
  for (const int block : {64, 48}) {
    EXPECT_EQ(perWorkItem("x = sub_group_reduce_add(x)", block),
              tableOf(block, [&](int t) { return t < 32 ? sumFrom(1, 32) : sumFrom(33, block); }));
    EXPECT_EQ(perWorkItem("x = sub_group_scan_exclusive_add(x)", block),
              tableOf(block, [](int t) { return sumFrom(t / 32 * 32 + 1, t); }));
    EXPECT_EQ(perWorkItem("x = sub_group_broadcast(x, 3) * 100 + get_sub_group_size()", block),
              tableOf(block, [&](int t) { return t < 32 ? 432 : 3600 + block - 32; }));
  }
}

TEST(OpenCl, WorkGroupFunctionsSpanTheSubGroups) {
  EXPECT_EQ(perWorkItem("x = work_group_reduce_max(x) + work_group_reduce_add(x)", 80),
            std::vector(80, 80 + sumFrom(1, 80)));
  EXPECT_EQ(perWorkItem("x = work_group_scan_inclusive_add(x)", 96),
            tableOf(96, [](int t) { return sumFrom(1, t + 1); }));
  EXPECT_EQ(perWorkItem("x = work_group_scan_exclusive_min(-x)", 64),
            tableOf(64, [](int t) { return t == 0 ? INT32_MAX : -t; }));
  EXPECT_EQ(perWorkItem("x = work_group_broadcast(x, 40) + work_group_any(t == 3) + work_group_all(t > 0)", 64),
            std::vector(64, 42));
}

TEST(OpenCl, CollectivesPromoteComparisonsAndNarrowIntegers) {
  EXPECT_EQ(perWorkItem("x = work_group_scan_exclusive_add(t % 4 != 2) * 10 + work_group_reduce_add(t % 4 != 2)", 8),
            (std::vector{6, 16, 26, 26, 36, 46, 56, 56}));
  EXPECT_EQ(perWorkItem("x = sub_group_reduce_add((uchar)(200 + t))", 2), (std::vector{401, 401}));
}

TEST(OpenCl, ASubGroupReductionIsLifted) {
  const Conversion conversion = converted(R"(__kernel void k(__global const float* in, __global float* out) {
    int i = get_global_id(0);
    out[i] = in[i] / sub_group_reduce_max(fabs(in[i]));
  })");
  EXPECT_EQ(conversion.kernels.at(0).form, Form::Lifted);
  EXPECT_EQ(conversion.kernels.at(0).verdict, sim::Verdict::Matches);
}

TEST(OpenCl, ALocalArgumentIsItsSizeInBytes) {
  const std::string source = R"(__kernel void k(__global int* v, __local int* staged) {
    staged[get_local_id(0)] = v[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    v[get_local_id(0)] = staged[3 - get_local_id(0)];
  })";
  const auto launch = [](const char* size) {
    return fmt::format(R"({{"grid": 1, "block": 4, "args": {{"v": [1, 2, 3, 4], "staged": {}}}}})", size);
  };
  for (const char* size : {"16", "null"}) EXPECT_EQ(resultOf<int>(source, launch(size)), (std::vector{4, 3, 2, 1}));
  EXPECT_THAT(messagesOf(converted(source, launch("12"))), HasSubstr("E302"));
  EXPECT_THAT(converted(source).code, HasSubstr("def launch_k(grid, block, v, staged, *, shared_bytes=0"));
}

TEST(OpenCl, RefusesWithTheLineAndTheReason) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"__kernel void k(__global float4* v,\n read_only image2d_t image) { *v = read_imagef(image, (int2)(0)); }",
       "E102 at line 2: the parameter 'image' is an image"},
      {"__kernel void k(__global int* v) {\n *v = get_work_dim(); }", "E102 at line 2"},
      {"__kernel void k(__global int* v) {\n *v = BLOCK_SIZE; }", "-D BLOCK_SIZE=VALUE"},
      {"__attribute__((intel_reqd_sub_group_size(16)))\n__kernel void k(__global int* v) { *v = get_sub_group_id(); }",
       "E102 at line 2: this kernel requires a sub-group size other than 32"}};
  for (const auto& [source, message] : cases) {
    const Conversion conversion = converted(source);
    EXPECT_THAT(messagesOf(conversion), HasSubstr(message));
    EXPECT_EQ(conversion.code, "");
  }
}

} // namespace
} // namespace tilescope::test
