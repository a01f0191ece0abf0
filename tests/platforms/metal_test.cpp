// There is no Metal compiler to ask, so the values here follow from the language's specification.
#include "tests/platforms/converted.h"

namespace tilescope::test {
namespace {

using testing::HasSubstr;

const std::string head = "#include <metal_stdlib>\nusing namespace metal;\n";

/// What one thread puts.
std::vector<float> puts(const std::string& statements, size_t count, const std::string& declarations = "") {
  return resultOf<float>(head + declarations + "\n#define PUT(...) *out++ = float(__VA_ARGS__)\n" +
                             "kernel void k(device float* out, constant float4& v) {" + statements + "}",
                         fmt::format(R"({{"grid": 1, "block": 1, "args": {{"out": {{"count": {}, "fill": -99}},
                                         "v": {{"x": 1, "y": 2, "z": 3, "w": 4}}}}}})",
                                     count));
}

#define EXPECT_PUTS(statements, ...)                                                                                   \
  EXPECT_EQ(puts(statements, std::vector<float>{__VA_ARGS__}.size()), (std::vector<float>{__VA_ARGS__}))

std::vector<int> perThread(const std::string& statements, int block) {
  return resultOf<int>(
      head + "kernel void k(device int* v, uint t [[thread_index_in_threadgroup]]) { int x = t + 1;" + statements +
          "; v[t] = x; }",
      fmt::format(R"({{"grid": 1, "block": {0}, "args": {{"v": {{"count": {0}, "fill": -1}}}}}})", block));
}

TEST(Metal, BuildsAndSwizzlesVectors) {
  EXPECT_PUTS("float4 w(v.zy, 7, v.r); w.yz += v.ww; w.a *= 5; PUT(w.x); PUT(w.y); PUT(w[2]); PUT(w.wzyx.x);", 3, 6, 11,
              5);
  EXPECT_PUTS("float3 w = 2; w.xy = (w * v.xyz).yx; int3 n = int3(w * 1.3); PUT(n.x); PUT(n.y); PUT(float2().y);", 5, 2,
              0);
  EXPECT_PUTS("float sum = 0; for (int i = 0; i < 4; ++i) sum = sum * 10 + v[i]; PUT(sum);", 1234);
  EXPECT_PUTS("float4 w = {v.y, 5}, zero = {0}; PUT(w.y); PUT(w.z); PUT(zero.w);", 5, 0, 0);
  EXPECT_PUTS("PUT(sizeof(float3)); PUT(sizeof(packed_float3)); PUT(alignof(half4)); PUT(sizeof(float3x3));", 16, 12, 8,
              48);
  EXPECT_PUTS("*(device packed_float3*)out = v.zyx; out[3] = float3(*(device packed_float3*)out).x;", 3, 2, 1, 3);
}

TEST(Metal, ComparesVectorsToBools) {
  EXPECT_PUTS("bool4 b = v > 2; PUT(float4(b).z); PUT(any(b)); PUT(all(b)); PUT(select(v, -v, b).w); PUT((!b).x);", 1,
              1, 0, -4, 1);
}

TEST(Metal, HasNoDoubleAndShiftsModuloTheWidth) {
  EXPECT_PUTS("PUT((v.x + 1e-8) - 1); PUT(sizeof(v.x * 0.5)); PUT(1 << int(v.w + 30)); PUT(half(v.x) + 0.0001h);", 0, 4,
              4, 1);
}

TEST(Metal, MultipliesMatricesByColumns) {
  EXPECT_PUTS("float2x2 m(v.xy, v.zw); PUT((m * float2(1, 10)).x); PUT((float2(1, 10) * m).x); PUT((m * m)[1][0]);"
              "PUT(transpose(m)[0].y); PUT(determinant(m)); PUT(float3x3(2)[1].y); PUT(float2x2(1, 2, 3, 4)[1].x);",
              31, 21, 15, 3, -2, 2, 3);
  EXPECT_PUTS("PUT(determinant(float4x4(v, v.yzwx, v.zwxy, v.wxyz)));", 160);
}

