#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "cluster/classify.hpp"

namespace vqmorph {

/// A branch of any method's tree, down to its classes.
struct TreeNode {
  Index parent = -1;
  Index size = 0;
  Index first_cluster = 0;  ///< Its classes are this one and the next `classes` - 1.
  Index classes = 1;
  /// What the method weighs in dividing it: the split's gain, the merge's height, or d_rot's drop.
  double value = NAN;
  /// The least gain, the height of the cut, or the branch's d_rot.
  double threshold = NAN;
  std::string reason{};  ///< Why it was divided no further, or no further by the same rule.
};

/// Each node comes before its children, and those run from left to right.
std::vector<TreeNode> class_tree(const Classes& classes, const ClusterOptions& options);

/// The top of a tree, with at most this many tips. The largest branches are opened first.
std::vector<TreeNode> top_of(const std::vector<TreeNode>& tree, Index most_tips);

}  // namespace vqmorph
