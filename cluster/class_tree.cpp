#include "cluster/class_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <queue>

namespace vqmorph {
namespace {

using Nodes = std::vector<TreeNode>;

/// Lists a binary tree from its root. `describe` gives a node, and its children if it has any.
Nodes walk(Index root, auto describe) {
  Nodes nodes;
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

struct Described {
  TreeNode node;
  Index left = -1;
  Index right = -1;
};

Nodes from_hierarchy(const Hierarchy& hierarchy, bool count_given) {
  const std::vector<Index> splits = hierarchy.splits();
  const double threshold = count_given ? NAN : kMinGain;
  return walk(0, [&](Index node) -> Described {
    const Index size = hierarchy.sizes[node];
    if (const Index split = splits[node]; split >= 0) {
      return {{.size = size, .value = hierarchy.gains[split], .threshold = threshold},
              2 * split + 1,
              2 * split + 2};
    }
    const NextSplit next = hierarchy.next.at(node);
    const char* reason = count_given ? "--clusters reached" : "the most classes reached";
    if (!(next.gain > 0)) {
      reason = "nothing to divide";
    } else if (!count_given && next.gain <= kMinGain) {
      reason = "gain under the threshold";
    } else if (!count_given && next.lopsided) {
      reason = "one side too small";
    }
    return {{.size = size, .value = next.gain, .threshold = threshold, .reason = reason}};
  });
}

Nodes from_linkage(const Tree& tree, Index count) {
  const Index last_kept = tree.root() - count + 1;
  const double cut = count > 1 ? tree.merge_at(last_kept + 1).height : NAN;
  return walk(tree.root(), [&](Index node) -> Described {
    if (node < tree.galaxies()) {
      return {{.size = 1, .threshold = cut, .reason = "one galaxy"}};
    }
    const Merge& merge = tree.merge_at(node);
    TreeNode described{.size = merge.size, .value = merge.height, .threshold = cut};
    if (node > last_kept) {
      return {described, merge.left, merge.right};
    }
    described.reason = "merged below the cut";
    return {described};
  });
}

Nodes from_branches(const Classes& classes) {
  std::vector<Index> sizes(classes.count + 1);
  for (const Index cluster : classes.cluster) {
    ++sizes[cluster];
  }
  Nodes nodes;
  std::vector<Index> places;
  for (const Branch& branch : classes.branches) {
    places.push_back(std::ssize(nodes));
    nodes.push_back({.parent = branch.parent < 0 ? -1 : places[branch.parent],
                     .size = branch.size,
                     .value = branch.drop,
                     .threshold = branch.d_rot});
    if (branch.outcome == Outcome::kSplit) {
      continue;
    }
    const std::string reason = branch.outcome == Outcome::kSmallDrop
                                   ? "d_rot drops too little"
                                   : fmt::format("d_rot suggests only {}", branch.suggested);
    nodes.back().reason = reason;
    for (Index i = 0; branch.suggested > 1 && i < branch.suggested; ++i) {
      nodes.push_back(
          {.parent = places.back(), .size = sizes[branch.first_cluster + i], .reason = reason});
    }
  }
  return nodes;
}

bool is_tip(const Nodes& nodes, Index node) {
  return node + 1 == std::ssize(nodes) || nodes[node + 1].parent != node;
}

}  // namespace

Nodes class_tree(const Classes& classes, const ClusterOptions& options) {
  Nodes nodes;
  if (std::holds_alternative<Divisive>(options.method)) {
    nodes = from_hierarchy(classes.hierarchy, options.clusters > 0);
  } else if (std::holds_alternative<Linkage>(options.method)) {
    nodes = from_linkage(classes.tree, classes.count);
  } else {
    nodes = from_branches(classes);
  }
  for (Index node = 0, next = 1; node < std::ssize(nodes); ++node) {
    nodes[node].first_cluster = next;
    nodes[node].classes = is_tip(nodes, node) ? 1 : 0;
    next += nodes[node].classes;
  }
  for (Index node = std::ssize(nodes) - 1; node > 0; --node) {
    nodes[nodes[node].parent].classes += nodes[node].classes;
  }
  return nodes;
}

Nodes top_of(const Nodes& tree, Index most_tips) {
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
  Nodes top;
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
