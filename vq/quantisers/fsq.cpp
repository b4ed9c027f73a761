// Finite scalar quantisation (Mentzer et al. 2023). It has no codebook to learn, and no loss.
#include "kernels/quantiser_math.hpp"
#include "nn/layers/list.hpp"
#include "vq/quantisers/list.hpp"

namespace vqmorph {

Quantised fsq_quantiser(const Layer& layer) {
  Tape& tape = layer.tape;
  // An untrained encoder's latents are small. They would all be rounded to 0, and a decoder that is
  // given only zeros passes back no gradient.
  Value& latents = layer.options.flag("batch_norm", "1") ? batch_norm_layer(layer) : layer.input();
  const std::vector<Index> levels = layer.options.wholes("levels", 3, kMaxCodebook);
  const Index dim = latents.shape.channels;
  if (std::ssize(levels) != dim) {
    fail<InvalidOption>("it has {} 'levels', and the encoder's output has {} channels",
                        levels.size(), dim);
  }
  Index codebook = 1;
  for (const Index count : levels) {
    if (codebook *= count; codebook > kMaxCodebook) {
      fail<InvalidOption>("the product of its 'levels' is over the limit of {}", kMaxCodebook);
    }
  }
  const Index rows = latents.tensor.size / dim;
  Value& output = tape.result(latents.shape, latents);
  QuantiseScalars op{latents.tensor,         dim,           {},
                     tape.zeros<Code>(rows), output.tensor, tape.zeros<float>(rows)};
  std::ranges::transform(levels, op.levels.begin(),
                         [](Index count) { return static_cast<int>(count); });
  tape.forward("quantiser/forward", op);
  tape.on_gradient(output, [&, op](Tensor gradient) mutable {
    tape.give(latents, "quantiser/input_gradient", [&](Tensor to) {
      op.output = to;
      op.gradient = gradient;
      return op;
    });
  });
  const auto grid = [op, codebook](const Weights& /*weights*/) {
    std::vector<float> vectors;
    for (int code = 0; code < codebook; ++code) {
      for (int d = 0, rest = code; d < op.dim; rest /= op.levels.at(d++)) {
        vectors.push_back(ScalarGrid(op.levels.at(d)).level(rest % op.levels.at(d)));
      }
    }
    return vectors;
  };
  return {.output = &output,
          .codes = op.codes,
          .codebook = codebook,
          .latent_error = {op.errors, rows * dim},
          .vectors = grid,
          .compared = &latents};
}

}  // namespace vqmorph
