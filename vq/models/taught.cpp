// The default recipe's network. docs/recipe.md gives the reasons.
#include "base/traits.hpp"
#include "vq/architecture.hpp"

namespace vqmorph {
namespace {

using enum LayerKind;

constexpr Index kCodeSide = 8;

Index latent_count(const NetworkConfig& config) { return kCodeSide * kCodeSide * config.code_dim; }

Architecture taught_backbone(const NetworkConfig& config) {
  const Index width = config.backbone_width;
  return {{kMaxViewSide, 2},
          {{"backbone.down1", kConv, 4, 2, width, true},
           {"backbone.down2", kConv, 4, 2, 2 * width, true},
           {"backbone.mix2", kConv, 3, 1, 3 * width, true},
           {"backbone.down3", kConv, 4, 2, 4 * width, true},
           {"backbone.mix3", kConv, 3, 1, 4 * width, true},
           {"backbone.down4", kConv, 4, 2, 6 * width, true},
           {"backbone.features", kDense, 1, 1, 12 * width, true},
           {"backbone.views", kRings, 1, 1, 1}}};
}

Architecture taught_predictor(const NetworkConfig& config) {
  return {taught_backbone(config).output(), {{"predictor.traits", kDense, 1, 1, kTraitCount}}};
}

Architecture taught_novelty(const NetworkConfig& config) {
  const MapShape features = taught_backbone(config).output();
  return {features, {{kWhitening, kDense, 1, 1, features.channels}}};
}

Architecture taught_colour(const NetworkConfig& config) {
  return {{config.stamp.side, config.stamp.bands},
          {{"colour.rings", kRings, 1, 1, kColourRings},
           {kColourProjection, kDense, kCodeSide, 1, latent_count(config)}}};
}

Architecture taught_encoder(const NetworkConfig& config) {
  return {
      taught_backbone(config).output(),
      {{kProjection, kDense, kCodeSide, 1, latent_count(config), false, config.learn_projection},
       {"encoder.normalise", kNormalise}}};
}

/// The contrastive loss compares the codes themselves.
Architecture taught_head(const NetworkConfig& config) {
  return {taught_encoder(config).output(), {{"head.normalise", kNormalise}}};
}

}  // namespace

const ModelFamily kTaught{.name = "taught",
                          .encoder = taught_encoder,
                          .decoder = global_decoder,
                          .codebook = corner_codebook,
                          .head = taught_head,
                          .backbone = taught_backbone,
                          .predictor = taught_predictor,
                          .novelty = taught_novelty,
                          .colour = taught_colour,
                          .encoder_start = Initialiser::kHe,
                          .sees_views = true};

}  // namespace vqmorph
