#include "kernels/variants.hpp"

#include <fmt/ranges.h>

#include <set>

#include "base/error.hpp"
#include "kernels/wrapped_backend.hpp"

namespace vqmorph {

Operation KernelVariant::plan_on(Backend& backend, const OperationSpec& spec) const {
  if (device != backend.name() || operation != name_of(spec)) {
    return {};
  }
  const auto scratch = std::make_shared<Arena>(backend);
  Operation planned = plan(*scratch, spec);
  return planned ? holding(scratch, std::move(planned)) : Operation();
}

std::vector<KernelVariant>& kernel_variants() {
  static std::vector<KernelVariant> all;
  return all;
}

std::unique_ptr<Backend> with_variant(std::unique_ptr<Backend> backend, const std::string& name,
                                      const GpuTrial& trial) {
  std::set<std::string> names;
  for (const KernelVariant& variant : kernel_variants()) {
    if (variant.device == backend->name()) {
      names.insert(variant.name);
    }
  }
  if (!names.contains(name)) {
    fail<InvalidOption>("there is no `kernel` called {} for the `device` {}{}{}", name,
                        backend->name(), names.empty() ? "" : ", but only ",
                        fmt::join(names, ", "));
  }
  const auto used = std::make_shared<bool>(false);
  const auto planner = [name, used](Backend& inner, const OperationSpec& spec) {
    for (const KernelVariant& variant : kernel_variants()) {
      if (Operation planned = variant.name == name ? variant.plan_on(inner, spec) : Operation()) {
        *used = true;
        return planned;
      }
    }
    return Operation();
  };
  auto wrapped =
      std::make_unique<WrappedBackend>(planner, std::move(backend), ", with the kernel " + name);
  if (const std::string failure = failure_of([&] { trial(*wrapped); }); !failure.empty()) {
    fail("`kernel` {} fails the self-test: {}", name, failure);
  }
  if (!*used) {
    fail<InvalidOption>("`kernel` {} takes none of the operations that this run has", name);
  }
  return wrapped;
}

}  // namespace vqmorph
