#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

#include "kernels/cuda/vendor.hpp"

namespace vqmorph::cuda {

/// A descriptor of cuDNN's backend (graph) API. Each C++ type maps to one attribute type, so the
/// two cannot disagree. It keeps the descriptors that it refers to alive.
class Descriptor {
 public:
  using Attribute = cudnnBackendAttributeName_t;

  explicit Descriptor(cudnnBackendDescriptorType_t type);

  [[nodiscard]] cudnnBackendDescriptor_t get() const { return state_->handle; }
  [[nodiscard]] cudnnBackendDescriptorType_t type() const { return type_; }

  template <class T>
  Descriptor& set(Attribute name, const std::vector<T>& values) {
    return set_raw(name, type_of<T>(), std::ssize(values), static_cast<const void*>(values.data()));
  }
  template <class T>
  Descriptor& set(Attribute name, const T& value) {
    return set_raw(name, type_of<T>(), 1, static_cast<const void*>(&value));
  }
  Descriptor& set(Attribute name, const std::vector<Descriptor>& parts);
  Descriptor& set(Attribute name, const Descriptor& part) { return set(name, std::vector{part}); }

  Descriptor& finalize();

  /// Reads up to `capacity` values.
  template <class T>
  [[nodiscard]] std::vector<T> values(Attribute name, std::int64_t capacity) const {
    std::vector<T> result(capacity);
    result.resize(get_raw(name, type_of<T>(), capacity, result.data()));
    return result;
  }
  /// Reads up to `capacity` descriptors of the given type.
  [[nodiscard]] std::vector<Descriptor> parts(Attribute name, cudnnBackendDescriptorType_t type,
                                              std::int64_t capacity) const;
  /// How many descriptors the attribute holds.
  [[nodiscard]] std::int64_t count(Attribute name) const;

 private:
  struct State {
    State() = default;
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() {
      if (handle != nullptr) {
        cudnn().destroy_descriptor(handle);
      }
    }

    cudnnBackendDescriptor_t handle = nullptr;
    std::vector<std::shared_ptr<State>> needs;
  };

  template <class T>
  static constexpr cudnnBackendAttributeType_t type_of() {
    if constexpr (std::is_same_v<T, std::int64_t>) {
      return CUDNN_TYPE_INT64;
    } else if constexpr (std::is_same_v<T, bool>) {
      return CUDNN_TYPE_BOOLEAN;
    } else if constexpr (std::is_same_v<T, char>) {
      return CUDNN_TYPE_CHAR;
    } else if constexpr (std::is_same_v<T, float>) {
      return CUDNN_TYPE_FLOAT;
    } else if constexpr (std::is_same_v<T, void*>) {
      return CUDNN_TYPE_VOID_PTR;
    } else if constexpr (std::is_same_v<T, cudnnHandle_t>) {
      return CUDNN_TYPE_HANDLE;
    } else if constexpr (std::is_same_v<T, cudnnDataType_t>) {
      return CUDNN_TYPE_DATA_TYPE;
    } else if constexpr (std::is_same_v<T, cudnnConvolutionMode_t>) {
      return CUDNN_TYPE_CONVOLUTION_MODE;
    } else if constexpr (std::is_same_v<T, cudnnPointwiseMode_t>) {
      return CUDNN_TYPE_POINTWISE_MODE;
    } else if constexpr (std::is_same_v<T, cudnnBackendHeurMode_t>) {
      return CUDNN_TYPE_HEUR_MODE;
    } else if constexpr (std::is_same_v<T, cudnnBackendNumericalNote_t>) {
      return CUDNN_TYPE_NUMERICAL_NOTE;
    } else {
      static_assert(std::is_same_v<T, cudnnBackendBehaviorNote_t>);
      return CUDNN_TYPE_BEHAVIOR_NOTE;
    }
  }

  Descriptor& set_raw(Attribute name, cudnnBackendAttributeType_t type, std::int64_t count,
                      const void* values);
  std::int64_t get_raw(Attribute name, cudnnBackendAttributeType_t type, std::int64_t capacity,
                       void* values) const;

  cudnnBackendDescriptorType_t type_;
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace vqmorph::cuda
