#include "kernels/results.hpp"

namespace vqmorph {
namespace {

using Results = std::vector<ResultArray>;

// One overload for each operation, so that a new one does not compile until it is here.
Results results(const Pointwise& op) { return {op.output, op.epilogue.rectified}; }
Results results(const Convolve& op) { return {op.output, op.epilogue.rectified}; }
Results results(const WeightGradient& op) { return {as_tensor(op.gradient)}; }
Results results(const BiasGradient& op) { return {as_tensor(op.gradient)}; }
Results results(const Activate& op) { return {op.output}; }
Results results(const Concatenate& op) {
  return op.split ? Results{op.first, op.second} : Results{op.both};
}
Results results(const Pool& op) { return {op.coarse}; }
Results results(const Upsample& op) { return {op.fine}; }
Results results(const RingPool& op) { return {op.output}; }
Results results(const Centre& op) { return {op.output}; }
Results results(const Normalise& op) { return {op.output}; }
Results results(const NormaliseChannels& op) {
  return {op.output, as_tensor(op.running_mean), as_tensor(op.running_variance),
          as_tensor(op.scale_gradients), as_tensor(op.shift_gradients)};
}
Results results(const Attend& op) { return {op.output}; }
Results results(const Shuffle& op) { return {op.order}; }
Results results(const Gather& op) { return {as_tensor(op.batch)}; }
Results results(const Views& op) { return {op.views}; }
Results results(const Quantise& op) { return {op.codes, op.quantised, as_tensor(op.errors)}; }
Results results(const StraightThrough& op) { return {op.latent_gradient}; }
// Until the last stage, some of the codes are still those of an earlier step.
Results results(const AddStage& op) {
  const bool last = (op.stage + 1) * op.codes.size == op.all_codes.size;
  return {last ? op.all_codes : View<Code>(), op.residual, op.sum};
}
Results results(const QuantiseScalars& op) {
  return op.gradient ? Results{op.output} : Results{op.codes, op.output, as_tensor(op.errors)};
}
Results results(const LearnCodebook& op) {
  return {op.counts, as_tensor(op.gradient), as_tensor(op.codebook), as_tensor(op.ema_counts)};
}
Results results(const PixelLoss& op) {
  return {as_tensor(op.errors), op.gradient, as_tensor(op.losses)};
}
Results results(const NtXent& op) { return {as_tensor(op.losses), op.gradient}; }
Results results(const Silhouette& op) { return {as_tensor(op.score), as_tensor(op.slope)}; }
Results results(const SilhouetteGradient& op) { return {op.latent_gradient}; }
Results results(const Adam&) { return {}; }
Results results(const EndStep&) { return {}; }
Results results(const Hamming&) { return {}; }
Results results(const ClosePairs&) { return {}; }
// The GPU's trial compares these two by their findings, since they are in no Program.
Results results(const Standardise&) { return {}; }
Results results(const Measure&) { return {}; }

}  // namespace

std::vector<ResultArray> results_of(const OperationSpec& spec) {
  return std::visit([](const auto& op) { return results(op); }, spec);
}

}  // namespace vqmorph
