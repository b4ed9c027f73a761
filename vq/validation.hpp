#pragma once

#include <cstdint>
#include <span>

#include "vq/training_step.hpp"

namespace vqmorph {

struct CodeUse {
  Index used = 0;
  /// The exponential of the codes' entropy: how many are in use, weighted by how evenly.
  double perplexity = 0;
};

CodeUse code_use(std::span<const Code> codes);

struct Validation {
  double mse = 0;  ///< Per pixel, not divided by the variance.
  CodeUse codes;
};

/// Runs the given stamps forward through the model as it stands.
Validation validate(const TrainingStep& model, const Examples& examples,
                    std::span<const std::int32_t> rows);

}  // namespace vqmorph
