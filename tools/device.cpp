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

ChosenDevice::ChosenDevice(const CommonOptions& common, int turn)
    : selection_(select_backend(device_named(common.device), turn)) {}

Dtype ChosenDevice::type_for(const std::string& precision) const {
  return precision == "fp32" ? Dtype::kF32 : backend().fastest_type();
}

void ChosenDevice::announce(const Console& console) const {
  console.note(fmt::format("device: {} ({}), because {}", backend().name(), backend().description(),
                           selection_.reason));
}

}  // namespace vqmorph
