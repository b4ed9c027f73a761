#pragma once

#include <memory>

#include "kernels/cpu/pages.hpp"

namespace vqmorph {

/// A number for each pair of different items.
template <class T>
class Triangle {
 public:
  explicit Triangle(Index count)
      : values_(std::static_pointer_cast<T[]>(
            cpu::allocate_pages(count * (count - 1) / 2 * Index{sizeof(T)}))) {}

  /// The pairs of `i` with each j < i lie side by side.
  T& operator()(Index i, Index j) {
    return i > j ? values_[i * (i - 1) / 2 + j] : values_[j * (j - 1) / 2 + i];
  }

 private:
  std::shared_ptr<T[]> values_;
};

}  // namespace vqmorph
