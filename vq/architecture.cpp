#include "vq/architecture.hpp"

#include <cmath>

#include "base/random.hpp"
#include "nn/weights.hpp"

namespace vqmorph {

Architecture encoder_architecture(const NetworkConfig& config) {
  using enum LayerKind;
  Architecture encoder{{kStampSize, 1},
                       {{"encoder.down1", kConv, 4, 2, config.width / 2, true},
                        {"encoder.down2", kConv, 4, 2, config.width, true},
                        {"encoder.down3", kConv, 4, 2, config.width, true},
                        {"encoder.mix", kConv, 3, 1, config.width, false}}};
  encoder.add_residual_stack("encoder", config.residual_blocks, config.residual_width);
  encoder.layers.push_back({"encoder.latent", kConv, 1, 1, config.code_dim, false});
  return encoder;
}

Architecture decoder_architecture(const NetworkConfig& config) {
  using enum LayerKind;
  Architecture decoder{encoder_architecture(config).output(),
                       {{"decoder.mix", kConv, 3, 1, config.width, false}}};
  decoder.add_residual_stack("decoder", config.residual_blocks, config.residual_width);
  decoder.layers.push_back({"decoder.up1", kTransposedConv, 4, 2, config.width, true});
  decoder.layers.push_back({"decoder.up2", kTransposedConv, 4, 2, config.width / 2, true});
  decoder.layers.push_back({"decoder.up3", kTransposedConv, 4, 2, 1, false});
  return decoder;
}

Weights initial_weights(const NetworkConfig& config, std::uint64_t seed) {
  Weights weights;
  add_initial_weights(weights, encoder_architecture(config), seed);

  NamedArray codebook{kCodebook, {config.codebook, config.code_dim}, {}};
  Random random(mix(seed, kCodebook));
  // As in Sonnet: uniform, with vectors of about unit length.
  const double limit = std::sqrt(3.0 / static_cast<double>(config.code_dim));
  for (Index i = 0; i < config.codebook * config.code_dim; ++i) {
    codebook.values.push_back(static_cast<float>(random.uniform(-limit, limit)));
  }
  weights.push_back(codebook);

  add_initial_weights(weights, decoder_architecture(config), seed);
  return weights;
}

}  // namespace vqmorph
