#include "kernels/cuda/device.cuh"

namespace vqmorph::cuda {
namespace {

__global__ void pointwise_kernel(Pointwise op) {
  const int first = 4 * thread_in_grid();
  if (first >= op.output.size) {
    return;
  }
  const Epilogue& epilogue = op.epilogue;
  Quad<float> values = load_quad(op.input, first);
  if (epilogue.bias.data != nullptr) {
    const int channels = static_cast<int>(epilogue.bias.size);
    int channel = first % channels;
    for (float& value : values.at) {
      value += load(epilogue.bias, channel);
      channel = channel + 1 == channels ? 0 : channel + 1;
    }
  }
  if (epilogue.gate.data != nullptr) {
    const Quad<float> gate = load_quad(epilogue.gate, first);
    for (int j = 0; j < 4; ++j) {
      values.at[j] = gate.at[j] > 0 ? values.at[j] : 0;
    }
  }
  if (epilogue.add.data != nullptr) {
    const Quad<float> add = load_quad(epilogue.add, first);
    for (int j = 0; j < 4; ++j) {
      values.at[j] += add.at[j];
    }
  }
  if (epilogue.relu) {
    for (float& value : values.at) {
      value = value < 0 ? 0 : value;
    }
  }
  store_quad(op.output, first, values);
}

}  // namespace

Operation plan(Context& context, const Pointwise& op) {
  return launcher(context, pointwise_kernel, blocks_for(op.output.size, Index{4} * kThreads), op);
}

}  // namespace vqmorph::cuda
