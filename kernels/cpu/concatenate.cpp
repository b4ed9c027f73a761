#include <cstring>

#include "base/waiting.hpp"
#include "kernels/cpu/plans.hpp"

namespace vqmorph::cpu {

Operation plan(const Concatenate& op) {
  return [op] {
    const Index channels = op.first_channels + op.second_channels;
    const auto copy = [&](Tensor part, Index pixel, Index start, Index count) {
      if (part) {
        const Tensor own = part.slice(pixel * count, count);
        const Tensor joined = op.both.slice(pixel * channels + start, count);
        std::memcpy((op.split ? own : joined).data, (op.split ? joined : own).data, own.bytes());
      }
    };
#pragma omp parallel for if (worth_threads(op.both.size))
    for (Index pixel = 0; pixel < op.both.size / channels; ++pixel) {
      copy(op.first, pixel, 0, op.first_channels);
      copy(op.second, pixel, op.first_channels, op.second_channels);
    }
  };
}

}  // namespace vqmorph::cpu
