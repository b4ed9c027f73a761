#pragma once

#include "explore/descriptors.hpp"

namespace vqmorph {

/// Linear discriminant analysis, with the covariance shrunk towards a sphere and the probabilities
/// calibrated by temperature scaling. From a hundred labels it beat logistic and kernel regression.
struct Discriminant {
  static constexpr Index kMaxCategories = 100;

  Index categories = 0;
  std::vector<float> weights{};  ///< For each category, those of a descriptor and then a bias.
  /// For each example, the category that a fit without it, and without its fold, gives.
  std::vector<Index> held_out{};

  /// `labels` has each example's category, and each from 0 to `count` - 1 occurs.
  static Discriminant fit(const Descriptors& examples, std::span<const Index> labels, Index count);

  /// Writes each category's probability.
  void predict(std::span<const float> descriptor, std::span<float> probabilities) const;
};

}  // namespace vqmorph
