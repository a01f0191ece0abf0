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
  const std::string shifted = "a fold or scan where it is a step of one; else a gather from scratch";
  return {Category::Shuffle,
          "int",
          {"reduction", "scan", "broadcast"},
          {{"__shfl_sync(mask, x, lane, width)", "The x of that lane, counted within a group of width lanes.",
            "ct.extract and a broadcast for a constant lane; else a gather from scratch", 0,
            shuffleProbe("__shfl_sync", "t * 5 + 3") + " put(__shfl_sync(full, x, 7));"},
           {"__shfl_up_sync(mask, x, delta, width)",
            "The x of the lane delta below; the lane's own where that lies outside its group.", shifted, 0,
            shuffleProbe("__shfl_up_sync", "3")},
           {"__shfl_down_sync(mask, x, delta, width)",
            "The x of the lane delta above; the lane's own where that lies outside its group.", shifted, 0,
            shuffleProbe("__shfl_down_sync", "3")},
           {"__shfl_xor_sync(mask, x, bits, width)", "The x of the lane whose number differs in those bits.",
            "a fold where it is a step of one; else ct.extract and ct.cat", 0, shuffleProbe("__shfl_xor_sync", "11")}}};
}

/// A whole warp, and the lanes that a branch leaves.
std::string maskedProbe(const std::string& name, const std::string& operand) {
  return "put(" + name + "(full, " + operand + ")); if (lane % 3 != 1) y = " + name + "(0x6db6db6d, " + operand +
         "); put(y);";
}

Section votes() {
  const std::string ballot = "ct.sum of each lane's bit, along the warp";
  const std::string bitwise = "a ballot for each bit of x";
  return {Category::Vote,
          "int",
          {"compaction", "histogram"},
          {{"__ballot_sync(mask, vote)", "A bit for each lane of the mask whose vote is not zero.", ballot, 0,
            maskedProbe("__ballot_sync", "x > 5")},
           {"__any_sync(mask, vote)", "Whether any lane of the mask votes for it.", ballot, 0,
            maskedProbe("__any_sync", "t == 4")},
           {"__all_sync(mask, vote)", "Whether every lane of the mask votes for it.", ballot, 0,
            maskedProbe("__all_sync", "t != 4")},
           {"__uni_sync(mask, vote)", "Whether all lanes of the mask vote alike.", "two ballots", 0,
            maskedProbe("__uni_sync", "t == 4")},
           {"__activemask()", "A bit for each lane that runs here together with this one.",
            "a ballot of the lanes that control flow has left live", 0, "if (x > 5) y = __activemask(); put(y);"},
           {"__match_any_sync(mask, x)", "A bit for each lane of the mask that holds the same x.", bitwise, 0,
            maskedProbe("__match_any_sync", "x & 0x80000003") + " put(__match_any_sync(full, wide >> 62 << 40));"},
           {"__match_all_sync(mask, x, &same)", "The mask if all its lanes hold the same x, else 0; same says which.",
            "a shuffle and a ballot", 0, "put(__match_all_sync(full, t < 40 ? 7 : x, &y)); put(y);"}}};
}

Section warpReductions() {
  Section section{Category::WarpReduce, "int", {"reduction"}, {}};
  const auto add = [&](const std::string& op, const std::string& what, const std::string& fold,
                       const std::string& operand) {
    const std::string name = "__reduce_" + op + "_sync";
    section.rows.push_back(
        {name + "(mask, x)", "The " + what + " of x over the lanes of the mask.",
         fold + " for a whole warp; else shuffles among the lanes of the mask", 0,
         maskedProbe(name, operand) + " if (t >= 45) return; put(" + name + "(full, unsigned(x)));"});
  };
  add("add", "sum", "ct.sum", "x");
  add("min", "least", "ct.min", "x");
  add("max", "greatest", "ct.max", "x");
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
        {name + "(address, x)", "Stores " + stores + " in one step, and gives the old value.", tileForm, 0,
         "put(" + name + "(cells + t, x)); put(" + name + "((unsigned*)cells + t, unsigned(z))); __syncthreads(); " +
             name + "(cells + t % 4, x); __syncthreads(); put(cells[t]);"});
  };
  for (const std::string scope : {"", "_block", "_system"}) {
    add("atomicAdd" + scope, "old + x", "ct.atomic_add; in a lifted sum, one for each tile");
    add("atomicSub" + scope, "old - x", "ct.atomic_add of -x");
    add("atomicMin" + scope, "the smaller of old and x", "ct.atomic_min");
    add("atomicMax" + scope, "the larger of old and x", "ct.atomic_max");
    add("atomicAnd" + scope, "old & x", "ct.atomic_and");
    add("atomicOr" + scope, "old | x", "ct.atomic_or");
    add("atomicXor" + scope, "old ^ x", "ct.atomic_xor");
    const auto alone = [&](const std::string& name, const std::string& arguments) {
      return ("put(" + name).append(scope).append("((unsigned*)cells + t, ").append(arguments) + ")); put(cells[t]);";
    };
    section.rows.insert(
        section.rows.end(),
        {{"atomicExch" + scope + "(address, x)", "Stores x, and gives the old value.", "ct.atomic_xchg", 0,
          alone("atomicExch", "unsigned(x)")},
         {"atomicCAS" + scope + "(address, expected, x)",
          "Stores x if the old value is the expected one, and gives the old value.", "ct.atomic_cas", 0,
          alone("atomicCAS", "unsigned(cells[t]) + (t & 1), unsigned(x)")},
         {"atomicInc" + scope + "(address, limit)", "Counts up, and wraps to 0 past the limit. Gives the old value.",
          "a loop round ct.atomic_cas", 0, alone("atomicInc", "unsigned(x)")},
         {"atomicDec" + scope + "(address, limit)", "Counts down, and wraps to the limit at 0. Gives the old value.",
          "a loop round ct.atomic_cas", 0, alone("atomicDec", "unsigned(x)")}});
  }
  section.rows.push_back({"cuda::atomic_ref<T, scope>(object)",
                          "Atomic loads, stores, exchanges and fetch_ operations on an object in memory.",
                          "the ct.atomic_ function of each operation", 0,
                          "cuda::atomic_ref<int, cuda::thread_scope_device> at(cells[t]); put(at.fetch_max(x)); "
                          "put(at.compare_exchange_strong(x, z)); put(x); at += 3; put(at.load());"});
  return section;
}

