#pragma once

#include <memory>
#include <vector>

#include "kernels/cuda/vendor.hpp"
#include "kernels/tensor.hpp"

namespace vqmorph::cuda {

/// Scratch memory that an operation keeps alive by capturing it.
template <class T>
using Scratch = std::shared_ptr<T>;

/// Kernels number their items with 32 bits, since a 64-bit division costs a GPU about a hundred
/// instructions. Throws if these are too many for that.
void require_32_bit_indices(Index count);

struct Card {
  int multiprocessors = 1;
  Index memory = 0;  ///< Bytes in all.
};

/// A stream and its library handles, which are made on first use because they take long to make
/// and hcluster needs neither.
class Context {
 public:
  explicit Context(Card card);

  [[nodiscard]] const Card& card() const { return card_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  cudnnHandle_t cudnn_handle();
  cublasHandle_t cublas_handle();

  /// Zeroed device memory.
  [[nodiscard]] std::shared_ptr<void> allocate(Index bytes) const;

  template <class T>
  [[nodiscard]] Scratch<T> scratch(Index count) const {
    return std::static_pointer_cast<T>(allocate(count * Index{sizeof(T)}));
  }

  template <class T>
  [[nodiscard]] Scratch<const T> upload(const std::vector<T>& values) const {
    const Scratch<T> memory = scratch<T>(std::ssize(values));
    copy(memory.get(), values.data(), std::ssize(values) * Index{sizeof(T)});
    return memory;
  }

  /// In any direction, after the stream's earlier work. It waits until it is done.
  void copy(void* to, const void* from, Index bytes) const;
  /// The same without waiting, if any host memory is pinned.
  void start_copy(void* to, const void* from, Index bytes) const;
  void synchronize() const;

  /// Device memory that operations use in turn, valid until the next call.
  void* workspace(Index bytes);
  /// Frees that, if it is large.
  void trim_workspace();

 private:
  Card card_;
  std::shared_ptr<CUstream_st> stream_;
  std::shared_ptr<void> workspace_;
  Index workspace_bytes_ = 0;
  std::shared_ptr<void> cublas_workspace_;
  std::shared_ptr<cudnnContext> cudnn_;
  std::shared_ptr<cublasContext> cublas_;
};

}  // namespace vqmorph::cuda
