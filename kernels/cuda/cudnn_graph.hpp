#pragma once

#include <cstdint>
#include <vector>

#include "kernels/conv_shape.hpp"
#include "kernels/cuda/cudnn_descriptor.hpp"
#include "kernels/tensor.hpp"

namespace vqmorph::cuda {

enum class ConvPass : std::uint8_t { kForward, kBackwardData, kBackwardWeights };

/// One convolution pass, and what is fused onto it. Only the forward pass has precompiled fusions.
struct ConvProblem {
  ConvShape shape;
  Dtype type = Dtype::kF32;
  ConvPass pass = ConvPass::kForward;
  bool bias = false;
  bool add = false;
  bool relu = false;

  [[nodiscard]] bool fused() const { return bias || add || relu; }
  auto operator<=>(const ConvProblem&) const = default;
};

/// The names by which a variant pack binds memory to the graph's tensors.
inline constexpr std::int64_t kFineUid = 1;
inline constexpr std::int64_t kWeightsUid = 2;
inline constexpr std::int64_t kCoarseUid = 3;
inline constexpr std::int64_t kBiasUid = 4;
inline constexpr std::int64_t kAddUid = 5;

/// The operations of the problem's graph, in order.
std::vector<Descriptor> describe_operations(const ConvProblem& problem);

}  // namespace vqmorph::cuda
