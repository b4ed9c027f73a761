#pragma once

#include <span>

#include "base/code_matrix.hpp"
#include "nn/network.hpp"
#include "vq/config.hpp"

namespace vqmorph {

/// Turns prepared stamps into index maps.
class Encoder {
 public:
  /// Fixed, so that a galaxy's code does not depend on how many others there are.
  static constexpr Index kBatch = 32;

  Encoder(Backend& backend, const NetworkConfig& config, const Weights& weights, Dtype type);
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() = default;

  /// Appends a row to `result` for each stamp.
  void encode(std::span<const float> stamps, CodeMatrix& result);

  /// Changes a contrastive model's bias so that these stamps' latents have a mean of zero, as each
  /// batch's had in training.
  static void centre(Backend& backend, const NetworkConfig& config, Weights& weights, Dtype type,
                     std::span<const float> stamps, std::span<const std::int32_t> rows);

 private:
  Arena arena_;
  Parameters parameters_;
  View<float> images_;
  View<Code> codes_;
  Tensor projections_;
  Operation forward_;
};

}  // namespace vqmorph
