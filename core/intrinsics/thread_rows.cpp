// What threads do together, and how they reach memory.
#include "core/intrinsics/sections.h"

namespace tilescope::intrinsics {
namespace {

/// A whole warp, groups of 8, the lower 16 lanes by themselves, and a 64-bit value.
std::string shuffleProbe(const std::string& name, const std::string& selector) {
  return "put(" + name + "(full, x, " + selector + ")); put(" + name + "(full, x, " + selector + ", 8)); " +
         "if (lane < 16) y = " + name + "(0xffff, x, " + selector + ", 16); put(y); put(" + name +
         "(full, wide, 2, 4));";
}

Section shuffles() {
  const std::string shifted = "part of a reduction or scan where possible; otherwise a gather from scratch memory";
  return {Category::Shuffle,
          "int",
          {"reduction", "scan", "broadcast"},
          {{"__shfl_sync(mask, x, lane, width)", "Reads x from the given lane, within each group of width lanes.",
            "ct.extract and a broadcast for a constant lane; otherwise a gather from scratch memory", 0,
            shuffleProbe("__shfl_sync", "t * 5 + 3") + " put(__shfl_sync(full, x, 7));"},
           {"__shfl_up_sync(mask, x, delta, width)",
            "Reads x from the lane delta below. A lane keeps its own x if that lane is outside its group.", shifted, 0,
            shuffleProbe("__shfl_up_sync", "3")},
           {"__shfl_down_sync(mask, x, delta, width)",
            "Reads x from the lane delta above. A lane keeps its own x if that lane is outside its group.", shifted, 0,
            shuffleProbe("__shfl_down_sync", "3")},
           {"__shfl_xor_sync(mask, x, bits, width)", "Reads x from the lane whose ID is this lane's ID xor bits.",
            "part of a reduction where possible; otherwise ct.extract and ct.cat", 0,
            shuffleProbe("__shfl_xor_sync", "11")}}};
}

/// A whole warp, and the lanes that a branch leaves.
std::string maskedProbe(const std::string& name, const std::string& operand) {
  return "put(" + name + "(full, " + operand + ")); if (lane % 3 != 1) y = " + name + "(0x6db6db6d, " + operand +
         "); put(y);";
}

Section votes() {
  const std::string ballot = "ct.sum of one bit per lane, across the warp";
  const std::string bitwise = "a ballot for each bit of x";
  return {Category::Vote,
          "int",
          {"compaction", "histogram"},
          {{"__ballot_sync(mask, vote)", "Returns one bit for each lane in the mask whose vote is nonzero.", ballot, 0,
            maskedProbe("__ballot_sync", "x > 5")},
           {"__any_sync(mask, vote)", "Whether vote is nonzero for any lane in the mask.", ballot, 0,
            maskedProbe("__any_sync", "t == 4")},
           {"__all_sync(mask, vote)", "Whether vote is nonzero for every lane in the mask.", ballot, 0,
            maskedProbe("__all_sync", "t != 4")},
           {"__uni_sync(mask, vote)", "Whether all lanes in the mask vote the same way.", "two ballots", 0,
            maskedProbe("__uni_sync", "t == 4")},
           {"__activemask()", "Returns the mask of the currently active lanes.", "a ballot of the active lanes", 0,
            "if (x > 5) y = __activemask(); put(y);"},
           {"__match_any_sync(mask, x)", "Returns the mask of the lanes that have the same x as this one.", bitwise, 0,
            maskedProbe("__match_any_sync", "x & 0x80000003") + " put(__match_any_sync(full, wide >> 62 << 40));"},
           {"__match_all_sync(mask, x, &same)",
            "Returns mask and sets same if all its lanes have the same x, and returns 0 otherwise.",
            "a shuffle and a ballot", 0, "put(__match_all_sync(full, t < 40 ? 7 : x, &y)); put(y);"}}};
}

Section warpReductions() {
  Section section{Category::WarpReduce, "int", {"reduction"}, {}};
  const auto add = [&](const std::string& op, const std::string& what, const std::string& reduction,
                       const std::string& operand) {
    const std::string name = "__reduce_" + op + "_sync";
    section.rows.push_back(
        {name + "(mask, x)", "The " + what + " of x over the lanes in the mask.",
         reduction + " for a full warp; otherwise shuffles among the lanes in the mask", 0,
         maskedProbe(name, operand) + " if (t >= 45) return; put(" + name + "(full, unsigned(x)));"});
  };
  add("add", "sum", "ct.sum", "x");
  add("min", "minimum", "ct.min", "x");
  add("max", "maximum", "ct.max", "x");
  add("and", "bitwise and", "ct.reduce", "~(1u << (x & 31))");
  add("or", "bitwise or", "ct.reduce", "1u << (x & 31)");
  add("xor", "bitwise xor", "ct.reduce", "unsigned(x)");
  return section;
}

Section atomics() {
  Section section{Category::Atomic, "int", {"histogram", "reduction", "scatter"}, {}};
  // Each thread on an element of its own, as signed and as unsigned; then all on four elements.
  const auto add = [&](const std::string& name, const std::string& stores, const std::string& tileForm) {
    section.rows.push_back(
        {name + "(address, x)", "Atomically stores " + stores + ", and returns the old value.", tileForm, 0,
         "put(" + name + "(cells + t, x)); put(" + name + "((unsigned*)cells + t, unsigned(z))); __syncthreads(); " +
             name + "(cells + t % 4, x); __syncthreads(); put(cells[t]);"});
  };
  for (const std::string scope : {"", "_block", "_system"}) {
    add("atomicAdd" + scope, "old + x", "ct.atomic_add; a lifted sum needs only one per tile");
    add("atomicSub" + scope, "old - x", "ct.atomic_add of -x");
    add("atomicMin" + scope, "the minimum of old and x", "ct.atomic_min");
    add("atomicMax" + scope, "the maximum of old and x", "ct.atomic_max");
    add("atomicAnd" + scope, "old & x", "ct.atomic_and");
    add("atomicOr" + scope, "old | x", "ct.atomic_or");
    add("atomicXor" + scope, "old ^ x", "ct.atomic_xor");
    const auto alone = [&](const std::string& name, const std::string& arguments) {
      return ("put(" + name).append(scope).append("((unsigned*)cells + t, ").append(arguments) + ")); put(cells[t]);";
    };
    section.rows.insert(section.rows.end(),
                        {{"atomicExch" + scope + "(address, x)", "Atomically stores x, and returns the old value.",
                          "ct.atomic_xchg", 0, alone("atomicExch", "unsigned(x)")},
                         {"atomicCAS" + scope + "(address, expected, x)",
                          "Atomically stores x if the old value equals expected, and returns the old value.",
                          "ct.atomic_cas", 0, alone("atomicCAS", "unsigned(cells[t]) + (t & 1), unsigned(x)")},
                         {"atomicInc" + scope + "(address, limit)",
                          "Atomically increments, wrapping from limit to 0, and returns the old value.",
                          "a loop around ct.atomic_cas", 0, alone("atomicInc", "unsigned(x)")},
                         {"atomicDec" + scope + "(address, limit)",
                          "Atomically decrements, wrapping from 0 to limit, and returns the old value.",
                          "a loop around ct.atomic_cas", 0, alone("atomicDec", "unsigned(x)")}});
  }
  section.rows.push_back({"cuda::atomic_ref<T, scope>(object)",
                          "Atomic loads, stores, exchanges and fetch_ operations on an object in memory.",
                          "the matching ct.atomic_ function", 0,
                          "cuda::atomic_ref<int, cuda::thread_scope_device> at(cells[t]); put(at.fetch_max(x)); "
                          "put(at.compare_exchange_strong(x, z)); put(x); at += 3; put(at.load());"});
  return section;
}

Section synchronisation() {
  const std::string order = "a call of the sync helper between accesses that depend on each other";
  const std::string count = "ct.sum of the votes";
  const auto exchange = [](const std::string& wait, const std::string& partner) {
    return "__shared__ int staged[64]; staged[t] = x; " + wait + "; put(staged[" + partner + "]);";
  };
  Section section{
      Category::Sync,
      "int",
      {"reduction", "stencil", "gemm", "transpose"},
      {{"__syncthreads()", "Waits for all threads of the block, and makes their writes visible to each other.", order,
        0, exchange("__syncthreads()", "63 - t")},
       {"__syncthreads_count(vote)", "A barrier that returns the number of threads whose vote is nonzero.", count, 0,
        "__syncthreads_count(x > 5)"},
       {"__syncthreads_and(vote)", "A barrier that returns whether vote is nonzero for all threads.", count, 0,
        "put(__syncthreads_and(t != 40)); put(__syncthreads_and(t + 1));"},
       {"__syncthreads_or(vote)", "A barrier that returns whether vote is nonzero for any thread.", count, 0,
        "put(__syncthreads_or(t == 40)); put(__syncthreads_or(t > 70));"},
       {"__syncwarp(mask)", "Waits for the lanes in the mask, and makes their writes visible to each other.", order, 0,
        exchange("if (lane < 16) __syncwarp(0xffff); __syncwarp()", "t ^ 9")},
       {"__nanosleep(time)", "Suspends the thread for about that many nanoseconds.", "no code", 0,
        "__nanosleep(20); put(x);"},
       {"cuda::barrier<cuda::thread_scope_block>", "A split arrive/wait barrier in shared memory.",
        "a block barrier at each arrive", 0,
        "__shared__ cuda::barrier<cuda::thread_scope_block> gate; if (t == 0) init(&gate, 64); __syncthreads(); " +
            exchange("auto token = gate.arrive(); gate.wait(cuda::std::move(token))", "63 - t")}}};
  for (const auto& [suffix, whom] : {std::pair("", "the device"), std::pair("_block", "its block"),
                                     std::pair("_system", "the device and the host")}) {
    const std::string call = std::string("__threadfence") + suffix + "()";
    section.rows.push_back({call, std::string("Orders the thread's memory accesses as observed by ") + whom + ".",
                            "the kernel's atomics become acquire-release", 0,
                            "cells[t] = x; " + call + "; put(atomicAdd(cells + t, 1));"});
  }
  return section;
}

Section memory() {
  Section section{Category::Memory, "int", {"elementwise", "gather", "gemm"}, {}};
  const std::string load = "ct.load or ct.gather; the hint is dropped";
  for (const auto& [name, how] :
       {std::pair("__ldg", "through the read-only cache"), std::pair("__ldca", "with caching at all levels"),
        std::pair("__ldcg", "with caching in L2 only"),
        std::pair("__ldcs", "with a streaming hint, for data that is used once"),
        std::pair("__ldlu", "with a last-use hint"),
        std::pair("__ldcv", "again from memory, ignoring any cached copy")})
    section.rows.push_back({std::string(name) + "(address)", std::string("Loads ") + how + ".", load, 0,
                            std::string(name) + "(cells + (t ^ 5))"});
  for (const auto& [name, how] :
       {std::pair("__stwb", "with write-back caching"), std::pair("__stcg", "with caching in L2 only"),
        std::pair("__stcs", "with a streaming hint, for data that is used once"),
        std::pair("__stwt", "with write-through caching")})
    section.rows.push_back({std::string(name) + "(address, x)", std::string("Stores ") + how + ".",
                            "ct.store or ct.scatter; the hint is dropped", 0,
                            std::string(name) + "(cells + (t ^ 5), x); __syncthreads(); put(cells[t]);"});
  const std::string copy = "a synchronous gather and scatter";
  const std::string staged = "__shared__ __align__(16) int staged[64]; ";
  const std::string shown = " __syncthreads(); put(staged[63 - t]);";
  section.rows.insert(
      section.rows.end(),
      {{"__pipeline_memcpy_async(to, from, bytes, zeros)",
        "Starts an asynchronous copy of 4, 8 or 16 bytes to shared memory; the last zeros bytes are zero-filled.", copy,
        0,
        staged + "if (t < 16) __pipeline_memcpy_async(staged + 4 * t, cells + 4 * t, 16, 4); " +
            "__pipeline_commit(); __pipeline_wait_prior(0);" + shown},
       {"cuda::memcpy_async(to, from, bytes, pipeline)",
        "Starts an asynchronous copy that is tracked by a pipeline or a barrier.", copy, 0,
        staged + "auto pipe = cuda::make_pipeline(); pipe.producer_acquire(); if (t < 32) " +
            "cuda::memcpy_async(staged + 2 * t, cells + 2 * t, cuda::aligned_size_t<8>(8), pipe); " +
            "pipe.producer_commit(); cuda::pipeline_consumer_wait_prior<0>(pipe);" + shown},
       {"cuda::make_pipeline(block, &state)",
        "Creates a multi-stage pipeline in which all threads of the block both produce and consume.",
        "a block barrier at each producer_acquire and consumer_wait", 0,
        staged + "__shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state; " +
            "auto block = cg::this_thread_block(); auto pipe = cuda::make_pipeline(block, &state); " +
            "pipe.producer_acquire(); cuda::memcpy_async(block, staged, cells, sizeof staged, pipe); " +
            "pipe.producer_commit(); pipe.consumer_wait(); put(staged[63 - t]); pipe.consumer_release();"}});
  return section;
}

} // namespace

Sections threadSections() { return {shuffles(), votes(), warpReductions(), atomics(), synchronisation(), memory()}; }

} // namespace tilescope::intrinsics
