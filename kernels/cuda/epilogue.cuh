#pragma once

#include "kernels/cuda/device.cuh"

namespace vqmorph::cuda {

/// Applies the epilogue to the output's numbers from `first`, and stores those before `last`.
__device__ inline void write_with_epilogue(const Epilogue& epilogue, Tensor output, int first,
                                           Index last, Quad<float> values) {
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
  Quad<float> rectified = values;
  for (float& value : rectified.at) {
    value = value < 0 ? 0 : value;
  }
  store_quad({output.data, last, output.type}, first, epilogue.relu ? rectified : values);
  if (epilogue.rectified.data != nullptr) {
    store_quad({epilogue.rectified.data, last, epilogue.rectified.type}, first, rectified);
  }
}

}  // namespace vqmorph::cuda
