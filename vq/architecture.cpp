#include "vq/architecture.hpp"

#include <algorithm>

namespace vqmorph {

Architecture trained_encoder(const NetworkConfig& config) {
  Architecture encoder = config.model->encoder(config);
  std::erase_if(encoder.layers,
                [](const Layer& layer) { return layer.kind == LayerKind::kCentre; });
  for (Layer& layer : encoder.layers) {
    layer.stride = layer.kind == LayerKind::kRings ? config.views : layer.stride;
  }
  return encoder;
}

std::string centred_layer(const NetworkConfig& config) {
  const std::vector<Layer> layers = config.model->encoder(config).layers;
  const auto centre = std::ranges::find(layers, LayerKind::kCentre, &Layer::kind);
  return centre == layers.end() ? "" : std::prev(centre)->name;
}

Weights initial_weights(const NetworkConfig& config, std::uint64_t seed) {
  const ModelFamily& model = *config.model;
  Weights weights;
  add_initial_weights(weights, model.encoder(config), model.encoder_start, seed);
  if (config.quantised()) {
    weights.push_back(model.codebook(config, Random(hash_combine(seed, kCodebook))));
  }
  for (const ModelFamily::Part part : {model.decoder, model.head, model.predictor}) {
    if (part != nullptr) {
      add_initial_weights(weights, part(config), model.others_start, seed);
    }
  }
  return weights;
}

FeatureMap plan_input(Arena& arena, Program& program, const NetworkConfig& config,
                      View<float> stamps, Dtype type, Views views) {
  const MapShape shape = config.model->encoder(config).input;
  const Index count = stamps.size / config.stamp.count();
  if (config.model->sees_views) {
    const FeatureMap input = make_map(arena, shape, count * views.copies, type, false);
    views.stamps = stamps;
    views.stamp_side = config.stamp.side;
    views.bands = config.stamp.bands;
    views.side = shape.size;
    views.local_contrast = config.local_contrast;
    views.views = input.value;
    program.add("batch/views", views);
    return input;
  }
  if (type == Dtype::kF32 || shape.channels == 1) {  // A convolution takes these as they are.
    return {shape, as_tensor(stamps)};
  }
  const FeatureMap input = make_map(arena, shape, count, type, false);
  program.add("batch/round", Pointwise{as_tensor(stamps), input.value});
  return input;
}

}  // namespace vqmorph
