#pragma once

#include <map>
#include <span>

#include "base/code_matrix.hpp"
#include "base/traits.hpp"
#include "kernels/staged.hpp"
#include "vq/trace.hpp"

namespace vqmorph {

/// What a taught model says of a galaxy, beside its code.
struct Prediction {
  Traits traits;      ///< NaN where the model has no such output.
  float novelty = 0;  ///< Its distance from the simulations, over that of a typical one.
};

/// Turns prepared stamps into index maps. It always works in fp32, however the model was trained:
/// 16-bit rounding would change about half the codes from one kind of machine to another.
class Encoder {
 public:
  /// The batch is the back end's own unless one is given. It is fixed, so that a galaxy's code does
  /// not depend on how many others there are.
  Encoder(Backend& backend, const NetworkConfig& config, const Weights& weights, Index batch = 0);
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
  void encode(const Examples& examples, CodeMatrix& codes, Wanted wanted = {});
  /// The same for these rows of stamps that the back end holds. The numbers are those rows' alone.
  void encode(View<const float> stamps, std::span<const Index> rows, std::span<const float> numbers,
              CodeMatrix& codes, Wanted wanted = {});

  /// Changes the bias of the model's centred layer so that these stamps' latents have a mean of
  /// zero, as each batch's had in training.
  static void centre(Backend& backend, const NetworkConfig& config, Weights& weights,
                     const Examples& examples, std::span<const std::int32_t> rows);

  /// The network, planned for one size of batch.
  struct Pass {
    Batch batch;
    Program program;  ///< From those to the codes.
    Operation forward{};
    View<Code> codes{};
    Tensor latents{};  ///< Before the quantiser.
    Tensor features{};
    Tensor logits{};
    Tensor whitened{};
    std::pair<std::string, Tensor> centred{};  ///< The layer, and its output.
  };

  [[nodiscard]] Backend& backend() const { return arena_.backend(); }
  [[nodiscard]] Index batch() const { return batch_; }
  /// Each code is less than this.
  [[nodiscard]] Index codebook() const { return codebook_; }
  /// Each is planned when it is first wanted.
  const Pass& pass(Index batch);

 private:
  void run(const Pass& pass, View<const float> stamps, std::span<const Index> rows,
           std::span<const float> numbers, CodeMatrix& codes, Wanted wanted);

  NetworkConfig config_;
  Index codebook_;
  std::vector<Trait> traits_;  ///< Of each output.
  Index batch_;
  Arena arena_;
  Parameters parameters_;
  std::map<Index, Pass> passes_;
  Staged<float> staged_stamps_{backend()};
  Staged<float> staged_numbers_{backend()};
  Staged<Code> staged_codes_{backend()};
  std::vector<Staged<float>> staged_floats_{4, Staged<float>(backend())};
};

}  // namespace vqmorph
