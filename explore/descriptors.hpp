// A galaxy's code, probabilities and measurements as one short vector, in which searching,
// labelling, the map and `anomaly` all work. docs/exploring.md gives the reasons.
#pragma once

#include <span>
#include <vector>

#include "io/results/codes_file.hpp"

namespace vqmorph {

/// A row for each galaxy.
struct Descriptors {
  Index length = 0;
  std::vector<float> values{};

  [[nodiscard]] Index rows() const { return length == 0 ? 0 : std::ssize(values) / length; }
  [[nodiscard]] std::span<const float> row(Index i) const {
    return std::span(values).subspan(i * length, length);
  }
  [[nodiscard]] Descriptors select(std::span<const Index> chosen) const;
  /// The product of each row with this vector.
  [[nodiscard]] std::vector<float> along(std::span<const float> direction) const;
};

/// What makes descriptors. It is fitted to a sample, and then describes each galaxy on its own.
struct DescriptorSpace {
  /// The codes' principal components, which come first.
  static constexpr Index kCodeAxes = 32;
  static constexpr Index kMaxAlphabet = 256;
  static constexpr Index kTraits = 13;
  static constexpr Index kMeasurements = 7;
  /// A column's least and greatest value, its mean, and its weight over its deviation.
  static constexpr Index kScalingLength = 4;

  Index positions = 0;
  Index alphabet = 0;             ///< A power of two. Larger codes are folded into it.
  std::vector<float> axes{};      ///< positions x alphabet x kCodeAxes. A code's rows are summed.
  std::vector<float> scalings{};  ///< For each column that follows the code's.

  /// A column that the sample lacks gets no weight.
  static DescriptorSpace fit(const io::CodesFile& sample, bool with_measurements);

  [[nodiscard]] Index length() const { return kCodeAxes + std::ssize(scalings) / kScalingLength; }
  /// A value that is missing counts as the sample's mean.
  [[nodiscard]] Descriptors describe(const io::CodesFile& galaxies) const;
  /// The same at a length of 1, so that a product of two is their cosine similarity.
  [[nodiscard]] Descriptors directions(const io::CodesFile& galaxies) const;
};

/// Rocchio's query: towards the examples' mean, and away from the counter-examples'. Its length is
/// 1.
std::vector<float> query_direction(const Descriptors& examples, const Descriptors& unlike);

}  // namespace vqmorph
