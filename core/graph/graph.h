#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tilescope::graph {

/// What a node's colour says.
enum class Role { Compute, Global, Shared, Local, Constant, Tile, Collective, Sync, Control, Collapsed };

/// "shared memory"
std::string_view roleName(Role role);
/// 0xRRGGBB, from a palette that the colour-blind can tell apart. It is for outlines; fills are a wash of it.
uint32_t roleColour(Role role);

constexpr int noCluster = -1;

struct Node {
  std::string title;  ///< "load A[row * K + k]"
  std::string detail; ///< A second, quieter line: "a: f32, by x y". May be empty.
  Role role = Role::Compute;
  bool isUniform = false; ///< The same for every thread, or a scalar among tiles.
  int cluster = noCluster;
  std::vector<int> lines;    ///< Of the user's file, ascending.
  int standsFor = noCluster; ///< The cluster that a Collapsed node hides.
};

struct Edge {
  enum class Kind {
    Data,
    Carried, ///< Into the next iteration of a loop.
    Order    ///< No value passes: program order, or memory that is written and then read.
  };

  int from = 0;
  int to = 0;
  Kind kind = Kind::Data;

  auto operator<=>(const Edge&) const = default;
};

/// A region, or a run of a long one. It stands after its parent.
struct Cluster {
  std::string title;
  int parent = noCluster;
};

/// Nodes are in program order. All text is plain.
struct Graph {
  std::string name;
  std::vector<Node> nodes;
  std::vector<Edge> edges;
  std::vector<Cluster> clusters;
};

/// Sorts the edges, and leaves at most one from a node to another, the strongest.
void tidyEdges(Graph& graph);
/// Merges ascending lists of lines or nodes.
void mergeInto(std::vector<int>& into, const std::vector<int>& numbers);
/// The roles that occur, in order, for a legend.
std::vector<Role> rolesIn(const Graph& graph);

} // namespace tilescope::graph
