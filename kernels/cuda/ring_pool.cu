// One thread a result. Neighbouring threads are neighbouring channels, so reads coalesce and a
// warp shares each weight.
#include "kernels/cuda/device.cuh"

namespace vqmorph::cuda {
namespace {

__global__ void ring_pool_kernel(RingPool op, int sources) {
  const int i = thread_in_grid();
  if (i >= op.output.size) {
    return;
  }
  const int channels = static_cast<int>(op.channels);
  const int targets = static_cast<int>(op.targets);
  const Index image = i / channels / targets;
  const Index target = i / channels % targets;
  float sum = 0;
  for (int source = 0; source < sources; ++source) {
    if (const float weight = op.weights.data[target * sources + source]; weight != 0) {
      sum += weight * load(op.input, (image * sources + source) * channels + i % channels);
    }
  }
  store(op.output, i, op.gate.data == nullptr || load(op.gate, i) > 0 ? sum : 0);
}

}  // namespace

Operation plan(Context& context, const RingPool& op) {
  return [op, stream = context.stream()] {
    launch(ring_pool_kernel, blocks_for(op.output.size), kThreads, stream, op,
           static_cast<int>(op.weights.size / op.targets));
  };
}

}  // namespace vqmorph::cuda
