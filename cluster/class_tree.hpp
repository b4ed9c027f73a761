#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "base/index.hpp"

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
  std::string reason{};  ///< Why it was divided no further, or by another rule.
};

/// Each node comes before its children, and those run from left to right.
using ClassTree = std::vector<TreeNode>;

/// A node of a binary tree, and the numbers of its children if it has any.
struct BinaryNode {
  TreeNode node;
  Index left = -1;
  Index right = -1;
};

/// Lists a binary tree from its root, given each node by its number.
ClassTree list_binary_tree(Index root, const std::function<BinaryNode(Index)>& describe);

/// Sets each node's `first_cluster` and `classes`. The tips are the classes.
void number_classes(ClassTree& tree);

/// The top of a tree, with at most this many tips. The largest branches are opened first.
ClassTree top_of(const ClassTree& tree, Index most_tips);

}  // namespace vqmorph
