// Residual vector quantisation (Zeghidour et al. 2021): each stage rounds what those before it
// left. As in vector-quantize-pytorch, every stage passes the output's gradient on to the latents.
#include "vq/quantisers/codebook.hpp"

namespace vqmorph {

Quantised residual_quantiser(const Layer& layer) {
  constexpr Index kMaxStages = 32;
  Tape& tape = layer.tape;
  Options& options = layer.options;
  Value& latents = layer.input();
  const Index stages = options.whole("stages", 1, kMaxStages);
  const Index size = latents.tensor.size;
  const Index rows = size / latents.shape.channels;
  Codebooks codebooks(tape, options, latents);
  Value& output = tape.result(latents.shape, latents);
  const View<float> errors = tape.zeros<float>(stages * rows);
  const View<Code> codes = tape.zeros<Code>(rows * stages);
  Tensor left = latents.tensor;
  Tensor earlier;
  for (Index stage = 0; stage < stages; ++stage) {
    const Tensor quantised = tape.tensor(size);
    const View<Code> own =
        codebooks.add_stage(left, quantised, errors.slice(stage * rows, rows), output).codes;
    const AddStage op{left,
                      quantised,
                      own,
                      stage,
                      earlier,
                      tape.tensor(size),
                      stage + 1 == stages ? output.tensor : tape.tensor(size),
                      codes};
    tape.forward("quantiser/forward", op);
    left = op.residual;
    earlier = op.sum;
  }
  return codebooks.result(output, codes, errors);
}

}  // namespace vqmorph
