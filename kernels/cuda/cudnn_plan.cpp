#include "kernels/cuda/cudnn_plan.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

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

/// The engines' configurations, best first.
std::vector<Descriptor> ranked_engines(const PlanTarget& target, const ConvProblem& problem,
                                       cudnnBackendHeurMode_t mode) {
  Descriptor graph(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
  target(graph.set(CUDNN_ATTR_OPERATIONGRAPH_OPS, describe_operations(problem)));
  Descriptor heuristic(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  target(heuristic.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph.finalize())
             .set(CUDNN_ATTR_ENGINEHEUR_MODE, mode));
  heuristic.finalize();
  return heuristic.parts(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR,
                         heuristic.count(CUDNN_ATTR_ENGINEHEUR_RESULTS));
}

ConvPlan finalize_plan(const PlanTarget& target, const ConvProblem& problem,
                       const Descriptor& config) {
  Descriptor plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
  target(plan.set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, config));
  const Index bytes =
      plan.finalize().values<std::int64_t>(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, 1).at(0);
  if (bytes > workspace_limit(problem.shape)) {
    fail("an engine wants a workspace of {} MiB", bytes >> 20);
  }
  return {problem, plan, bytes};
}

std::string describe(const ConvProblem& problem) {
  constexpr std::array kPasses{"forward pass", "input gradient", "weight gradient"};
  const ConvShape& shape = problem.shape;
  return fmt::format("the {} of a {}x{} convolution from {} to {} channels in {}",
                     kPasses.at(static_cast<std::size_t>(problem.pass)), shape.kernel, shape.kernel,
                     shape.channels, shape.filters, name_of(problem.type));
}

}  // namespace

PlanTarget target_of(cudnnHandle_t handle) {
  return [handle](Descriptor& descriptor) {
    if (descriptor.type() == CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR) {
      descriptor.set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, handle);
    } else if (descriptor.type() == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR) {
      descriptor.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, handle);
    }
  };
}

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

ConvProblem plan_convolution(const PlanTarget& target, const ConvProblem& problem,
                             const std::function<void(const ConvPlan&)>& trial) {
  // A fast engine and our own epilogue beat a fused engine from the fallback list.
  const ConvProblem plain{problem.shape, problem.type, problem.pass};
  std::vector searches{std::pair(plain, CUDNN_HEUR_MODE_A),
                       std::pair(plain, CUDNN_HEUR_MODE_FALLBACK)};
  if (problem.fused()) {
    searches.insert(searches.begin(), {problem, CUDNN_HEUR_MODE_A});
  }
  std::vector<std::string> errors;
  const auto succeeds = [&](const auto& step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      errors.emplace_back(error.what());
      return false;
    }
  };
  Index offered = 0;
  for (const auto& search : searches) {
    std::vector<Descriptor> engines;
    succeeds([&] { engines = ranked_engines(target, search.first, search.second); });
    offered += std::ssize(engines);
    for (const Descriptor& config : engines) {
      if (acceptable(config, problem.type) &&
          succeeds([&] { trial(finalize_plan(target, search.first, config)); })) {
        return search.first;
      }
    }
  }
  if (errors.empty()) {
    fail("none of cuDNN's {} engines for {} is deterministic, precompiled and of full precision",
         offered, describe(problem));
  }
  // The first error may be the cause of the rest, and the last is of the plainest request.
  fail("cuDNN cannot do {}: {}{}", describe(problem), errors.front(),
       errors.back() == errors.front() ? "" : "; and at the last try, " + errors.back());
}

}  // namespace vqmorph::cuda
