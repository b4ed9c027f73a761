#include "vq/decoder.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "nn/network.hpp"
#include "vq/architecture.hpp"

namespace vqmorph {

std::vector<float> decode(Backend& backend, const NetworkConfig& config, const Weights& weights,
                          const CodeMatrix& codes) {
  Arena arena(backend);
  const Parameters parameters(arena, weights, Dtype::kF32);
  const Architecture architecture = config.model->decoder(config);
  const FeatureMap input = make_map(arena, architecture.input, codes.rows(), Dtype::kF32, false);
  if (std::ssize(codes.values) * config.code_dim != input.value.size ||
      std::ranges::max(codes.values) >= config.codebook) {
    fail("the codes are not this model's");
  }
  const std::vector<float> codebook = backend.download(parameters.master(kCodebook));
  std::vector<float> latents;
  for (const Code code : codes.values) {
    std::copy_n(&codebook[code * config.code_dim], config.code_dim, std::back_inserter(latents));
  }
  write_floats(backend, input.value, latents);
  const Network network(arena, architecture, parameters, input, false);
  Program program(backend);
  network.add_forward(program);
  program();
  return read_floats(backend, network.output().value);
}

}  // namespace vqmorph
