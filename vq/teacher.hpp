// Supervised training of a backbone, on simulated galaxies whose traits are known.
#pragma once

#include <functional>
#include <span>

#include "nn/network.hpp"
#include "vq/config.hpp"

namespace vqmorph {

/// A Teacher does not scale its loss, and so cannot use fp16.
inline Dtype teaching_type(const Backend& backend) {
  return backend.fastest_type() == Dtype::kF16 ? Dtype::kF32 : backend.fastest_type();
}

/// The stamps must outlive it. `traits` has kTraitCount numbers for each.
class Teacher {
 public:
  Teacher(Backend& backend, std::span<const float> stamps, std::span<const float> traits,
          const NetworkConfig& network, const TrainConfig& config, Dtype type,
          const Weights& start);
  Teacher(const Teacher&) = delete;
  Teacher& operator=(const Teacher&) = delete;
  ~Teacher() = default;

  /// One whole step, from drawing the batch to Adam.
  [[nodiscard]] const Program& step() const { return step_; }
  [[nodiscard]] const Parameters& parameters() const { return parameters_; }

  /// Gives the whole model's weights, of which the backbone's and the predictor's have been
  /// trained. `observe` is told the steps so far and their recent cross-entropy, and may throw.
  Weights run(const std::function<void(Index, double)>& observe);

 private:
  Arena arena_;
  Parameters parameters_;
  View<StepRecord> history_;
  Program step_;
};

}  // namespace vqmorph
