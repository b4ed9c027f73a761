#include "kernels/cuda/cudnn_descriptor.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace vqmorph::cuda {
namespace {

std::vector<cudnnBackendDescriptor_t> handles_of(const std::vector<Descriptor>& descriptors) {
  std::vector<cudnnBackendDescriptor_t> handles(descriptors.size());
  std::ranges::transform(descriptors, handles.begin(), &Descriptor::get);
  return handles;
}

}  // namespace

Descriptor::Descriptor(cudnnBackendDescriptorType_t type) : type_(type) {
  check(cudnn().create_descriptor(type, &state_->handle), "cudnnBackendCreateDescriptor");
}

Descriptor& Descriptor::set(Attribute name, const std::vector<Descriptor>& parts) {
  for (const Descriptor& part : parts) {
    state_->needs.push_back(part.state_);
  }
  return set_raw(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, std::ssize(parts),
                 static_cast<const void*>(handles_of(parts).data()));
}

Descriptor& Descriptor::finalize() {
  check(cudnn().finalize(get()),
        fmt::format("cudnnBackendFinalize of descriptor type {}", static_cast<int>(type_)));
  return *this;
}

std::vector<Descriptor> Descriptor::parts(Attribute name, cudnnBackendDescriptorType_t type,
                                          std::int64_t capacity) const {
  // cuDNN fills in descriptors that the caller has created.
  std::vector<Descriptor> result;
  for (std::int64_t i = 0; i < capacity; ++i) {
    result.emplace_back(type).state_->needs.push_back(state_);
  }
  if (capacity > 0) {
    const std::int64_t found = get_raw(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, capacity,
                                       static_cast<void*>(handles_of(result).data()));
    result.erase(result.begin() + found, result.end());
  }
  return result;
}

std::int64_t Descriptor::count(Attribute name) const {
  return get_raw(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, nullptr);
}

Descriptor& Descriptor::set_raw(Attribute name, cudnnBackendAttributeType_t type,
                                std::int64_t count, const void* values) {
  check(cudnn().set_attribute(get(), name, type, count, values),
        fmt::format("cudnnBackendSetAttribute {}", static_cast<int>(name)));
  return *this;
}

std::int64_t Descriptor::get_raw(Attribute name, cudnnBackendAttributeType_t type,
                                 std::int64_t capacity, void* values) const {
  std::int64_t found = 0;
  check(cudnn().get_attribute(get(), name, type, capacity, &found, values),
        fmt::format("cudnnBackendGetAttribute {}", static_cast<int>(name)));
  return values == nullptr ? found : std::min(found, capacity);
}

}  // namespace vqmorph::cuda