Section synchronisation() {
  const std::string order = "program order, held by a sync between the accesses that depend on each other";
  const std::string count = "ct.sum of the votes";
  const auto exchange = [](const std::string& wait, const std::string& partner) {
    return "__shared__ int staged[64]; staged[t] = x; " + wait + "; put(staged[" + partner + "]);";
  };
  Section section{
      Category::Sync,
      "int",
      {"reduction", "stencil", "gemm", "transpose"},
      {{"__syncthreads()", "Waits for all threads of the block, and shows them each other's writes.", order, 0,
        exchange("__syncthreads()", "63 - t")},
       {"__syncthreads_count(vote)", "A barrier that gives the number of threads that vote for it.", count, 0,
        "__syncthreads_count(x > 5)"},
       {"__syncthreads_and(vote)", "A barrier that tells whether all threads vote for it.", count, 0,
        "put(__syncthreads_and(t != 40)); put(__syncthreads_and(t + 1));"},
       {"__syncthreads_or(vote)", "A barrier that tells whether any thread votes for it.", count, 0,
        "put(__syncthreads_or(t == 40)); put(__syncthreads_or(t > 70));"},
       {"__syncwarp(mask)", "Waits for the lanes of the mask, and shows them each other's writes.", order, 0,
        exchange("if (lane < 16) __syncwarp(0xffff); __syncwarp()", "t ^ 9")},
       {"__nanosleep(time)", "Lets the thread rest for about that many nanoseconds.", "nothing", 0,
        "__nanosleep(20); put(x);"},
       {"cuda::barrier<cuda::thread_scope_block>",
        "A barrier in shared memory, at which threads arrive and later wait.", "a block barrier at each arrive", 0,
        "__shared__ cuda::barrier<cuda::thread_scope_block> gate; if (t == 0) init(&gate, 64); __syncthreads(); " +
            exchange("auto token = gate.arrive(); gate.wait(cuda::std::move(token))", "63 - t")}}};
  for (const auto& [suffix, whom] : {std::pair("", "the device"), std::pair("_block", "its block"),
                                     std::pair("_system", "the device and the host")}) {
    const std::string call = std::string("__threadfence") + suffix + "()";
    section.rows.push_back({call, std::string("Orders the thread's accesses as ") + whom + " can see them.",
                            "the kernel's atomics become acquire-release", 0,
                            "cells[t] = x; " + call + "; put(atomicAdd(cells + t, 1));"});
  }
  return section;
}

Section memory() {
  Section section{Category::Memory, "int", {"elementwise", "gather", "gemm"}, {}};
  const std::string load = "ct.load or ct.gather; the hint is dropped";
  for (const auto& [name, how] :
       {std::pair("__ldg", "through the read-only cache"), std::pair("__ldca", "cached at all levels"),
        std::pair("__ldcg", "cached in L2 only"), std::pair("__ldcs", "as data that is used once"),
        std::pair("__ldlu", "for the last time"), std::pair("__ldcv", "afresh, past any cached copy")})
    section.rows.push_back({std::string(name) + "(address)", std::string("Loads ") + how + ".", load, 0,
                            std::string(name) + "(cells + (t ^ 5))"});
  for (const auto& [name, how] :
       {std::pair("__stwb", "with write-back"), std::pair("__stcg", "cached in L2 only"),
        std::pair("__stcs", "as data that is used once"), std::pair("__stwt", "through to memory")})
    section.rows.push_back({std::string(name) + "(address, x)", std::string("Stores ") + how + ".",
                            "ct.store or ct.scatter; the hint is dropped", 0,
                            std::string(name) + "(cells + (t ^ 5), x); __syncthreads(); put(cells[t]);"});
  const std::string copy = "a gather and a scatter, at once";
  const std::string staged = "__shared__ __align__(16) int staged[64]; ";
  const std::string shown = " __syncthreads(); put(staged[63 - t]);";
  section.rows.insert(
      section.rows.end(),
      {{"__pipeline_memcpy_async(to, from, bytes, zeros)",
        "Starts a copy of 4, 8 or 16 bytes to shared memory, of which the last are zeros.", copy, 0,
        staged + "if (t < 16) __pipeline_memcpy_async(staged + 4 * t, cells + 4 * t, 16, 4); " +
            "__pipeline_commit(); __pipeline_wait_prior(0);" + shown},
       {"cuda::memcpy_async(to, from, bytes, pipeline)", "Starts a copy that a pipeline or a barrier waits for.", copy,
        0,
        staged + "auto pipe = cuda::make_pipeline(); pipe.producer_acquire(); if (t < 32) " +
            "cuda::memcpy_async(staged + 2 * t, cells + 2 * t, cuda::aligned_size_t<8>(8), pipe); " +
            "pipe.producer_commit(); cuda::pipeline_consumer_wait_prior<0>(pipe);" + shown},
       {"cuda::make_pipeline(block, &state)", "A queue of stages that all threads of the block fill and consume.",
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
