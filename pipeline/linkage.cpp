#include "pipeline/linkage.hpp"

#include <array>

#include "cluster/partition.hpp"

namespace vqmorph {

std::vector<double> linkage_matrix(const CodeMatrix& codes, std::string_view method,
                                   const Compute& compute, const Observer& observer) {
  if (std::ranges::count(std::array{"ward", "average", "complete", "single"}, method) == 0) {
    fail<InvalidOption>("`method` is {}, and must be ward, average, complete or single", method);
  }
  if (codes.rows() < 2) {
    fail("a linkage needs two or more rows of one or more numbers");
  }
  const ScopedThreads threads(compute.threads);
  const ClusterOptions options{&cluster_method_named(method), 1};
  require_feasible(codes.rows(), options);
  const DeviceChoice device =
      open_device(compute, [&](Backend& gpu) { check_against_cpu(gpu, codes); });
  std::vector<std::string> ids(codes.rows());
  std::ranges::generate(ids, [row = 0]() mutable { return fmt::format("{:08}", row++); });
  Partition found = partition_galaxies(*device.backend, ids, codes, {}, options, observer);
  return std::get<std::vector<double>>(std::move(found.datasets.front().values));
}

}  // namespace vqmorph
