#pragma once

#include <optional>
#include <variant>

#include "kernels/cuda/cudnn_graph.hpp"
#include "kernels/operations.hpp"

namespace vqmorph::cuda {

/// The GPU to plan for: a real one's handle, or a device-properties descriptor, which needs none.
using PlanTarget = std::variant<cudnnHandle_t, Descriptor>;

struct ConvPlan {
  ConvProblem problem;  ///< What the plan does: less than was asked if no engine fuses it.
  Descriptor plan;
  Index workspace_bytes = 0;
};

ConvProblem problem_of(const Convolve& op);
ConvProblem problem_of(const WeightGradient& op);

/// The best precompiled, deterministic engine by cuDNN's heuristics. Timing the candidates would
/// let two runs choose differently, and so give different models from one seed. Empty for a matrix
/// product that cuDNN would fuse nothing onto, and for a dense layer: those are for cuBLAS.
std::optional<ConvPlan> plan_convolution(const PlanTarget& target, const ConvProblem& problem);

}  // namespace vqmorph::cuda
