#pragma once

#include "pipeline/recipe.hpp"

namespace vqmorph::test {

inline constexpr std::array kEveryQuantiser{
    "{type: residual, stages: 3, ema: true, revive: true, gradient: rotation}",
    "{type: fsq, levels: [3, 4, 5]}", "{type: nearest, distance: cosine}", "{type: sign}"};

/// A small recipe with every kind of layer that the built-in ones lack, and numbers beside its
/// stamps.
inline Recipe every_layer(const std::string& quantiser) {
  return parse_recipe(R"(
preprocessing: {recipe: contrast}
training:
  batch: 4
  weight_decay: 0.1
  losses: [{type: absolute_error, weight: 0.5}, {type: squared_error}]
network:
  stamp: {side: 32}
  numbers: [radius, signal_to_noise]
  decoder:
    layers:
    - {type: transposed_conv, channels: 4, kernel: 3, stride: 2, activation: gelu}
    - {type: transposed_conv, channels: bands, kernel: 3, stride: 4}
  encoder:
    initialiser: he
    layers:
    - {type: average_pool}
    - {type: conv, channels: 4, kernel: 3, stride: 2}
    - {name: wide, type: batch_norm, activation: relu}
    - {name: short, type: conv, channels: 6, kernel: 1, stride: 2}
    - {type: max_pool, from: wide}
    - {type: concatenate, from: [-1, numbers]}
    - {type: group_norm, groups: 2, activation: silu}
    - {type: attention, heads: 2}
    - {type: global_pool, from: short}
    - {type: add, from: [-2, short, -1]}
    - {type: conv, channels: 3, kernel: 1}
  quantiser: )" + quantiser,
                      "every");
}

}  // namespace vqmorph::test