TEST(Metal, HasTheCommonFunctions) {
  EXPECT_PUTS("PUT(saturate(v.y)); PUT(fract(-v.x / 4)); PUT(precise::sqrt(v).w); PUT(fast::max(v.x, 1.5)); "
              "PUT(abs(-int(v.z)));"
              "PUT(length_squared(v)); PUT(median3(v.w, v.x, v.y)); PUT(as_type<uint>(v.x) >> 23);"
              "PUT(extract_bits(int(v.z) << 4, 4, 2)); PUT(insert_bits(0xffu, uint(v.y), 4, 4));"
              "PUT(unpack_unorm4x8_to_float(pack_float_to_unorm4x8(v - 1)).y); PUT(numeric_limits<half>::max());",
              1, 0.75, 2, 1.5, 3, 30, 2, 127, -1, 47, 1, 65504);
}

TEST(Metal, ReadsConstantsAndMethodsWithAddressSpaces) {
  EXPECT_EQ(puts("Box box(v.y); PUT(box.get()); PUT(table[int(v.x)].y); PUT(root);", 3, R"(
    constant float2 table[2] = {float2(1, 2), float2(3, 4) * 2};
    constant float root = sqrt(9.0);
    struct Box {
      float held;
      Box(float x) thread : held(x) {}
      Box(float x) constant : held(x) {}
      float get() const thread { return held; }
      float get() const device { return held; }
    };)"),
            (std::vector<float>{2, 8, 3}));
}

TEST(Metal, TakesOverloadsOnAddressSpacesOnlyIfTheySayTheSame) {
  const std::string first = "void bump(thread float& x) { x += 1; }\n";
  EXPECT_EQ(puts("*out = 1; bump(*out);", 1, first + "void bump(device float& x) { x += 1; }"), std::vector{2.0F});
  EXPECT_EQ(
      converted(head + first + "void bump(device float& x) { x += 2; } kernel void k(device float* v) { bump(*v); }")
          .code,
      "");
}

TEST(Metal, GivesEachAttributeItsPosition) {
  const std::vector<int> found = resultOf<int>(head + R"(
    [[kernel, max_total_threads_per_threadgroup(64)]] void k(device int* v [[buffer(0)]],
        uint2 thread_position_in_grid [[thread_position_in_grid]], ushort2 local [[thread_position_in_threadgroup]],
        uint3 group [[threadgroup_position_in_grid]], uint2 size [[threads_per_grid]], ushort lane [[thread_index_in_simdgroup]],
        uint simd [[simdgroup_index_in_threadgroup]], uint3 groups [[threadgroups_per_grid]]) {
      if (thread_position_in_grid.x != 19 || thread_position_in_grid.y != 7) return;
      v[0] = local.x, v[1] = local.y, v[2] = group.x, v[3] = size.x, v[4] = size.y, v[5] = lane, v[6] = simd, v[7] = groups.x;
    })",
                                               R"({"grid": [3, 2], "block": [16, 4], "args": {"v": {"count": 8}}})");
  EXPECT_EQ(found, (std::vector{3, 3, 1, 48, 8, 19, 1, 3}));
}

TEST(Metal, SimdFunctionsSeeOnlyTheActiveThreads) {
  EXPECT_EQ(perThread("x = simd_sum(x)", 64), tableOf(64, [](int t) { return t < 32 ? 528 : 1552; }));
  EXPECT_EQ(perThread("if (t % 8 == 1) x = simd_sum(x)", 32),
            tableOf(32, [](int t) { return t % 8 == 1 ? 56 : t + 1; }));
  EXPECT_EQ(perThread("if (t > 2) x = simd_min(x) * simd_prefix_inclusive_sum(1)", 40), tableOf(40, [](int t) {
              return t <= 2 ? t + 1 : t < 32 ? 4 * (t - 2) : 33 * (t - 31);
            }));
  EXPECT_EQ(perThread("x = simd_shuffle_down(int2(0, x), 30).y + quad_sum(x) * 100", 32),
            tableOf(32, [](int t) { return (t < 2 ? t + 31 : t + 1) + (t / 4 * 16 + 10) * 100; }));
  EXPECT_EQ(perThread("x = simd_shuffle_and_fill_up(x, -x, 2)", 32),
            tableOf(32, [](int t) { return t < 2 ? -t - 31 : t - 1; }));
}

