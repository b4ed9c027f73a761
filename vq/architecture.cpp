#include "vq/architecture.hpp"

#include <algorithm>

namespace vqmorph {

Architecture for_encoding(Architecture network, Index views) {
  std::erase_if(network.layers,
                [](const Layer& layer) { return layer.kind == LayerKind::kCentre; });
  for (Layer& layer : network.layers) {
    layer.stride = layer.kind == LayerKind::kRings ? views : layer.stride;
  }
  return network;
}

std::string centred_layer(const NetworkConfig& config) {
  const std::vector<Layer> layers = config.model->encoder(config).layers;
  const auto centre = std::ranges::find(layers, LayerKind::kCentre, &Layer::kind);
  return centre == layers.end() ? "" : std::prev(centre)->name;
}

Weights initial_weights(const NetworkConfig& config, std::uint64_t seed) {
  const ModelFamily& model = *config.model;
  Weights weights;
  if (config.taught()) {
    add_initial_weights(weights, model.backbone(config), model.encoder_start, seed);
  }
  add_initial_weights(weights, model.encoder(config), model.encoder_start, seed);
  if (config.quantised()) {
    weights.push_back(model.codebook(config, Random(hash_combine(seed, kCodebook))));
  }
  for (const ModelFamily::Part part : {model.decoder, model.head, model.predictor, model.novelty,
                                       config.has_colour() ? model.colour : nullptr}) {
    if (part != nullptr) {
      add_initial_weights(weights, part(config), model.others_start, seed);
    }
  }
  return weights;
}

}  // namespace vqmorph
