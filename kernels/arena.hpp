#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/backend.hpp"

namespace vqmorph {

/// Owns a back end's memory and hands out views that last as long as it does.
class Arena {
 public:
  explicit Arena(Backend& backend) : backend_(&backend) {}

  [[nodiscard]] Backend& backend() const { return *backend_; }

  template <class T>
  View<T> zeros(Index count) {
    return {static_cast<T*>(allocate(count * Index{sizeof(T)})), count};
  }

  Tensor tensor(Index count, Dtype type) { return {allocate(count * size_of(type)), count, type}; }

  template <class T>
  View<T> copy_of(const std::vector<T>& host) {
    const View<T> view = zeros<T>(std::ssize(host));
    backend_->upload(view, host);
    return view;
  }

  /// `host` must outlive the arena and stay unchanged.
  template <class T>
  View<const T> share(std::span<const T> host) {
    blocks_.push_back(backend_->share(host.data(), static_cast<Index>(host.size_bytes())));
    return {static_cast<const T*>(blocks_.back().get()), std::ssize(host)};
  }

 private:
  void* allocate(Index bytes) {
    const std::shared_ptr<void> block = backend_->allocate(bytes);
    blocks_.push_back(block);
    return block.get();
  }

  Backend* backend_;
  std::vector<std::shared_ptr<const void>> blocks_;
};

/// Reads a tensor of any type as floats. For checks: it allocates.
inline std::vector<float> read_floats(Backend& backend, Tensor tensor) {
  Arena arena(backend);
  const View<float> floats = arena.zeros<float>(tensor.size);
  backend.run(Pointwise{tensor, as_tensor(floats)});
  return backend.download(floats);
}

/// Rounds floats into a tensor of any type. For checks: it allocates.
inline void write_floats(Backend& backend, Tensor tensor, const std::vector<float>& values) {
  Arena arena(backend);
  backend.run(Pointwise{as_tensor(arena.copy_of(values)), tensor});
}

}  // namespace vqmorph
