// A 1x1 convolution of an NHWC map is a matrix product. It goes to cuBLAS, unless cuDNN can fuse
// its bias, residual and ReLU onto it; the rest go to cuDNN.
#include <vector>

#include "kernels/cuda/cudnn_plan.hpp"
#include "kernels/cuda/matmul.hpp"
#include "kernels/cuda/plans.hpp"

namespace vqmorph::cuda {
namespace {

Operation attach(Context& context, const ConvPlan& plan, Tensor fine, Tensor weights, Tensor coarse,
                 const Epilogue& epilogue = {}) {
  std::vector<std::int64_t> uids{kFineUid, kWeightsUid, kCoarseUid};
  std::vector<void*> pointers{fine.data, weights.data, coarse.data};
  if (plan.problem.bias) {
    uids.push_back(kBiasUid);
    pointers.push_back(epilogue.bias.data);
  }
  if (plan.problem.add) {
    uids.push_back(kAddUid);
    pointers.push_back(epilogue.add.data);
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

}  // namespace

Operation plan(Context& context, const Convolve& op) {
  const ConvShape& shape = op.shape;
  Epilogue rest = op.epilogue;
  Operation product;
  if (const auto chosen = plan_convolution(context.cudnn_handle(), problem_of(op))) {
    product = attach(context, *chosen, op.transposed ? op.output : op.input, op.weights,
                     op.transposed ? op.input : op.output, op.epilogue);
    if (chosen->problem.fused()) {
      rest = {};
    }
  } else {
    const Index from = op.transposed ? shape.filters : shape.channels;
    const Index to = op.transposed ? shape.channels : shape.filters;
    product = plan_matmul(context, shape.coarse_pixels(), from, to, {op.input},
                          {op.weights, !op.transposed}, op.output);
  }
  return rest.empty() ? product
                      : chain({product, plan(context, Pointwise{op.output, op.output, rest})});
}

Operation plan(Context& context, const WeightGradient& op) {
  const ConvShape& shape = op.shape;
  const Tensor gradient = as_tensor(op.gradient);
  const auto chosen = plan_convolution(context.cudnn_handle(), problem_of(op));
  if (!chosen) {
    return plan_matmul(context, shape.filters, shape.coarse_pixels(), shape.channels,
                       {op.coarse, true}, {op.fine}, gradient);
  }
  if (op.fine.type == Dtype::kF32) {
    return attach(context, *chosen, op.fine, gradient, op.coarse);
  }
  // The precompiled engines sum in fp32 but write the gradient in the type of their inputs.
  const std::shared_ptr<void> memory = context.allocate(gradient.size * size_of(op.fine.type));
  const Tensor narrow{memory.get(), gradient.size, op.fine.type};
  return holding(memory, chain({attach(context, *chosen, op.fine, narrow, op.coarse),
                                plan(context, Pointwise{narrow, gradient})}));
}

}  // namespace vqmorph::cuda