TEST(Metal, MultipliesSimdGroupMatrices) {
  const std::vector<float> found = resultOf<float>(
      head + R"(kernel void k(device float* out, device const half* in) {
      simdgroup_half8x8 a, b;
      simdgroup_float8x8 c(2);
      simdgroup_load(a, in, 16);
      simdgroup_load(b, in, 16, ulong2(8, 0), true);
      simdgroup_multiply_accumulate(c, a, b, c);
      simdgroup_store(c, out);
    })",
      R"({"grid": 1, "block": 32, "args": {"out": {"count": 64}, "in": {"count": 128, "rule": "i * 7 % 13"}}})");
  EXPECT_EQ(found, tableOf(64, [](int at) {
              const auto in = [](int place) { return place * 7 % 13; };
              int sum = at / 8 == at % 8 ? 2 : 0;
              for (int k = 0; k < 8; ++k) sum += in(at / 8 * 16 + k) * in(at % 8 * 16 + 8 + k);
              return static_cast<float>(sum);
            }));
}

TEST(Metal, TakesTemplatesFunctionConstantsThreadgroupMemoryAndAtomics) {
  const std::string source = head + R"(
    constant int stride [[function_constant(0)]];
    constant int twice = 2 * stride;
    template <class T> kernel void k(device atomic<T>& total, threadgroup T* staged [[threadgroup(0)]],
                                     uint t [[thread_position_in_threadgroup]]) {
      staged[t] = t * twice;
      threadgroup_barrier(mem_flags::mem_threadgroup);
      atomic_fetch_add_explicit(&total, staged[3 - t] + stride, memory_order_relaxed);
    }
    template [[host_name("k_int")]] [[kernel]] decltype(k<int>) k<int>;)";
  EXPECT_EQ(resultOf<int>(source, R"({"grid": 1, "block": 4, "args": {"total": [100], "stride": 5}})"),
            std::vector{180});
  EXPECT_EQ(converted(source, R"({"block": 4})", {.kernels = {"k<uint>"}}).kernels.at(0).verdict,
            sim::Verdict::Matches);
}

TEST(Metal, RefusesWithTheLineAndTheReason) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"kernel void k(texture2d<half, access::write> image [[texture(0)]], uint2 at [[thread_position_in_grid]]) {\n"
       "image.write(half4(1), at); }",
       "E102 at line 3: the parameter 'image' is an image, a texture"},
      {"kernel void k(device uint* v, uint id [[vertex_id]]) { *v = id; }",
       "E102 at line 3: the parameter 'id' is not a buffer"},
      {"kernel void k(device float4* v) { float4 one = {1}; *v = one; }",
       "E102 at line 3: a vector is initialised with a single scalar in braces"},
      {"kernel void k(device float4* v) { v->zx = float2(1, 2); }", "at line 3"}};
  for (const auto& [source, message] : cases) {
    const Conversion conversion = converted(head + source);
    EXPECT_THAT(messagesOf(conversion), HasSubstr(message));
    EXPECT_EQ(conversion.code, "");
  }
}

TEST(Metal, ComparisonsAndNarrowIntegersArePromoted) {
  EXPECT_EQ(resultOf<int>(R"(#include <metal_stdlib>
    using namespace metal;
    kernel void k(device int* v, uint t [[thread_position_in_grid]]) {
      short wide = 100 * v[t];
      v[t] = simd_sum(wide > 0) + 10 * simd_prefix_exclusive_sum(wide > 0) + mul24(wide, wide);
    })",
                          R"({"grid": 1, "block": 4, "args": {"v": [3, 0, 3, 3]}})"),
            (std::vector{90003, 13, 90013, 90023}));
}

} // namespace
} // namespace tilescope::test
