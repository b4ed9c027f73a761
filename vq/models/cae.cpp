// The convolutional autoencoder that the paper compares with.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "vq/architecture.hpp"

namespace vqmorph {
namespace {

using enum LayerKind;

constexpr std::array<Index, 5> kCaeKernels{8, 7, 3, 3, 3};

/// After the CAE's convolution `level`, from 1: half as many at each.
Index cae_channels(const NetworkConfig& config, Index level) {
  return std::max<Index>(config.width >> (level - 1), 1);
}

Architecture cae_encoder(const NetworkConfig& config) {
  Architecture encoder{{config.stamp.side, config.stamp.bands}, {}};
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
  const Index side = config.stamp.side >> kLevels;
  Architecture decoder{
      cae_encoder(config).output(),
      {{"decoder.dense2", kDense, 1, 1, 32, true},
       {"decoder.dense1", kDense, 1, 1, 64, true},
       {"decoder.map", kDense, side, 1, side * side * cae_channels(config, kLevels), true}}};
  for (Index level = kLevels; level >= 1; --level) {
    // At stride 1 a transposed convolution is a convolution with its kernel rotated. The last layer
    // is one so that its single channel is on the side that becomes patches.
    const bool last = level == 1;
    decoder.layers.push_back({fmt::format("decoder.upsample{}", level), kUpsample});
    decoder.layers.push_back({fmt::format("decoder.conv{}", level), last ? kTransposedConv : kConv,
                              kCaeKernels[level - 1], 1,
                              last ? config.stamp.bands : cae_channels(config, level - 1), !last});
  }
  return decoder;
}

}  // namespace

const ModelFamily kCae{.name = "cae",
                       .encoder = cae_encoder,
                       .decoder = cae_decoder,
                       .encoder_start = Initialiser::kKeras,
                       .others_start = Initialiser::kKeras,
                       .draws_logits = true};

}  // namespace vqmorph
