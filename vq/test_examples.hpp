// What the checks of a model run on. They must not depend on how kind the user's data are.
#pragma once

#include "base/named_array.hpp"
#include "base/random.hpp"
#include "vq/config.hpp"

namespace vqmorph {

/// Blobs of many sizes on noise, with random numbers and perhaps targets.
struct TestExamples {
  TestExamples(const NetworkConfig& network, Index count, bool with_targets, Random& random);

  operator Examples() const { return {stamps, numbers, targets}; }

  std::vector<float> stamps;
  std::vector<float> numbers;
  std::vector<float> targets;
};

/// The first weights of a run, but with biases, so that leaving one out would show. Every type
/// holds them exactly.
Weights test_weights(const NetworkConfig& network, Random& random);

}  // namespace vqmorph
