// The contrast recipe's network. docs/contrast.md gives the reasons.
#include <bit>

#include "vq/architecture.hpp"

namespace vqmorph {
namespace {

using enum LayerKind;

Architecture contrastive_encoder(const NetworkConfig& config) {
  constexpr Index kViewSide = 32;
  constexpr Index kRingCount = 3;
  constexpr Index kCodeSide = 8;
  // A random projection keeps the angles between features, which one that learns would distort.
  return {{kViewSide, config.stamp.bands},
          {{"encoder.down1", kConv, 4, 2, config.width / 2, true},
           {"encoder.down2", kConv, 4, 2, config.width, true},
           {"encoder.mix", kConv, 3, 1, config.width, true},
           {"encoder.rings", kRings, 1, 1, kRingCount},
           {"encoder.projection", kDense, kCodeSide, 1, kCodeSide * kCodeSide * config.code_dim,
            false, config.learn_projection},
           {"encoder.centre", kCentre},
           {"encoder.normalise", kNormalise}}};
}

Architecture contrastive_head(const NetworkConfig& config) {
  return {contrastive_encoder(config).output(),
          {{"head.hidden", kDense, 1, 1, 256, true},
           {"head.point", kDense, 1, 1, 64, false},
           {"head.normalise", kNormalise}}};
}

}  // namespace

Architecture global_decoder(const NetworkConfig& config) {
  return {config.model->encoder(config).output(),
          {{"decoder.map", kDense, 4, 1, 16 * (config.width / 2), true},
           {"decoder.up1", kTransposedConv, 4, 2, config.width / 2, true},
           {"decoder.up2", kTransposedConv, config.stamp.side / 8, config.stamp.side / 8,
            config.stamp.bands, false}}};
}

NamedArray corner_codebook(const NetworkConfig& config, Random random) {
  constexpr double kMeanMagnitude = 0.8;  // Of a unit normal.
  NamedArray codebook{kCodebook, {config.codebook, config.code_dim}, {}};
  const auto bits =
      static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(config.codebook - 1)));
  for (Index k = 0; k < config.codebook; ++k) {
    for (Index d = 0; d < config.code_dim; ++d) {
      const bool set = (static_cast<std::uint64_t>(k) >> static_cast<unsigned>(d % bits)) % 2 == 1;
      const double corner = set ? kMeanMagnitude : -kMeanMagnitude;
      codebook.values.push_back(
          static_cast<float>(bits <= config.code_dim ? corner : random.normal()));
    }
  }
  return codebook;
}

const ModelFamily kContrastive{.name = "contrastive",
                               .encoder = contrastive_encoder,
                               .decoder = global_decoder,
                               .codebook = corner_codebook,
                               .head = contrastive_head,
                               .encoder_start = Initialiser::kHe,
                               .sees_views = true};

}  // namespace vqmorph
