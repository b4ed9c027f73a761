#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/code_matrix.hpp"
#include "base/random.hpp"

namespace vqmorph::test {

using Numbers = std::vector<double>;

/// Every element within `tolerance` x the largest expected magnitude. NaN fails.
testing::AssertionResult close(const auto& found, const Numbers& expected, double tolerance) {
  if (std::size(found) != expected.size() || expected.empty()) {
    return testing::AssertionFailure() << std::size(found) << " numbers for " << expected.size();
  }
  double scale = 0;
  for (const double value : expected) {
    scale = std::max(scale, std::abs(value));
  }
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const bool near = std::abs(found[i] - expected[i]) <= tolerance * scale;
    if (!near) {
      return testing::AssertionFailure() << "element " << i << " is " << found[i] << ", not "
                                         << expected[i] << " (scale " << scale << ")";
    }
  }
  return testing::AssertionSuccess();
}

/// Multiples of 1/128 in [-1, 1], which every storage type holds exactly.
inline Numbers random_numbers(Index count, Random& random) {
  Numbers values(count);
  for (double& value : values) {
    value = static_cast<double>(random.below(257) - 128) / 128;
  }
  return values;
}

inline CodeMatrix random_codes(Index rows, Index positions, Index alphabet, Random& random) {
  CodeMatrix codes{positions, std::vector<Code>(rows * positions)};
  for (Code& code : codes.values) {
    code = static_cast<Code>(random.below(alphabet));
  }
  return codes;
}

inline int mismatches(const CodeMatrix& codes, Index a, Index b) {
  int count = 0;
  for (Index p = 0; p < codes.positions; ++p) {
    count += static_cast<int>(codes.row(a)[p] != codes.row(b)[p]);
  }
  return count;
}

/// The central difference of `function` by `values[i]`.
double derivative(Numbers& values, Index i, auto function) {
  constexpr double kStep = 1e-6;
  const double original = values[i];
  values[i] = original + kStep;
  const double above = function();
  values[i] = original - kStep;
  const double below = function();
  values[i] = original;
  return (above - below) / (2 * kStep);
}

Numbers finite_gradient(Numbers& values, auto function) {
  Numbers gradient;
  for (Index i = 0; i < std::ssize(values); ++i) {
    gradient.push_back(derivative(values, i, function));
  }
  return gradient;
}

}  // namespace vqmorph::test
