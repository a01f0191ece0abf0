// Instructions of inline PTX. An entry stands for its instruction's other types and modifiers too.
#include "core/intrinsics/sections.h"

namespace tilescope::intrinsics {
namespace {

/// Runs `text`, in which %0 is a result of the type `result`, and %1, %2 and %3 are the inputs.
std::string probeOf(const std::string& text, const std::string& result, const std::vector<std::string>& inputs) {
  const char* const letter = result == "float"            ? "f"
                             : result == "double"         ? "d"
                             : result == "long long"      ? "l"
                             : result == "unsigned short" ? "h"
                                                          : "r";
  std::string code =
      "{ " + result + " d; asm volatile(\"" + text + (text.ends_with('}') ? "" : ";") + "\" : \"=" + letter + "\"(d) :";
  for (const std::string& input : inputs)
    code += std::string(&input == inputs.data() ? " \"" : ", \"") + input[0] + "\"(" + input.substr(2) + ")";
  return code + "); put(d); } ";
}

/// Each of the instructions, on as many of the inputs as it has operands.
std::string each(const std::vector<std::string>& instructions, const std::string& result,
                 const std::vector<std::string>& inputs) {
  std::string operands = " %0";
  for (size_t at = 1; at <= inputs.size(); ++at) operands += ", %" + std::to_string(at);
  std::string code;
  for (const std::string& instruction : instructions) code += probeOf(instruction + operands, result, inputs);
  return code;
}

Section integers() {
  const auto unary = [](const std::vector<std::string>& names) { return each(names, "int", {"r x"}); };
  const auto binary = [](const std::vector<std::string>& names) { return each(names, "int", {"r x", "r y"}); };
  const auto ternary = [](const std::vector<std::string>& names) { return each(names, "int", {"r x", "r y", "r z"}); };
  return {
      Category::Ptx,
      "int",
      {"elementwise", "quantization"},
      {{"mov.b32 d, a",
        "Copies, packs or unpacks registers, or reads a special register such as %laneid, %lanemask_lt or %tid.x.",
        "the value, or arithmetic on ct.arange", 0,
        probeOf("mov.u32 %0, %laneid", "int", {}) + probeOf("mov.u32 %0, %%lanemask_le", "int", {}) +
            probeOf("{ .reg .u32 a, b; mov.u32 a, %%lanemask_gt; mov.u32 b, %%ntid.x; xor.b32 %0, a, b; }", "int", {}) +
            probeOf("{ .reg .b16 low, high; mov.b32 {low, high}, %1; mov.b32 %0, {high, low}; }", "int", {"r x"})},
       {"add.s32 d, a, b", "a + b; also sub, neg, abs, min, max, div and rem.", "the operator", 0,
        binary({"add.sat.s32", "sub.u32", "min.u32", "max.s32"}) + unary({"abs.s32"}) +
            each({"div.s32", "rem.u32"}, "int", {"r x", "r (y & 62) + 1"})},
       {"mad.lo.s32 d, a, b, c", "The lower or upper half of a * b, or all of it, plus c; also mul.", "* and +", 0,
        ternary({"mad.lo.s32", "mad.hi.u32"}) + binary({"mul.hi.s32"}) +
            each({"mul.wide.s32"}, "long long", {"r x", "r y"})},
       {"addc.cc.u32 d, a, b", "Addition and subtraction with carry; also add.cc, subc and madc.", "+ and a comparison",
        0,
        probeOf("add.cc.u32 %0, %1, %2", "int", {"r x", "r y"}) + binary({"addc.cc.u32", "addc.u32"}) +
            probeOf("{ .reg .u32 low; sub.cc.u32 low, %1, %2; subc.u32 %0, low, 0; }", "int", {"r x", "r y"}) +
            probeOf("{ .reg .u32 low; mad.lo.cc.u32 low, %1, %2, %3; madc.hi.u32 %0, %1, %2, low; }", "int",
                    {"r x", "r y", "r z"})},
       {"shr.s32 d, a, b",
        "Shifts, with the shift amount clamped to the register width; also shl, and, or, xor and not.", "the operator",
        0, binary({"shr.s32", "shr.u32", "shl.b32"})},
       {"shf.l.wrap.b32 d, a, b, c", "A funnel shift of b:a.", "64-bit arithmetic", 0,
        ternary({"shf.l.wrap.b32", "shf.r.clamp.b32"})},
       {"lop3.b32 d, a, b, c, table", "Any bitwise function of three words.", "&, | and ~", 0,
        probeOf("lop3.b32 %0, %1, %2, %3, %4", "int", {"r x", "r y", "r z", "n 0xea"}) +
            probeOf("lop3.b32 %0, %1, %2, %3, 0x96", "int", {"r x", "r y", "r z"})},
       {"prmt.b32 d, a, b, c", "Four bytes of b:a, or their signs, selected by the nibbles of c.", helper, 0,
        ternary({"prmt.b32"})},
       {"bfe.u32 d, a, start, length", "Extracts a bit field, with zero or sign extension.", helper, 0,
        each({"bfe.u32", "bfe.s32"}, "int", {"r x", "r t * 7 % 36", "r t * 5 % 37"})},
       {"bfi.b32 d, a, b, start, length", "Inserts a into a bit field of b.", helper, 0,
        each({"bfi.b32"}, "int", {"r x", "r y", "r t * 7 % 36", "r t * 5 % 37"})},
       {"bfind.u32 d, a", "The position of the most significant non-sign bit; also popc, clz and brev.", helper, 0,
        unary({"bfind.u32", "bfind.s32", "bfind.shiftamt.u32", "popc.b32", "clz.b32", "brev.b32"})},
       {"dp4a.s32.s32 d, a, b, c", "c plus the dot product of the four bytes of a and b.", helper, 0,
        ternary({"dp4a.s32.s32", "dp4a.u32.s32"})},
       {"vabsdiff4.u32.u32.u32.add d, a, b, c", "c plus the absolute differences of four bytes.", helper, 0,
        ternary({"vabsdiff4.u32.u32.u32.add"})},
       {"setp.lt.s32 p, a, b", "Sets a predicate from a comparison, for selp and for instructions guarded by @p.",
        "the operator, and ct.where", 0,
        probeOf("{ .reg .pred p; setp.lt.s32 p, %1, %2; selp.b32 %0, 7, %1, p; }", "int", {"r x", "r y"}) +
            probeOf("{ .reg .pred %%p<2>; setp.hi.u32 %%p0|%%p1, %1, %2; mov.b32 %0, -1; @%%p0 add.s32 %0, %1, 0x10; "
                    "@!%%p1 not.b32 %0, %0; }",
                    "int", {"r x", "r y"})}}};
}

Section floats() {
  const auto fast = [](const std::string& name, const std::string& what, const std::string& form,
                       const std::string& input) {
    return Row{name + ".approx.f32 d, a", "A fast approximation of " + what + ".", form, 16,
               each({name + ".approx.f32", name + ".approx.ftz.f32"}, "float", {"f " + input})};
  };
  const std::string pair = "r bitsOf(__floats2half2_rn(p, q))";
  return {Category::Ptx,
          "float",
          {"elementwise", "normalization", "quantization"},
          {fast("ex2", "2 to the power a", "ct.exp2", "p - q"),
           fast("lg2", "log2(a)", "ct.log2, which is more precise", "p + 2"),
           fast("rcp", "1 / a", "/, or ct.truediv with APPROX for .ftz", "p"),
           fast("rsqrt", "1 / sqrt(a)", "ct.rsqrt", "p"),
           fast("sqrt", "sqrt(a)", "ct.sqrt with APPROX", "p"),
           fast("sin", "sin(a)", "ct.sin, which is more precise", "p / 4 + 0.5f"),
           fast("cos", "cos(a)", "ct.cos, which is more precise", "p / 4"),
           {"tanh.approx.f32 d, a", "tanh(a), to 11 bits.", "ct.tanh with APPROX", 8192,
            each({"tanh.approx.f32"}, "float", {"f p"})},
           {"fma.rn.f32 d, a, b, c", "a * b + c; also add, sub, mul, div, min and max, with their rounding modes.",
            "the operator, or a helper function for directed rounding", 0,
            each({"fma.rn.f32", "fma.rz.f32"}, "float", {"f p", "f q", "f -p"}) +
                each({"add.rm.f32", "mul.ftz.f32", "sub.sat.f32", "max.NaN.f32"}, "float", {"f x", "f y"})},
           {"fma.rn.f16x2 d, a, b, c", "The same arithmetic on packed pairs of fp16 or bf16.",
            "the operator, with one tile per element of the pair", 0,
            each({"fma.rn.relu.f16x2"}, "int", {"r 0x4000c000", pair, "r 0x3c003c00"}) +
                each({"sub.f16x2", "mul.bf16x2"}, "int", {pair, "r 0x3e803f80"})},
           {"cvt.rni.s32.f32 d, a", "Conversions between integers and floats, with their rounding and saturation.",
            "astype", 0,
            each({"cvt.rni.s32.f32", "cvt.rmi.u32.f32", "cvt.rni.sat.s8.f32"}, "int", {"f x"}) +
                each({"cvt.rpi.f32.f32", "cvt.sat.f32.f32"}, "float", {"f x"}) +
                each({"cvt.rz.f32.s32", "cvt.rn.f32.u8"}, "float", {"r edge<int>(0)"}) +
                each({"cvt.sat.u8.s32", "cvt.s32.s16"}, "int", {"r edge<int>(0)"})},
           {"cvt.rn.f16x2.f32 d, a, b", "Conversions to and from fp16, bf16, tf32, fp8 and their packed pairs.",
            "astype", 0,
            each({"cvt.rn.f16x2.f32", "cvt.rz.relu.bf16x2.f32"}, "int", {"f p", "f 1 - q"}) +
                each({"cvt.rn.satfinite.e4m3x2.f32"}, "unsigned short", {"f p * 200", "f -q"}) +
                each({"cvt.rn.f16x2.e5m2x2"}, "int", {"h (unsigned short)(t * 449)"}) +
                each({"cvt.f32.f16"}, "float", {"h (unsigned short)(t * 1031)"}) +
                each({"cvt.rna.tf32.f32"}, "int", {"f p / q"})}}};
}

Section memoryAndThreads() {
  const std::string staged = "__shared__ __align__(16) int staged[256]; for (int at = t; at < 256; at += 64) "
                             "staged[at] = at * 0x20002 + 0x10000; __syncthreads(); "
                             "unsigned base = __cvta_generic_to_shared(staged); ";
  const std::string shown = "__syncthreads(); put(staged[t] + staged[t + 64]);";
  const std::string matrices =
      " {%0, %1, %2, %3}, [%4];\" : \"=r\"(got.x), \"=r\"(got.y), \"=r\"(got.z), \"=r\"(got.w) : "
      "\"r\"(base + (t * 5 % 64) * 16) : \"memory\"); put(got.x + 3 * got.y + 5 * got.z + 7 * got.w); ";
  return {
      Category::Ptx,
      "int",
      {"gemm", "reduction"},
      {{"ld.global.nc.v4.b32 {a, b, c, d}, [address]", "Loads, with any cache hint and vector width.",
        "a gather; the hints are dropped", 0,
        "int4 got; asm(\"ld.global.nc.L1::no_allocate.L2::128B.v4.b32 {%0, %1, %2, %3}, [%4+16];\" : \"=r\"(got.x), "
        "\"=r\"(got.y), \"=r\"(got.z), \"=r\"(got.w) : \"l\"(cells + t / 8 * 4)); put(got.x ^ got.w); " +
            probeOf("ld.global.cs.s8 %0, [%1]", "int", {"l (char*)cells + t"}) +
            probeOf("{ .reg .pred p; setp.ne.b32 p, %2, 0; mov.b32 %0, 5; @p ld.global.b32 %0, [%1]; }", "int",
                    {"l cells + (t < 40 ? t : 4000)", "r int(t < 40)"})},
       {"st.global.v2.b32 [address], {a, b}", "Stores, with any cache hint and vector width.",
        "a scatter; the hints are dropped", 0,
        staged +
            "asm volatile(\"st.shared.v2.b32 [%0], {%1, %2};\" :: \"r\"(base + t * 8), \"r\"(x), \"r\"(y) : "
            "\"memory\"); asm volatile(\"st.global.wt.u16 [%0+2], %1;\" :: \"l\"(cells + t), \"r\"(x) : \"memory\"); "
            "asm volatile(\"bar.sync 0;\" ::: \"memory\"); put(cells[63 - t]); " +
            shown},
       {"cp.async.cg.shared.global [to], [from], bytes, valid",
        "Starts an asynchronous copy to shared memory, and zero-fills beyond the valid bytes.",
        "a synchronous gather and scatter", 0,
        staged +
            "if (t < 16) asm volatile(\"cp.async.cg.shared.global [%0], [%1], 16, %2;\" :: \"r\"(base + t * 16), "
            "\"l\"(cells + t * 4), \"r\"(t + 1)); asm volatile(\"{ .reg .u64 to; cvta.to.shared.u64 to, %0; "
            "cp.async.ca.shared.global [to], [%1], 4; }\" :: \"l\"(staged + 64 + t), \"l\"(cells + 63 - t)); "
            "asm volatile(\"cp.async.commit_group; cp.async.wait_group 0;\" ::: \"memory\"); " +
            shown},
       {"atom.global.add.u32 d, [address], a", "Atomic operations; red does the same without returning the old value.",
        "the matching ct.atomic_ function", 0,
        probeOf("atom.relaxed.gpu.global.max.s32 %0, [%1], %2", "int", {"l cells + t", "r x"}) +
            "asm volatile(\"membar.gl; bar.sync 0; red.global.add.u32 [%0], %1; bar.sync 0;\" :: \"l\"(cells + t % 4), "
            "\"r\"(x) : \"memory\"); put(cells[t]);"},
       {"shfl.sync.bfly.b32 d|p, a, b, c, mask",
        "Warp shuffles; the predicate says whether the source lane is in range.",
        "the same as the __shfl_*_sync intrinsics", 0,
        probeOf("shfl.sync.bfly.b32 %0, %1, 5, 0x1f, 0xffffffff", "int", {"r x"}) +
            probeOf("shfl.sync.idx.b32 %0, %1, %2, 0x181f, -1", "int", {"r x", "r y"}) +
            probeOf("shfl.sync.down.b32 %0, %1, 3, 20, -1", "int", {"r x"}) +
            probeOf("{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, 2, 0x1000, -1; @p add.s32 %0, %0, 1; }", "int",
                    {"r x"})},
       {"vote.sync.ballot.b32 d, p, mask", "Warp votes; also redux.sync and activemask.",
        "the same as __ballot_sync and the other votes", 0,
        probeOf("{ .reg .pred p; setp.gt.s32 p, %1, 5; vote.sync.ballot.b32 %0, !p, -1; }", "int", {"r x"}) +
            probeOf("redux.sync.max.u32 %0, %1, -1", "int", {"r x & 0xffff"})},
       {"ldmatrix.sync.aligned.m8n8.x4.shared.b16 {a, b, c, d}, [row]",
        "Loads 8x8 matrices in the layout that mma expects; each lane supplies the address of one row.",
        "shuffles of the row addresses, and gathers", 0,
        staged + "int4 got; asm volatile(\"ldmatrix.sync.aligned.m8n8.x4.shared.b16" + matrices +
            "asm volatile(\"ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16" + matrices},
       {"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 d, a, b, c", "d = a * b + c, on tensor cores.",
        "ct.mma, batched over the warps", 0,
        "const auto pair = [&](int k) { return bitsOf(__floats2half2_rn(t * k % 7 - 3, (t + k) % 5)); }; "
        "float4 d{1, 2, 3, float(t)}; asm(\"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
        "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};\" : \"+f\"(d.x), \"+f\"(d.y), \"+f\"(d.z), \"+f\"(d.w) : "
        "\"r\"(pair(1)), \"r\"(pair(2)), \"r\"(pair(3)), \"r\"(pair(4)), \"r\"(pair(5)), \"r\"(pair(6))); put(d); "
        "int2 e; asm(\"mma.sync.aligned.m8n8k16.row.col.s32.u8.s8.s32 {%0, %1}, {%2}, {%3}, {%4, %4};\" : \"=r\"(e.x), "
        "\"=r\"(e.y) : \"r\"(x), \"r\"(y), \"r\"(t)); put(e);"}}};
}

} // namespace

Sections ptxSections() { return {integers(), floats(), memoryAndThreads()}; }

} // namespace tilescope::intrinsics
