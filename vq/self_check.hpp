#pragma once

#include "kernels/backend.hpp"
#include "vq/config.hpp"

namespace vqmorph {

/// Takes one small batch through a whole training step on `device`, and on the CPU in fp32, and
/// throws, naming the first quantity that differs by more than `type`'s rounding explains.
void check_against_cpu(Backend& device, NetworkConfig network, TrainConfig training, Dtype type);

}  // namespace vqmorph
