#include "core/convert/translate.h"
#include "core/graph/collapse.h"
#include "core/graph/dot.h"
#include "core/graph/graphviz.h"
#include "core/graph/ir_graph.h"
#include "core/graph/ir_text.h"
#include "core/graph/layout.h"
#include "tests/support/sources.h"

#include <algorithm>
#include <fmt/format.h>
#include <gmock/gmock.h>

namespace tilescope::graph {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr auto treeSum = R"(__global__ void total(const float *in, float *out, int n) {
  __shared__ float partial[256];
  int t = threadIdx.x;
  partial[t] = in[blockIdx.x * 256 + t];
  __syncthreads();
  for (int s = 128; s > 0; s >>= 1) {
    if (t < s) partial[t] += partial[t + s];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = partial[0];
})";

constexpr auto product = R"(#include <cuda_fp16.h>
__global__ void matmul(const half *A, const half *B, float *C, int M, int N, int K) {
  int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= M || col >= N) return;
  float acc = 0;
  for (int k = 0; k < K; ++k) acc += (float)A[row * K + k] * (float)B[k * N + col];
  C[row * N + col] = acc;
})";

int nodeWith(const Graph& graph, std::string_view start) {
  const auto found = std::ranges::find_if(graph.nodes, [&](const Node& node) { return node.title.starts_with(start); });
  if (found == graph.nodes.end()) throw std::runtime_error(fmt::format("no '{}' in {}", start, toDot(graph)));
  return found - graph.nodes.begin();
}

bool leadsTo(const Graph& graph, int from, int to) {
  return from == to || std::ranges::any_of(graph.edges, [&](const Edge& edge) {
           return edge.from == from && edge.to > from && leadsTo(graph, edge.to, to);
         });
}

bool holds(const Box& outer, const Box& inner) {
  return outer.x <= inner.x && outer.y <= inner.y && outer.x + outer.width >= inner.x + inner.width &&
         outer.y + outer.height >= inner.y + inner.height;
}

Graph longGraph() {
  std::string source = "__global__ void chain(float *v) {\n  float x = v[threadIdx.x];\n";
  for (int line = 0; line < 1000; ++line) source += fmt::format("  x = x * x + {}.5f;\n", line);
  return simtGraph(test::kernelFrom(source + "  v[threadIdx.x] = x;\n}\n"));
}

TEST(IrGraph, ShowsMemorySpacesLinesAndOrder) {
  const Graph graph = simtGraph(test::kernelFrom(treeSum));
  const int load = nodeWith(graph, "load in[block_x * 256 + thread_x]");
  const int store = nodeWith(graph, "store partial[thread_x]");
  EXPECT_EQ(graph.nodes[load].role, Role::Global);
  EXPECT_EQ(graph.nodes[store].role, Role::Shared);
  EXPECT_THAT(graph.nodes[load].lines, Contains(4));
  EXPECT_THAT(graph.edges, Contains(Edge{load, store}));
  EXPECT_THAT(graph.edges, Contains(Edge{store, nodeWith(graph, "barrier"), Edge::Kind::Order}));
}

TEST(IrGraph, TellsUniformFromDivergentAndNestsRegions) {
  const Graph graph = simtGraph(test::kernelFrom(treeSum));
  const Node& loop = graph.nodes[nodeWith(graph, "while ")];
  const Node& branch = graph.nodes[nodeWith(graph, "if thread_x < s")];
  EXPECT_TRUE(loop.isUniform);
  EXPECT_FALSE(branch.isUniform);
  EXPECT_EQ(graph.clusters[branch.cluster].parent, loop.cluster);
  EXPECT_THAT(graph.edges, Contains(testing::Field(&Edge::kind, Edge::Kind::Carried)));
}

TEST(ConfigurationGraph, LeadsFromArraysThroughTilesToArrays) {
  const tile::Program program =
      translate(test::kernelFrom(product), {.block = {16, 16, 1}, .tile = {64, 32, 16}}).program;
  const Graph graph = configurationGraph(program, "matmul");
  const int mma = nodeWith(graph, "mma");
  EXPECT_EQ(graph.nodes[mma].detail, "to 64x32 f32");
  EXPECT_THAT(graph.nodes, Contains(testing::Field(&Node::detail, "tile 64x16 f16")));
  EXPECT_TRUE(leadsTo(graph, nodeWith(graph, "A"), mma) && leadsTo(graph, nodeWith(graph, "B"), mma));
  EXPECT_TRUE(leadsTo(graph, mma, nodeWith(graph, "C")));
  const Graph ops = tileGraph(program, "matmul");
  EXPECT_EQ(ops.nodes[nodeWith(ops, "mma")].role, Role::Collective);
}

