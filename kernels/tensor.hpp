#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/index.hpp"

namespace vqmorph {

/// How activations are stored. Sums, the master weights and their gradients are always fp32.
enum class Dtype : std::uint8_t { kF32, kBf16, kF16 };

constexpr Index size_of(Dtype type) { return type == Dtype::kF32 ? 4 : 2; }

constexpr std::string_view name_of(Dtype type) {
  switch (type) {
    case Dtype::kBf16:
      return "bf16";
    case Dtype::kF16:
      return "fp16";
    default:
      return "fp32";
  }
}

/// A back end's memory, not owned. It has no operator[] because the host may be unable to read it.
template <class T>
struct View {
  T* data = nullptr;
  Index size = 0;

  [[nodiscard]] View slice(Index offset, Index count) const { return {data + offset, count}; }
  explicit operator bool() const { return data != nullptr; }
  template <std::same_as<const T> Constant>
  operator View<Constant>() const {
    return {data, size};
  }
};

/// A view of floating-point numbers whose type is known at run time. Feature maps are NHWC.
/// The first number is aligned to 16 bytes.
struct Tensor {
  void* data = nullptr;
  Index size = 0;
  Dtype type = Dtype::kF32;

  [[nodiscard]] Tensor slice(Index offset, Index count) const {
    return {static_cast<std::byte*>(data) + offset * size_of(type), count, type};
  }
  [[nodiscard]] Index bytes() const { return size * size_of(type); }
  explicit operator bool() const { return data != nullptr; }
};

inline Tensor as_tensor(View<float> view) { return {view.data, view.size, Dtype::kF32}; }

}  // namespace vqmorph
