#include "cluster/class_tree.hpp"

#include <queue>

namespace vqmorph {
namespace {

bool is_tip(const ClassTree& nodes, Index node) {
  return node + 1 == std::ssize(nodes) || nodes[node + 1].parent != node;
}

}  // namespace

ClassTree list_binary_tree(Index root, const std::function<BinaryNode(Index)>& describe) {
  ClassTree nodes;
  for (std::vector<std::pair<Index, Index>> pending{{root, -1}}; !pending.empty();) {
    const auto [node, parent] = pending.back();
    pending.pop_back();
    const auto [described, left, right] = describe(node);
    if (left >= 0) {
      pending.insert(pending.end(), {{right, std::ssize(nodes)}, {left, std::ssize(nodes)}});
    }
    nodes.push_back(described);
    nodes.back().parent = parent;
  }
  return nodes;
}

void number_classes(ClassTree& tree) {
  for (Index node = 0, next = 1; node < std::ssize(tree); ++node) {
    tree[node].first_cluster = next;
    tree[node].classes = is_tip(tree, node) ? 1 : 0;
    next += tree[node].classes;
  }
  for (Index node = std::ssize(tree) - 1; node > 0; --node) {
    tree[tree[node].parent].classes += tree[node].classes;
  }
}

ClassTree top_of(const ClassTree& tree, Index most_tips) {
  std::vector<std::vector<Index>> children(tree.size());
  for (Index node = 1; node < std::ssize(tree); ++node) {
    children[tree[node].parent].push_back(node);
  }
  std::vector<bool> open(tree.size());
  std::priority_queue<std::pair<Index, Index>> largest;
  largest.emplace(tree.front().size, 0);
  for (Index tips = 1; !largest.empty();) {
    const Index node = largest.top().second;
    largest.pop();
    if (const Index more = std::ssize(children[node]) - 1; more > 0 && tips + more <= most_tips) {
      open[node] = true;
      tips += more;
      for (const Index child : children[node]) {
        largest.emplace(tree[child].size, child);
      }
    }
  }
  ClassTree top;
  std::vector<Index> places(tree.size());
  for (Index node = 0; node < std::ssize(tree); ++node) {
    if (node == 0 || open[tree[node].parent]) {
      places[node] = std::ssize(top);
      top.push_back(tree[node]);
      top.back().parent = node == 0 ? -1 : places[tree[node].parent];
    }
  }
  return top;
}

}  // namespace vqmorph
