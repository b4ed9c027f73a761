// The VQ-VAE of Cheng et al. 2021.
#include <cmath>

#include "vq/architecture.hpp"

namespace vqmorph {
namespace {

using enum LayerKind;

Architecture paper_encoder(const NetworkConfig& config) {
  Architecture encoder{{config.stamp.side, config.stamp.bands},
                       {{"encoder.down1", kConv, 4, 2, config.width / 2, true},
                        {"encoder.down2", kConv, 4, 2, config.width, true},
                        {"encoder.down3", kConv, 4, 2, config.width, true},
                        {"encoder.mix", kConv, 3, 1, config.width, false}}};
  encoder.add_residual_stack("encoder", config.residual_blocks, config.residual_width);
  encoder.layers.push_back({"encoder.latent", kConv, 1, 1, config.code_dim, false});
  return encoder;
}

Architecture paper_decoder(const NetworkConfig& config) {
  Architecture decoder{paper_encoder(config).output(),
                       {{"decoder.mix", kConv, 3, 1, config.width, false}}};
  decoder.add_residual_stack("decoder", config.residual_blocks, config.residual_width);
  decoder.layers.push_back({"decoder.up1", kTransposedConv, 4, 2, config.width, true});
  decoder.layers.push_back({"decoder.up2", kTransposedConv, 4, 2, config.width / 2, true});
  decoder.layers.push_back({"decoder.up3", kTransposedConv, 4, 2, config.stamp.bands, false});
  return decoder;
}

/// As in Sonnet: uniform, with vectors of about unit length.
NamedArray uniform_codebook(const NetworkConfig& config, Random random) {
  NamedArray codebook{kCodebook, {config.codebook, config.code_dim}, {}};
  const double limit = std::sqrt(3.0 / static_cast<double>(config.code_dim));
  for (Index i = 0; i < config.codebook * config.code_dim; ++i) {
    codebook.values.push_back(static_cast<float>(random.uniform(-limit, limit)));
  }
  return codebook;
}

}  // namespace

const ModelFamily kVqVae{.name = "vqvae",
                         .encoder = paper_encoder,
                         .decoder = paper_decoder,
                         .codebook = uniform_codebook};

}  // namespace vqmorph
