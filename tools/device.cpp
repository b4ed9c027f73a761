#include "tools/device.hpp"

#include <fmt/format.h>

namespace vqmorph {
namespace {

Device device_named(const std::string& name) {
  if (name == "auto") {
    return Device::kAuto;
  }
  return name == "cpu" ? Device::kCpu : Device::kCuda;
}

}  // namespace

Dtype type_for(const Backend& backend, const std::string& precision) {
  return precision == "fp32" ? Dtype::kF32 : backend.fastest_type();
}

ChosenDevice::ChosenDevice(const CommonOptions& common, const GpuTrial& trial, int turn)
    : selection_(select_backend(device_named(common.device), trial, turn)) {}

void ChosenDevice::announce(const Console& console) const {
  console.note(fmt::format("device: {} ({}), because {}", backend().name(), backend().description(),
                           selection_.reason));
}

}  // namespace vqmorph
