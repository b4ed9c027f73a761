#include "kernels/cuda/cudnn_plan.hpp"

#include <algorithm>
#include <optional>

#include "base/error.hpp"

namespace vqmorph::cuda {
namespace {

bool acceptable(const Descriptor& config, Dtype type) {
  const Descriptor engine =
      config.parts(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1).at(0);
  const auto spoils = [type](cudnnBackendNumericalNote_t note) {
    // On fp32 data a tensor core means TF32, with ten bits of mantissa.
    return note == CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC ||
           note == CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS ||
           note == CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION ||
           (note == CUDNN_NUMERICAL_NOTE_TENSOR_CORE && type == Dtype::kF32);
  };
  const auto behaviour = engine.values<cudnnBackendBehaviorNote_t>(CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE,
                                                                   CUDNN_BEHAVIOR_NOTE_TYPE_COUNT);
  return std::ranges::count(behaviour, CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION) == 0 &&
         std::ranges::none_of(
             engine.values<cudnnBackendNumericalNote_t>(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE,
                                                        CUDNN_NUMERICAL_NOTE_TYPE_COUNT),
             spoils);
}

/// Each plan keeps a workspace of its own, and FFT engines can ask for gigabytes.
Index workspace_limit(const ConvShape& shape) {
  return (Index{64} << 20) + 16 * (shape.fine_count() + shape.coarse_count());
}

std::optional<ConvPlan> find_plan(const PlanTarget& target, const ConvProblem& problem,
                                  cudnnBackendHeurMode_t mode) {
  const auto* handle = std::get_if<cudnnHandle_t>(&target);
  const auto* device = std::get_if<Descriptor>(&target);

  Descriptor graph(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
  graph.set(CUDNN_ATTR_OPERATIONGRAPH_OPS, describe_operations(problem));
  if (handle != nullptr) {
    graph.set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, *handle);
  }
  if (!graph.try_finalize()) {
    return std::nullopt;
  }

  Descriptor heuristic(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  heuristic.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph).set(CUDNN_ATTR_ENGINEHEUR_MODE, mode);
  if (device != nullptr) {
    heuristic.set(CUDNN_ATTR_ENGINEHEUR_DEVICEPROP, *device);
  }
  if (!heuristic.try_finalize()) {
    return std::nullopt;
  }

  for (const Descriptor& config :
       heuristic.parts(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR,
                       heuristic.count(CUDNN_ATTR_ENGINEHEUR_RESULTS))) {
    if (!acceptable(config, problem.type)) {
      continue;
    }
    Descriptor plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    plan.set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, config);
    if (handle != nullptr) {
      plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, *handle);
    } else if (device != nullptr) {
      plan.set(CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP, *device);
    }
    if (plan.try_finalize()) {
      const Index bytes =
          plan.values<std::int64_t>(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, 1).at(0);
      if (bytes <= workspace_limit(problem.shape)) {
        return ConvPlan{problem, plan, bytes};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

ConvProblem problem_of(const Convolve& op) {
  ConvProblem problem{op.shape, op.input.type,
                      op.transposed ? ConvPass::kBackwardData : ConvPass::kForward};
  if (!op.transposed && op.epilogue.bias && !op.epilogue.gate) {
    problem.bias = true;
    problem.add = static_cast<bool>(op.epilogue.add);
    problem.relu = op.epilogue.relu;
  }
  return problem;
}

ConvProblem problem_of(const WeightGradient& op) {
  return {op.shape, op.fine.type, ConvPass::kBackwardWeights};
}

std::optional<ConvPlan> plan_convolution(const PlanTarget& target, const ConvProblem& problem) {
  const ConvProblem plain{problem.shape, problem.type, problem.pass};
  // A fast engine and our own epilogue beat a fused engine from the fallback list.
  std::optional<ConvPlan> plan;
  if (problem.fused() && problem.shape.size > 1) {
    plan = find_plan(target, problem, CUDNN_HEUR_MODE_A);
  }
  if (problem.shape.is_matrix_product()) {
    return plan;
  }
  for (const auto mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
    if (!plan) {
      plan = find_plan(target, plain, mode);
    }
  }
  if (!plan) {
    const ConvShape& shape = problem.shape;
    fail(
        "cuDNN has no deterministic {} engine for pass {} of a {}x{} convolution, {} to {} "
        "channels",
        name_of(problem.type), static_cast<int>(problem.pass), shape.kernel, shape.kernel,
        shape.channels, shape.filters);
  }
  return plan;
}

}  // namespace vqmorph::cuda
