#pragma once

#include <memory>

#include "kernels/tensor.hpp"

namespace vqmorph::cpu {

/// Zeroed memory aligned to 256 bytes. A large block asks for huge pages, since the convolutions
/// walk dozens of places in it at once.
std::shared_ptr<void> allocate_pages(Index bytes);

/// A tensor in such memory.
struct OwnedTensor {
  OwnedTensor(Index count, Dtype type)
      : memory(allocate_pages(count * size_of(type))), tensor{memory.get(), count, type} {}

  operator Tensor() const { return tensor; }

  std::shared_ptr<void> memory;
  Tensor tensor;
};

/// Such memory, which only grows.
class FloatPages {
 public:
  /// Growing loses the contents.
  float* at_least(Index count) {
    if (count > count_) {
      memory_ = allocate_pages(count * Index{sizeof(float)});
      count_ = count;
    }
    return static_cast<float*>(memory_.get());
  }

 private:
  std::shared_ptr<void> memory_;
  Index count_ = 0;
};

}  // namespace vqmorph::cpu
