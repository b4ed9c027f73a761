#include "vq/decoder.hpp"

#include <algorithm>

#include "kernels/shared_math.hpp"
#include "nn/network.hpp"
#include "vq/outline.hpp"

namespace vqmorph {

std::vector<float> decode(Backend& backend, const NetworkConfig& config,
                          const TrainConfig& training, const Weights& weights,
                          const CodeMatrix& codes) {
  const Outline outline(config, training);
  if (codes.positions != outline.latents.pixels() * outline.stages ||
      std::ranges::max(codes.values) >= outline.codebook) {
    fail("the codes are not this model's");
  }
  const std::vector<float> vectors = outline.vectors(weights);
  const Index dim = outline.latents.channels;
  std::vector<float> latents(codes.rows() * outline.latents.count());
  for (Index i = 0; const Code code : codes.values) {
    const auto latent = latents.begin() + i / outline.stages * dim;
    std::transform(latent, latent + dim,
                   &vectors[(i % outline.stages * outline.codebook + code) * dim], latent,
                   std::plus());
    ++i;
  }
  Arena arena(backend);
  const Parameters parameters(arena, weights, Dtype::kF32);
  Tape tape(variables_of(config, training.losses), arena, parameters);
  Value& input = tape.keep({outline.latents, as_tensor(arena.copy_of(latents))});
  const Value& output = apply_network(tape, "decoder", config.parts.at("decoder"),
                                      {{"input", &input}}, Mode::kEncoding);
  Program program(backend);
  tape.plan_forward(program);
  program();
  std::vector<float> drawn = read_floats(backend, output.tensor);
  if (outline.draws_logits) {
    std::ranges::transform(drawn, drawn.begin(), sigmoid);
  }
  return drawn;
}

}  // namespace vqmorph
