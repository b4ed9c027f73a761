// A kind of quantiser is one function, which is a layer's in all but what it gives. To
// add one, put a file in this folder with a function NAME_quantiser, and a line in this list.
#pragma once

#include "nn/layer.hpp"

// clang-format off
#define VQ_EACH_QUANTISER(ENTRY) \
  ENTRY(fsq) \
  ENTRY(nearest) \
  ENTRY(residual) \
  ENTRY(sign)
// clang-format on

namespace vqmorph {

/// What a quantiser makes of latents. Each pixel of their map is one latent.
struct Quantised {
  Value* output = nullptr;
  View<Code> codes;    ///< `stages` for each latent.
  Index codebook = 0;  ///< Each code is less than this.
  Index stages = 1;
  Mean latent_error{};     ///< The mean square of what rounding changed.
  double loss_weight = 0;  ///< Of that in the loss, whose gradient the quantiser gives.
  /// stages x codebook x the latents' channels. The output is the sum of a vector from each stage.
  std::function<std::vector<float>(const Weights&)> vectors{};
  Value* compared = nullptr;     ///< The latents as they are rounded, after any scaling.
  View<const float> searched{};  ///< If each code is of the nearest to those among these vectors.
};

#define VQ_DECLARE(name) Quantised name##_quantiser(const Layer& layer);
VQ_EACH_QUANTISER(VQ_DECLARE)
#undef VQ_DECLARE

}  // namespace vqmorph
