// Vector quantisation (van den Oord et al. 2017). For the cosine distance, the latents and the
// vectors are scaled to a length of one (Yu et al. 2022).
#include "vq/quantisers/codebook.hpp"

namespace vqmorph {

Quantised nearest_quantiser(const Layer& layer) {
  Tape& tape = layer.tape;
  Options& options = layer.options;
  Value& latents = layer.input();
  const Index dim = latents.shape.channels;
  const bool cosine = options.choice("distance", {"euclidean", "cosine"}) == 1;
  Value& compared =
      cosine ? normalise_rows(tape, "quantiser", latents, to_unit_length(dim)) : latents;
  Codebooks codebooks(tape, options, compared);
  Value& output = tape.result(latents.shape, latents);
  const View<float> errors = tape.zeros<float>(latents.tensor.size / dim);
  const Codebooks::Stage stage =
      codebooks.add_stage(compared.tensor, output.tensor, errors, output, cosine);
  Quantised result = codebooks.result(output, stage.codes, errors);
  result.searched = stage.searched;
  return result;
}

}  // namespace vqmorph
