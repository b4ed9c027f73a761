#pragma once

#include <string_view>

#include "kernels/backend.hpp"
#include "kernels/cpu/pairs/layout.hpp"

namespace vqmorph::cpu {

/// The three scans of ClosePairs, compiled for one instruction set.
struct PairKernel {
  using Rows = std::span<const PairRow>;

  std::string_view name;
  /// In a vector. GroupScan takes a quarter as many columns, HistogramScan as many, and SlicedScan
  /// eight times as many.
  int bytes;
  void (*scan_group)(const ClosePairs&, Rows, const PairGroup&, std::span<PairHit>& hits);
  void (*scan_histograms)(const ClosePairs&, Rows, ClusterList, std::uint64_t* near);
  void (*scan_slices)(const ClosePairs&, Rows, ClusterList, std::vector<ClosePair>& pairs);
};

/// The kernels that this processor can run, fastest first.
std::vector<PairKernel> pair_kernels();

Operation plan(const ClosePairs& op, PairKernel kernel);

}  // namespace vqmorph::cpu
