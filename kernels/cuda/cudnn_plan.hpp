#pragma once

#include <functional>

#include "kernels/cuda/cudnn_graph.hpp"
#include "kernels/operations.hpp"

namespace vqmorph::cuda {

/// Tells an operation graph, a heuristic or an execution plan which GPU it is for.
using PlanTarget = std::function<void(Descriptor&)>;

PlanTarget target_of(cudnnHandle_t handle);

struct ConvPlan {
  ConvProblem problem;  ///< What the plan does: less than was asked if no engine fuses it.
  Descriptor plan;
  Index workspace_bytes = 0;
};

ConvProblem problem_of(const Convolve& op);
ConvProblem problem_of(const WeightGradient& op);

/// Offers precompiled, deterministic plans to `trial`, in the order of cuDNN's heuristics, until it
/// takes one without throwing. Returns what that plan does. Timing the candidates would let two
/// runs choose differently, and so give different models from one seed.
ConvProblem plan_convolution(const PlanTarget& target, const ConvProblem& problem,
                             const std::function<void(const ConvPlan&)>& trial);

}  // namespace vqmorph::cuda
