#pragma once

#include <cudnn.h>

#include <cstddef>
#include <cstring>
#include <map>
#include <vector>

namespace vqmorph::emulator {

/// What an emulated cuDNN descriptor is: the attributes that were set on it.
struct Node {
  cudnnBackendDescriptorType_t type{};
  std::map<cudnnBackendAttributeName_t, std::vector<std::byte>> attributes{};
  int engine = 0;  ///< Of an engine or its configuration: its place in the heuristic's order.

  template <class T>
  [[nodiscard]] std::vector<T> all(cudnnBackendAttributeName_t name) const {
    const std::vector<std::byte>& bytes = attributes.at(name);
    std::vector<T> values(bytes.size() / sizeof(T));
    std::memcpy(static_cast<void*>(values.data()), bytes.data(), bytes.size());
    return values;
  }
  template <class T>
  [[nodiscard]] T one(cudnnBackendAttributeName_t name) const {
    return all<T>(name).at(0);
  }
  [[nodiscard]] const Node& part(cudnnBackendAttributeName_t name, std::size_t i = 0) const {
    return *static_cast<const Node*>(all<void*>(name).at(i));
  }
};

/// Computes an operation graph on the memory that a variant pack names, from the descriptors alone.
void interpret(const Node& graph, const Node& pack);

/// Whether graphs of more than one operation get an engine.
void set_fusion(bool offered);

/// The last to be executed.
int& latest_engine();

}  // namespace vqmorph::emulator
