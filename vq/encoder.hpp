#pragma once

#include <span>

#include "base/code_matrix.hpp"
#include "base/traits.hpp"
#include "kernels/staged.hpp"
#include "nn/network.hpp"
#include "vq/config.hpp"

namespace vqmorph {

/// What a taught model says of a galaxy, beside its code.
struct Prediction {
  Traits traits;
  float novelty = 0;  ///< Its distance from the simulations, over that of a typical one.
};

/// Turns prepared stamps into index maps. It always works in fp32, however the model was trained:
/// 16-bit rounding would change about half the codes from one kind of machine to another.
class Encoder {
 public:
  /// Fixed, so that a galaxy's code does not depend on how many others there are.
  static constexpr Index kBatch = 32;

  Encoder(Backend& backend, const NetworkConfig& config, const Weights& weights);
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() = default;

  /// Where to append what else is wanted of each stamp.
  struct Wanted {
    std::vector<float>* latents;   ///< Before the quantiser.
    std::vector<float>* features;  ///< These two only if the model is taught.
    std::vector<Prediction>* predictions;
  };

  /// Appends a row for each stamp.
  void encode(std::span<const float> stamps, CodeMatrix& codes, Wanted wanted = {});

  /// Changes the bias of the model's centred layer so that these stamps' latents have a mean of
  /// zero, as each batch's had in training.
  static void centre(Backend& backend, const NetworkConfig& config, Weights& weights,
                     std::span<const float> stamps, std::span<const std::int32_t> rows);

  /// From `images`, a batch of stamps, to their codes.
  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] View<float> images() const { return images_; }
  /// The last batch's, before the quantiser.
  [[nodiscard]] Tensor latents() const { return latents_; }

 private:
  void encode_part(std::span<const float> stamps, CodeMatrix& codes, Wanted wanted);

  Arena arena_;
  Parameters parameters_;
  View<float> images_;
  View<Code> codes_;
  Tensor latents_;
  Tensor features_;
  Tensor logits_;
  Tensor whitened_;
  Tensor centred_;
  Program program_;
  Operation forward_;
  Staged<float> staged_stamps_{arena_.backend()};
  Staged<Code> staged_codes_{arena_.backend()};
  std::vector<Staged<float>> staged_floats_{4, Staged<float>(arena_.backend())};
};

}  // namespace vqmorph
