#include "vq/profile.hpp"

#include <algorithm>

#include "kernels/timing.hpp"
#include "vq/trainer.hpp"

namespace vqmorph {

StepProfile profile_step(Backend& backend, const Examples& examples, const NetworkConfig& network,
                         TrainConfig config, Dtype type) {
  constexpr Index kPasses = 15;
  // A wait for the GPU takes longer than most of its kernels, so there each is timed in a run of
  // many. On the CPU that would flatter it with warm caches.
  const Index runs = backend.name() == "cpu" ? 1 : 20;
  config.schedule.steps = kPasses * runs;
  config.losses.silhouette_start = 0;
  const Trainer trainer(backend, examples, network, config, type);
  const std::vector<Program::Entry>& entries = trainer.step().entries();
  std::vector<std::vector<double>> samples(entries.size());
  for (Index pass = 0; pass < kPasses; ++pass) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      samples[i].push_back(time_ms(backend, entries[i].operation, runs));
    }
  }

  std::vector<LayerTime> layers;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::string& name = entries[i].name;
    const std::string layer = name.substr(0, name.find('/'));
    auto row = std::ranges::find(layers, layer, &LayerTime::layer);
    if (row == layers.end()) {
      row = layers.insert(row, {layer});
    }
    std::ranges::sort(samples[i]);
    const double median = samples[i][kPasses / 2];
    if (name.ends_with("/input_gradient")) {
      row->input_gradient += median;
    } else {
      (name.ends_with("_gradient") ? row->weight_gradient : row->forward) += median;
    }
  }
  return {layers, std::ssize(entries), backend.count_launches(trainer.step())};
}

}  // namespace vqmorph
