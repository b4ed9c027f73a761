// What a GPU must do before it is trusted with a run. Each check plans what the run will plan, at
// the run's own sizes, and throws if that fails or if a result differs from the CPU's.
#pragma once

#include "kernels/backend.hpp"
#include "vq/config.hpp"
#include "vq/encoder.hpp"

namespace vqmorph {

/// The shuffle, then a whole training step: once an operation at a time, and once as recorded.
void check_training(Backend& gpu, const NetworkConfig& network, TrainConfig training, Dtype type,
                    bool teaching = false);

/// A batch of stamps to their codes, in the same two ways.
void check_encoding(Backend& gpu, const NetworkConfig& network);
/// The same for an encoder that is to be used, which has these weights.
void check_encoding(Encoder& found, const NetworkConfig& network, const Weights& weights);

}  // namespace vqmorph
