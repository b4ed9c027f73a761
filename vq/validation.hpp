#pragma once

#include <cstdint>
#include <span>

#include "vq/autoencoder.hpp"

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
Validation validate(Autoencoder& model, std::span<const float> stamps,
                    std::span<const std::int32_t> rows);

}  // namespace vqmorph
