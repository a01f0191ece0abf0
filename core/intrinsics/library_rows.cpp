// Cooperative groups, CUB and WMMA.
#include "core/intrinsics/sections.h"

namespace tilescope::intrinsics {
namespace {

const char* const reduction = "ct.sum, ct.min or ct.max when lifted; otherwise xor shuffles";
const char* const scan = "ct.cumsum or ct.scan when lifted; otherwise shuffles";

Section groups() {
  const std::string block = "auto block = cg::this_thread_block(); ";
  const auto tile = [&](int size) {
    return block + "auto tile = cg::tiled_partition<" + std::to_string(size) + ">(block); ";
  };
  // A part of each warp, an eighth of it, and both warps.
  const auto onEach = [&](const std::string& call) {
    return "if (x > 5) { auto tile = cg::coalesced_threads(); y = " + call + "; } put(y); { " + tile(4) + "put(" +
           call + "); } { " + tile(64) + "put(" + call + "); }";
  };
  const std::string places = "part.thread_rank() + 64 * part.size() + 4096 * part.meta_group_rank() + 262144 * "
                             "part.meta_group_size()";
  return {
      Category::Groups,
      "int",
      {"reduction", "scan", "normalization"},
      {{"cg::this_thread_block()", "The group of all threads in the block. Its sync() is __syncthreads().", "the tile",
        0, block + "const cg::thread_group& any = block; any.sync(); put(int(any.size() * 64 + any.thread_rank()));"},
       {"cg::this_grid()",
        "The group of all threads in the grid. Its ranks and sizes can be converted, but its sync() cannot.",
        "ct.bid and ct.num_blocks", 0, "int(cg::this_grid().size() * 64 + cg::this_grid().thread_rank())"},
       {"cg::tiled_partition<N>(parent)", "Splits the parent into groups of N consecutive threads.",
        "a dimension of the tile when lifted", 0,
        tile(16) + "auto part = cg::tiled_partition<4>(tile); put(" + places +
            "); auto sized = cg::tiled_partition(block, 8); sized.sync(); put(int(sized.thread_rank()));"},
       {"cg::thread_block_tile<N>", "A group of N consecutive threads, with shuffles and votes by rank.",
        "the same as the warp shuffles and votes", 0,
        tile(8) + "put(tile.shfl(x, 5)); put(tile.shfl_up(x, 2)); put(tile.shfl_down(make_int2(y, x), 3).y); " +
            "put(tile.shfl_xor(x > 5, 6)); put(tile.ballot(x > 5)); put(tile.any(t == 9) + 2 * tile.all(t != 20)); " +
            "put(tile.match_any(x & 1));"},
       {"cg::coalesced_threads()", "The group of the warp's currently active threads.",
        "a ballot of the active lanes, and gathers from scratch memory", 0,
        "int4 got{}; if (x > 5) { auto part = cg::coalesced_threads(); got = {int(" + places +
            "), part.shfl(x, 2), part.shfl_down(x, 1) ^ part.shfl_up(x, 3), int(part.ballot(y > 5))}; } put(got);"},
       {"cg::binary_partition(parent, side)", "Splits a group in two by a predicate.", "a ballot", 0,
        tile(32) + "auto part = cg::binary_partition(tile, x > 5); put(" + places +
            "); put(cg::reduce(part, x, cg::plus<int>()));"},
       {"cg::labeled_partition(parent, label)", "Splits a group into subgroups of threads that have the same label.",
        "a ballot for each bit of the label", 0,
        tile(16) + "auto part = cg::labeled_partition(tile, x & 3); put(" + places +
            "); put(cg::reduce(part, x, cg::greater<int>()));"},
       {"cg::reduce(group, x, op)", "Reduces x across the group, and returns the result to every thread.", reduction, 0,
        onEach("cg::reduce(tile, x, cg::less<int>()) + cg::reduce(tile, x, [](int a, int b) { return a ^ b; })")},
       {"cg::inclusive_scan(group, x, op)", "The prefix reduction of x up to and including this thread.", scan, 0,
        onEach("cg::inclusive_scan(tile, unsigned(x))")},
       {"cg::exclusive_scan(group, x, op)",
        "The prefix reduction of x over the preceding threads; the first thread gets 0.", scan, 0,
        onEach("cg::exclusive_scan(tile, unsigned(x)) + cg::exclusive_scan(tile, x, cg::greater<int>())")},
       {"cg::reduce_update_async(group, total, x, op)",
        "Reduces x across the group, and atomically updates total with the result.", "a reduction and an atomic", 0,
        tile(16) + "cuda::atomic_ref<int, cuda::thread_scope_block> total(cells[1]); " +
            "cg::reduce_update_async(tile, total, x & 255, cg::plus<int>()); block.sync(); put(cells[t]);"},
       {"cg::invoke_one_broadcast(group, function)",
        "One thread calls the function, and every thread receives its result.", "a masked call and a broadcast", 0,
        tile(8) + "put(cg::invoke_one_broadcast(tile, [&] { return t / 8; }));"},
       {"cg::memcpy_async(group, to, from, bytes)",
        "Starts an asynchronous copy by the whole group; cg::wait waits for it.", "a synchronous gather and scatter", 0,
        block + "__shared__ int staged[64]; staged[t] = 0; block.sync(); cg::memcpy_async(block, staged, cells + 3, " +
            "50 * sizeof(int)); cg::wait(block); put(staged[63 - t]);"}}};
}

Section cub() {
  const auto with = [](const std::string& type, const std::string& count, const std::string& slot) {
    return "typedef cub::" + type + " Step; __shared__ Step::TempStorage room[" + count + "]; Step step(room[" + slot +
           "]); ";
  };
  const auto block = [&](const std::string& type) { return with(type, "1", "0"); };
  // It is associative, but does not commute.
  const std::string later = "auto later = [](unsigned a, unsigned b) { return b & 1 ? b : a; }; ";
  const std::string items = "unsigned items[3] = {x, y, z}; ";
  const std::string mixed = "put(items[0] + 3 * items[1] + 7 * items[2]); ";
  return {
      Category::Cub,
      "unsigned",
      {"reduction", "scan", "normalization"},
      {{"cub::BlockReduce<T, THREADS>",
        "Sum and Reduce reduce one value or array per thread across the block; thread 0 gets the result.", reduction, 0,
        block("BlockReduce<unsigned, 64>") + later + items +
            "const auto show = [&](unsigned sum) { put(t == 0 ? sum : 0); __syncthreads(); }; show(step.Sum(x)); " +
            "show(step.Sum(items)); show(step.Sum(x, 37)); show(step.Reduce(x, later, 37)); " +
            "show(step.Reduce(x, cuda::maximum<>()));"},
       {"cub::WarpReduce<T, LANES>",
        "Sum and Reduce reduce one value per lane across the warp; the first lane gets the result.", reduction, 0,
        with("WarpReduce<unsigned, 16>", "4", "t / 16") + later +
            "y = step.Sum(x); put(t % 16 == 0 ? y : 0); y = step.Reduce(x, later, 11); put(t % 16 == 0 ? y : 0);"},
       {"cub::BlockScan<T, THREADS>", "Block-wide inclusive and exclusive scans of one value or array per thread.",
        scan, 0,
        block("BlockScan<unsigned, 64>") + later + items +
            "step.InclusiveSum(x, y); put(y); __syncthreads(); step.ExclusiveSum(x, y, z); put(y + z); " +
            "__syncthreads(); step.ExclusiveScan(x, y, 6u, later); put(y); __syncthreads(); " +
            "step.InclusiveScan(items, items, later); " + mixed +
            "__syncthreads(); auto carry = [&](unsigned total) { return total / 2; }; " +
            "step.ExclusiveSum(items, items, carry); " + mixed},
       {"cub::WarpScan<T, LANES>", "Warp-wide inclusive and exclusive scans of one value per lane.", scan, 0,
        with("WarpScan<unsigned, 8>", "8", "t / 8") + later +
            "step.InclusiveSum(x, y, z); put(y); put(z); step.ExclusiveScan(x, y, 6u, later); put(y); " +
            "put(step.Broadcast(x, 3));"},
       {"cub::BlockLoad<T, THREADS, ITEMS, ALGORITHM>",
        "Loads a contiguous range of memory, with ITEMS elements per thread.", "gathers", 0,
        block("BlockLoad<unsigned, 64, 3, cub::BLOCK_LOAD_WARP_TRANSPOSE>") + items +
            "step.Load(cells, items, 62, 9u); " + mixed + "cub::LoadDirectStriped<16>(t % 16, cells, items); " + mixed},
       {"cub::BlockStore<T, THREADS, ITEMS, ALGORITHM>",
        "Stores ITEMS elements per thread to a contiguous range of memory.", "scatters", 0,
        block("BlockStore<unsigned, 64, 3, cub::BLOCK_STORE_TRANSPOSE>") + items +
            "step.Store(cells, items, 61); __syncthreads(); put(cells[t]);"},
       {"cub::WarpLoad<T, ITEMS, ALGORITHM, LANES>",
        "Loads a contiguous range of memory, with ITEMS elements per lane.", "gathers", 0,
        with("WarpLoad<unsigned, 3, cub::WARP_LOAD_STRIPED, 16>", "4", "t / 16") + items + "step.Load(cells, items); " +
            mixed},
       {"cub::WarpStore<T, ITEMS, ALGORITHM, LANES>", "Stores ITEMS elements per lane to a contiguous range of memory.",
        "scatters", 0,
        with("WarpStore<unsigned, 3, cub::WARP_STORE_DIRECT, 8>", "8", "t / 8") + items +
            "step.Store(cells + t / 8 * 8, items, 7); __syncthreads(); put(cells[t]);"},
       {"cub::BlockExchange<T, THREADS, ITEMS>", "Converts between striped and blocked arrangements of items.",
        "a scatter and a gather in scratch memory", 0,
        block("BlockExchange<unsigned, 64, 3>") + items + "step.StripedToBlocked(items, items); " + mixed}}};
}

Section tensorCores() {
  const char* const mma = "ct.mma, batched over the warps";
  const auto products = [](const std::vector<std::string>& kinds) {
    std::string code;
    for (const std::string& kind : kinds) code += "put(product<" + kind + ">()); ";
    return code.substr(0, code.size() - 1);
  };
  const std::string sum = "wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum; ";
  return {
      Category::TensorCore,
      "float",
      {"gemm", "attention", "convolution"},
      {{"wmma::fragment<use, M, N, K, T, layout>",
        "A matrix that is distributed across a warp; each lane holds the elements x[i].",
        "a tile for each x[i], in the layout of sm_90", 0,
        "put(layouts<16, 16, 16, half, float>()); put(layouts<32, 8, 16, half, half>()); "
        "put(layouts<8, 32, 16, __nv_bfloat16, float>()); put(layouts<16, 16, 16, signed char, int>()); "
        "put(layouts<8, 32, 16, unsigned char, int>()); put(layouts<32, 8, 16, unsigned char, int>()); "
        "put(layouts<16, 16, 8, wmma::precision::tf32, float>()); put(layouts<8, 8, 4, double, double>());"},
       {"wmma::fill_fragment(fragment, x)", "Sets every element of the fragment to x.", "constant or broadcast tiles",
        0, sum + "wmma::fill_fragment(sum, 2.5f); put(sum.x[0] + sum.x[sum.num_elements - 1]);"},
       {"wmma::load_matrix_sync(fragment, from, stride)",
        "Loads a fragment from a matrix whose leading dimension is stride.", "gathers", 0,
        products({"16, 16, 16, half, float, wmma::col_major, wmma::row_major"})},
       {"wmma::store_matrix_sync(to, fragment, stride, layout)",
        "Stores a fragment in row-major or column-major order.", "scatters", 0,
        products({"8, 32, 16, half, half, wmma::col_major, wmma::col_major"})},
       {"wmma::mma_sync(d, a, b, c)", "d = a * b + c, on tensor cores.", mma, 0,
        products({"16, 16, 16, half, float", "32, 8, 16, __nv_bfloat16, float", "16, 16, 16, signed char, int",
                  "8, 32, 16, unsigned char, int", "16, 16, 8, wmma::precision::tf32, float",
                  "8, 8, 4, double, double"})},
       {"wmma::__float_to_tf32(x)", "x rounded to 10 mantissa bits, ties away from zero.", helper}}};
}

} // namespace

Sections librarySections() { return {groups(), cub(), tensorCores()}; }

} // namespace tilescope::intrinsics
