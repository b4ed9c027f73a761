#include "vq/outline.hpp"

#include <algorithm>

namespace vqmorph {

std::string part_with(const std::string& array) {
  const std::size_t dot = array.find('.');
  return dot == std::string::npos ? "quantiser" : array.substr(0, dot);
}

Outline::Outline(const NetworkConfig& network, const TrainConfig& training) {
  Tape learning(variables_of(network, training.losses));
  learning.state = learning.zeros<TrainState>(1);
  const Trace trace = trace_training(learning, network, training, 1);
  learning.plan_backward(nullptr);
  Tape encoding(learning.variables);
  trace_encoding(encoding, network, 1);

  for (const Tape* tape : {&learning, &encoding}) {
    const Index known_layers = std::ssize(layers);
    for (const Tape::Note& note : tape->layers) {
      if (std::ranges::count(std::span(layers).first(known_layers), note.layer,
                             &LayerShape::name) == 0) {
        layers.push_back({note.layer, note.type, note.output->shape});
      }
    }
    for (const Declaration& array : tape->declared) {
      if (std::ranges::count(parameters, array.name, &Declaration::name) == 0) {
        parameters.push_back(array);
      }
    }
    for (const auto& [layer, output] : tape->centred) {
      if (part_with(layer) != "encoder" || tape->centred.size() > 1) {
        fail<InvalidOption>("layer {}: only one layer, of the encoder, can be centred", layer);
      }
      centred = layer;
    }
  }
  std::ranges::stable_sort(parameters, {}, [](const Declaration& array) {
    return std::ranges::find(kParts, part_with(array.name));
  });
  terms = trace.objective.terms;
  settings_read = encoding.variables.read;
  latents = trace.latents->shape;
  draws_logits = trace.objective.logits;
  bytes = learning.bytes;
  if (trace.quantised) {
    codebook = trace.quantised->codebook;
    stages = trace.quantised->stages;
    vectors = trace.quantised->vectors;
  }
}

Weights initial_weights(const NetworkConfig& network, std::uint64_t seed) {
  Weights weights;
  for (const Declaration& array : Outline(network).parameters) {
    weights.push_back({array.name, array.shape, std::vector<float>(array.count())});
    if (array.fill) {
      array.fill(weights.back().values, seed);
    }
  }
  return weights;
}

}  // namespace vqmorph
