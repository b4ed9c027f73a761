#pragma once

#include "kernels/backend.hpp"

namespace vqmorph {

/// An array of a back end with its host side, for copies that the host need not wait for. The host
/// must not touch it from `send` or `fetch` until the back end has been synchronised.
template <class T>
class Staged {
 public:
  explicit Staged(Backend& backend) : backend_(&backend) {}

  /// It loses the contents. Its memory only grows.
  void resize(Index count) {
    if (count > capacity_) {
      const Index capacity = std::max(count, capacity_ + capacity_ / 2);
      *this = Staged(*backend_);
      block_ = backend_->allocate(capacity * Index{sizeof(T)});
      capacity_ = capacity;
    }
    size_ = count;
  }

  /// Gives back its memory, if that is large.
  void trim() {
    if (capacity_ * Index{sizeof(T)} > Index{8} << 20) {
      *this = Staged(*backend_);
    }
  }

  /// It is made when it is first wanted, since pinning memory is slow.
  [[nodiscard]] std::span<T> host() {
    if (!host_ && block_) {
      host_ = backend_->host_side(block_, capacity_ * Index{sizeof(T)});
    }
    return {static_cast<T*>(host_.get()), static_cast<std::size_t>(size_)};
  }
  [[nodiscard]] View<T> device() const { return {static_cast<T*>(block_.get()), size_}; }

  void send() { backend_->start_copy(block_.get(), host().data(), size_ * Index{sizeof(T)}); }
  void fetch() { backend_->start_copy(host().data(), block_.get(), size_ * Index{sizeof(T)}); }

 private:
  Backend* backend_;
  std::shared_ptr<void> block_;
  std::shared_ptr<void> host_;
  Index size_ = 0;
  Index capacity_ = 0;
};

}  // namespace vqmorph
