#include "vq/architecture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/random.hpp"
#include "nn/weights.hpp"

namespace vqmorph {
namespace {

using enum LayerKind;

constexpr std::array<Index, 5> kCaeKernels{8, 7, 3, 3, 3};

/// After the CAE's convolution `level`, from 1: half as many at each.
Index cae_channels(const NetworkConfig& config, Index level) {
  return std::max<Index>(config.width >> (level - 1), 1);
}

Architecture cae_encoder(const NetworkConfig& config) {
  Architecture encoder{{kStampSize, 1}, {}};
  for (Index level = 1; level <= std::ssize(kCaeKernels); ++level) {
    encoder.layers.push_back({fmt::format("encoder.conv{}", level), kConv, kCaeKernels[level - 1],
                              1, cae_channels(config, level), true});
    encoder.layers.push_back({fmt::format("encoder.pool{}", level), kMaxPool});
  }
  encoder.layers.push_back({"encoder.dense1", kDense, 1, 1, 64, true});
  encoder.layers.push_back({"encoder.dense2", kDense, 1, 1, 32, true});
  encoder.layers.push_back({"encoder.latent", kDense, 1, 1, 24, false});
  return encoder;
}

Architecture cae_decoder(const NetworkConfig& config) {
  constexpr Index kLevels = std::ssize(kCaeKernels);
  constexpr Index kSide = kStampSize >> kLevels;
  Architecture decoder{
      cae_encoder(config).output(),
      {{"decoder.dense2", kDense, 1, 1, 32, true},
       {"decoder.dense1", kDense, 1, 1, 64, true},
       {"decoder.map", kDense, kSide, 1, kSide * kSide * cae_channels(config, kLevels), true}}};
  for (Index level = kLevels; level >= 1; --level) {
    // At stride 1 a transposed convolution is a convolution with its kernel rotated. The last layer
    // is one so that its single channel is on the side that becomes patches.
    const bool last = level == 1;
    decoder.layers.push_back({fmt::format("decoder.upsample{}", level), kUpsample});
    decoder.layers.push_back({fmt::format("decoder.conv{}", level), last ? kTransposedConv : kConv,
                              kCaeKernels[level - 1], 1, last ? 1 : cae_channels(config, level - 1),
                              !last});
  }
  return decoder;
}

Architecture contrastive_encoder(const NetworkConfig& config) {
  constexpr Index kViewSide = 32;
  constexpr Index kRingCount = 3;
  constexpr Index kCodeSide = 8;
  // A random projection keeps the angles between features, which one that learns would distort.
  return {{kViewSide, 1},
          {{"encoder.down1", kConv, 4, 2, config.width / 2, true},
           {"encoder.down2", kConv, 4, 2, config.width, true},
           {"encoder.mix", kConv, 3, 1, config.width, true},
           {"encoder.rings", kRings, 1, 1, kRingCount},
           {kProjection, kDense, kCodeSide, 1, kCodeSide * kCodeSide * config.code_dim, false,
            config.learn_projection},
           {"encoder.centre", kCentre},
           {"encoder.normalise", kNormalise}}};
}

Architecture contrastive_decoder(const NetworkConfig& config) {
  return {contrastive_encoder(config).output(),
          {{"decoder.map", kDense, 4, 1, 16 * (config.width / 2), true},
           {"decoder.up1", kTransposedConv, 4, 2, config.width / 2, true},
           {"decoder.up2", kTransposedConv, 8, 8, 1, false}}};
}

/// The corners of a cube, so that at first a code is the signs of its latent's numbers. If
/// the cube has too few corners, all the vectors are random.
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

/// As in Sonnet: uniform, with vectors of about unit length.
NamedArray initial_codebook(const NetworkConfig& config, Random random) {
  NamedArray codebook{kCodebook, {config.codebook, config.code_dim}, {}};
  const double limit = std::sqrt(3.0 / static_cast<double>(config.code_dim));
  for (Index i = 0; i < config.codebook * config.code_dim; ++i) {
    codebook.values.push_back(static_cast<float>(random.uniform(-limit, limit)));
  }
  return codebook;
}

}  // namespace

Architecture encoder_architecture(const NetworkConfig& config) {
  if (!config.quantised()) {
    return cae_encoder(config);
  }
  if (config.contrastive()) {
    return contrastive_encoder(config);
  }
  Architecture encoder{{kStampSize, 1},
                       {{"encoder.down1", kConv, 4, 2, config.width / 2, true},
                        {"encoder.down2", kConv, 4, 2, config.width, true},
                        {"encoder.down3", kConv, 4, 2, config.width, true},
                        {"encoder.mix", kConv, 3, 1, config.width, false}}};
  encoder.add_residual_stack("encoder", config.residual_blocks, config.residual_width);
  encoder.layers.push_back({"encoder.latent", kConv, 1, 1, config.code_dim, false});
  return encoder;
}

Architecture trained_encoder_architecture(const NetworkConfig& config) {
  Architecture encoder = encoder_architecture(config);
  std::erase_if(encoder.layers, [](const Layer& layer) { return layer.kind == kCentre; });
  for (Layer& layer : encoder.layers) {
    layer.stride = layer.kind == kRings ? config.views : layer.stride;
  }
  return encoder;
}

Architecture head_architecture(const NetworkConfig& config) {
  return {contrastive_encoder(config).output(),
          {{"head.hidden", kDense, 1, 1, 256, true},
           {"head.point", kDense, 1, 1, 64, false},
           {"head.normalise", kNormalise}}};
}

Architecture decoder_architecture(const NetworkConfig& config) {
  if (!config.quantised()) {
    return cae_decoder(config);
  }
  if (config.contrastive()) {
    return contrastive_decoder(config);
  }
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
  if (config.contrastive()) {
    add_initial_weights(weights, encoder_architecture(config), Initialiser::kHe, seed);
    weights.push_back(corner_codebook(config, Random(hash_combine(seed, kCodebook))));
    add_initial_weights(weights, decoder_architecture(config), Initialiser::kSonnet, seed);
    add_initial_weights(weights, head_architecture(config), Initialiser::kSonnet, seed);
    return weights;
  }
  const Initialiser initialiser = config.quantised() ? Initialiser::kSonnet : Initialiser::kKeras;
  add_initial_weights(weights, encoder_architecture(config), initialiser, seed);
  if (config.quantised()) {
    weights.push_back(initial_codebook(config, Random(hash_combine(seed, kCodebook))));
  }
  add_initial_weights(weights, decoder_architecture(config), initialiser, seed);
  return weights;
}

}  // namespace vqmorph
