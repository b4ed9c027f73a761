#pragma once

#include <functional>
#include <map>
#include <string>

#include "tools/commands.hpp"

namespace vqmorph {

/// The ingredients of the contrast recipe, and how to leave each out.
inline const std::map<std::string, std::function<void(TrainOptions&)>>& ablations() {
  using Options = TrainOptions;
  static const std::map<std::string, std::function<void(Options&)>> kAblations{
      {"deblending", [](Options& o) { o.preprocessing.deblend = false; }},
      {"stretch", [](Options& o) { o.preprocessing.stretch = false; }},
      {"resizing", [](Options& o) { o.preprocessing.resize = false; }},
      {"rounding", [](Options& o) { o.preprocessing.round = false; }},
      {"contrast", [](Options& o) { o.network.local_contrast.contrast = false; }},
      {"warps",
       [](Options& o) {
         Augmentation& range = o.training.augmentation;
         range.zoom = range.shear = range.shift = 0;
       }},
      {"companions", [](Options& o) { o.training.augmentation.companions = 0; }},
      {"tones",
       [](Options& o) {
         Augmentation& range = o.training.augmentation;
         range.tone = range.gain = range.offset = 0;
       }},
      {"noise", [](Options& o) { o.training.augmentation.noise = 0; }},
      {"pairs", [](Options& o) { o.training.pair_weight = 0; }},
      {"decoder", [](Options& o) { o.training.reconstruction_weight = 0; }},
      {"fixed-projection", [](Options& o) { o.network.learn_projection = true; }},
      {"averaging", [](Options& o) { o.network.views = 1; }}};
  return kAblations;
}

}  // namespace vqmorph
