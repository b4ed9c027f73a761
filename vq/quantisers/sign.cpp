// Lookup-free quantisation (Yu et al. 2024), without its entropy loss: a code is the signs of its
// latent's numbers.
#include "vq/quantisers/list.hpp"

namespace vqmorph {

Quantised sign_quantiser(const Layer& layer) {
  Tape& tape = layer.tape;
  Value& latents = layer.input();
  const Index dim = latents.shape.channels;
  if (dim > 12) {
    fail<InvalidOption>("the encoder's output has {} channels, and it takes at most 12", dim);
  }
  const auto commitment =
      static_cast<float>(layer.options.real("commitment", 0, 1e6, "commitment"));
  const Index size = Index{1} << dim;
  const auto corners = [=](const Weights& /*weights*/ = {}) {
    std::vector<float> all(size * dim);
    for (Index i = 0; i < size * dim; ++i) {
      all[i] = (i / dim >> i % dim) % 2 == 1 ? 1 : -1;
    }
    return all;
  };

  // The nearest corner of a cube has the latent's signs, so no new kernel is needed.
  const Index rows = latents.tensor.size / dim;
  Value& output = tape.result(latents.shape, latents);
  const Quantise op{latents.tensor,
                    tape.constants(size * dim, corners),
                    dim,
                    tape.zeros<Code>(rows),
                    output.tensor,
                    tape.zeros<float>(rows)};
  tape.forward("quantiser/forward", op);
  tape.on_gradient(output, [&, op, commitment](Tensor gradient) {
    tape.give(latents, "quantiser/input_gradient", [&](Tensor to) {
      return StraightThrough{op.latents, op.codebook, op.dim,   op.codes,
                             commitment, tape.state,  gradient, to};
    });
  });
  return {.output = &output,
          .codes = op.codes,
          .codebook = size,
          .latent_error = {op.errors, rows * dim},
          .loss_weight = commitment,
          .vectors = corners,
          .compared = &latents};
}

}  // namespace vqmorph
