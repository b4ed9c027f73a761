// Chooses who convolves. Our own kernels take the thin layers: an image's convolution, and a 1x1
// convolution with few terms in a sum. Any other 1x1 convolution is a matrix product for cuBLAS,
// and the rest go to cuDNN.
#include "kernels/cuda/convolution.hpp"

#include <vector>

#include "base/error.hpp"
#include "kernels/cuda/cudnn_plan.hpp"
#include "kernels/cuda/matmul.hpp"
#include "kernels/cuda/plans.hpp"
#include "kernels/cuda/thin_convolution.hpp"

namespace vqmorph::cuda {
namespace {

/// Past these, tensor cores should gain more than a launch costs. No GPU has timed that yet.
constexpr Index kMaxThinTerms = 128;
constexpr Index kMaxThinWeights = 16384;

struct Operands {
  Tensor fine;
  Tensor weights;
  Tensor coarse;
  Epilogue epilogue{};
};

Operation attach(Context& context, const ConvPlan& plan, const Operands& operands) {
  std::vector<std::int64_t> uids{kFineUid, kWeightsUid, kCoarseUid};
  std::vector<void*> pointers{operands.fine.data, operands.weights.data, operands.coarse.data};
  if (plan.problem.bias) {
    uids.push_back(kBiasUid);
    pointers.push_back(operands.epilogue.bias.data);
  }
  if (plan.problem.add) {
    uids.push_back(kAddUid);
    pointers.push_back(operands.epilogue.add.data);
  }
  const std::shared_ptr<void> workspace = context.allocate(plan.workspace_bytes);
  const Descriptor pack = Descriptor(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
                              .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, uids)
                              .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, pointers)
                              .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, workspace.get())
                              .finalize();
  return holding(workspace, [handle = context.cudnn_handle(), plan = plan.plan, pack] {
    check(cudnn().execute(handle, plan.get(), pack.get()), "cudnnBackendExecute");
  });
}

struct CudnnOperation {
  Operation operation;
  bool fused = false;
};

/// A plan that cuDNN has finalised can still fail when it runs, so each is run once here.
CudnnOperation plan_on_cudnn(Context& context, const ConvProblem& problem,
                             const Operands& operands) {
  Operation operation;
  const auto trial = [&](const ConvPlan& plan) {
    try {
      operation = attach(context, plan, operands);
      operation();
      context.synchronize();
    } catch (const Error&) {
      cudaGetLastError();  // Or the next launch would report this failure as its own.
      throw;
    }
  };
  const bool fused = plan_convolution(target_of(context.cudnn_handle()), problem, trial).fused();
  return {operation, fused};
}

}  // namespace

Operation plan(Context& context, const Convolve& op) {
  const ConvShape& shape = op.shape;
  const Index terms = op.transposed ? shape.filters : shape.channels;
  if (shape.is_of_image() || (shape.is_matrix_product() && terms <= kMaxThinTerms)) {
    return plan_thin(context, op);
  }
  Pointwise rest{op.output, op.output, op.epilogue};
  Operation product;
  if (shape.is_matrix_product()) {
    product = plan_matmul(context, shape.coarse_pixels(), terms,
                          op.transposed ? shape.channels : shape.filters, {op.input},
                          {op.weights, !op.transposed}, op.output);
  } else {
    const CudnnOperation planned =
        plan_on_cudnn(context, problem_of(op),
                      {op.transposed ? op.output : op.input, op.weights,
                       op.transposed ? op.input : op.output, op.epilogue});
    product = planned.operation;
    if (planned.fused) {
      rest.epilogue = {.rectified = op.epilogue.rectified};
    }
  }
  return rest.epilogue.empty() ? product : chain({product, plan(context, rest)});
}

bool is_thin(const WeightGradient& op) {
  return op.shape.is_of_image() ||
         (op.shape.is_matrix_product() && op.shape.weight_count() <= kMaxThinWeights);
}

Operation plan_by_library(Context& context, const WeightGradient& op, GradientSums& sums) {
  const ConvShape& shape = op.shape;
  if (shape.is_matrix_product()) {
    return plan_matmul(context, shape.filters, shape.coarse_pixels(), shape.channels,
                       {op.coarse, true}, {op.fine}, as_tensor(op.gradient));
  }
  // The precompiled engines sum in fp32 but write the gradient in the type of their inputs.
  const Tensor gradient = op.fine.type == Dtype::kF32
                              ? as_tensor(op.gradient)
                              : sums.add_widening(op.gradient, op.fine.type);
  return plan_on_cudnn(context, problem_of(op), {op.fine, gradient, op.coarse}).operation;
}

Operation plan(Context& context, const WeightGradient& op) {
  GradientSums sums(context);
  Operation product = chain({});
  if (is_thin(op)) {
    sums.add(op);
  } else {
    product = plan_by_library(context, op, sums);
  }
  return chain({product, sums.plan_shares(), sums.plan_totals()});
}

}  // namespace vqmorph::cuda
