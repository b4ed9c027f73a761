#include <algorithm>

#include "cluster/methods/list.hpp"

namespace vqmorph {

LinkOptions ClusterJob::link_options() const {
  return {[this](const LinkProgress& now) {
    constexpr Index kSteps = 100;
    observer->report({fmt::format("pass {}", now.pass),
                      kSteps * now.pairs_done / std::max<Index>(now.pairs, 1), kSteps,
                      fmt::format("{} clusters to merge", now.clusters)});
  }};
}

const std::vector<ClusterMethod>& cluster_methods() {
#define VQ_CALL(name) name(),
  static const std::vector<ClusterMethod> kAll{VQ_EACH_METHOD(VQ_CALL)};
  return kAll;
}

const ClusterMethod& cluster_method_named(std::string_view name) {
  const auto found = std::ranges::find(cluster_methods(), name, &ClusterMethod::name);
  if (found == cluster_methods().end()) {
    fail<InvalidOption>("there is no `method` called {}", name);
  }
  return *found;
}

}  // namespace vqmorph