TEST(Collapsing, KeepsALongKernelSmallAndEveryNodeWithinReach) {
  const Graph graph = longGraph();
  ASSERT_GT(graph.nodes.size(), 2000);
  ClusterSet collapsed = collapseToFit(graph, 48);
  EXPECT_LE(collapse(graph, collapsed).graph.nodes.size(), 48);

  const std::vector<int> found = findNodes(graph, "+ 777.5");
  ASSERT_EQ(found.size(), 1);
  const CollapsedGraph closed = collapse(graph, collapsed);
  EXPECT_EQ(closed.graph.nodes[closed.nodeOf[found[0]]].role, Role::Collapsed);
  EXPECT_THAT(closed.graph.nodes[closed.nodeOf[found[0]]].lines, Contains(780));
  expandTo(graph, found[0], collapsed);
  const CollapsedGraph opened = collapse(graph, collapsed);
  EXPECT_EQ(opened.graph.nodes[opened.nodeOf[found[0]]].title, graph.nodes[found[0]].title);
  EXPECT_LE(opened.graph.nodes.size(), 100);
}

TEST(Layout, PutsNodesInTheirClustersAndRoutesEdgesTowardsTheirEnds) {
  const Graph graph = simtGraph(test::kernelFrom(treeSum));
  const auto layout = layOut(graph);
  ASSERT_TRUE(layout) << layout.error();
  for (size_t node = 0; node < graph.nodes.size(); ++node) {
    const int cluster = graph.nodes[node].cluster;
    EXPECT_TRUE(cluster == noCluster || holds(layout->clusters[cluster].value(), layout->nodes[node])) << node;
  }
  for (size_t edge = 0; edge < graph.edges.size(); ++edge) {
    const Box& end = layout->nodes[graph.edges[edge].to];
    const Point tip = layout->edges[edge].tip;
    EXPECT_TRUE(holds({end.x - 3, end.y - 3, end.width + 6, end.height + 6}, {tip.x, tip.y})) << edge;
  }
}

TEST(Layout, StopsWhenAsked) {
  const std::stop_source stop;
  stop.request_stop();
  EXPECT_THAT(layOut(longGraph(), stop.get_token()).error(), HasSubstr("cancelled"));
}

TEST(Dot, KeepsTextAsText) {
  const Graph graph{"a\"b", {{"\"]; x -> y \\N &lt; <b>", "é\n\\"}}};
  const auto svg = runGraphviz(toDot(graph), "svg");
  ASSERT_TRUE(svg) << svg.error();
  EXPECT_THAT(*svg, HasSubstr("&quot;]; x &#45;&gt; y \\N &amp;lt; &lt;b&gt;<"));
  EXPECT_THAT(*svg, HasSubstr(">é \\<"));
}

TEST(Listing, LinksEachOpToItsSourceLine) {
  const simt::Kernel kernel = test::kernelFrom(treeSum);
  const auto sourcesOf = [](const Listing& listing, std::string_view words) {
    return listing.sourceLines.at(std::ranges::count(listing.text.substr(0, listing.text.find(words)), '\n'));
  };
  EXPECT_EQ(sourcesOf(listingOf(kernel), "load in["), std::vector{4});
  EXPECT_EQ(sourcesOf(listingOf(kernel), "store out["), std::vector{10});
  EXPECT_THAT(sourcesOf(listingOf(translate(kernel, {.form = Form::Faithful}).program, "total"), "gather @in"),
              Contains(4));
}

TEST(Listing, ComparesWithoutTheNumbersOfValues) {
  EXPECT_EQ(linesMissingFrom({"%1 = a\n%x.2 = b %1\n%3 = c\n"}, {"%x = b %7\n  %8 = c\n"}), std::vector{1});
}

} // namespace
} // namespace tilescope::graph
