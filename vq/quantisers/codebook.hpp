// What the quantisers that learn their vectors share.
#pragma once

#include "vq/quantisers/list.hpp"

namespace vqmorph {

/// The name of the first stage's vectors. Those of the second end in 2.
inline constexpr std::string_view kCodebook = "codebook";

class Codebooks {
 public:
  /// Reads the options that say how large each is, and how it learns.
  Codebooks(Tape& tape, Options& options, Value& latents);

  struct Stage {
    View<Code> codes;
    View<const float> searched;
  };

  /// Writes in `quantised` the nearest vectors to `input`, which is the latents or what earlier
  /// stages left of them. With `unit`, the vectors are first scaled to a length of one. The
  /// gradient of `output` is passed to the latents.
  Stage add_stage(Tensor input, Tensor quantised, View<float> errors, const Value& output,
                  bool unit = false);

  /// For all the stages that were added.
  [[nodiscard]] Quantised result(Value& output, View<Code> codes, View<const float> errors) const;

 private:
  Tape* tape_;
  Value* latents_;
  Index size_;
  float commitment_;
  bool ema_;
  float ema_decay_;
  bool revive_;
  bool rotation_;
  bool corners_;
  bool unit_ = false;
  std::vector<std::string> names_;
};

/// Scales rows of `dim` numbers to a length of one.
Normalise to_unit_length(Index dim, Tensor input = {}, Tensor output = {});

}  // namespace vqmorph
