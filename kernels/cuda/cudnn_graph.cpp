#include "kernels/cuda/cudnn_graph.hpp"

#include <array>
#include <optional>

namespace vqmorph::cuda {
namespace {

using Numbers = std::vector<std::int64_t>;

cudnnDataType_t cudnn_type(Dtype type) {
  switch (type) {
    case Dtype::kBf16:
      return CUDNN_DATA_BFLOAT16;
    case Dtype::kF16:
      return CUDNN_DATA_HALF;
    default:
      return CUDNN_DATA_FLOAT;
  }
}

/// cuDNN takes dimensions in NCHW order whatever the layout; the strides make it NHWC.
Descriptor tensor(std::int64_t uid, Dtype type, Index count, Index channels, Index side,
                  bool is_virtual = false) {
  return Descriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, uid)
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, cudnn_type(type))
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, Numbers{count, channels, side, side})
      .set(CUDNN_ATTR_TENSOR_STRIDES, Numbers{side * side * channels, 1, side * channels, channels})
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, std::int64_t{16})
      .set(CUDNN_ATTR_TENSOR_IS_VIRTUAL, is_virtual)
      .finalize();
}

Descriptor convolution(const ConvShape& shape) {
  return Descriptor(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
      .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_DATA_FLOAT)
      .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_CROSS_CORRELATION)
      .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, std::int64_t{2})
      .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, Numbers(2, shape.pad_before()))
      .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, Numbers(2, shape.pad_after()))
      .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, Numbers(2, 1))
      .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, Numbers(2, shape.stride))
      .finalize();
}

/// The three passes take the same operands under different names.
struct PassNames {
  cudnnBackendDescriptorType_t type;
  Descriptor::Attribute fine, weights, coarse, convolution, alpha, beta;
};

constexpr std::array<PassNames, 3> kPassNames{{
    {CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
     CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
     CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
     CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA},
    {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA},
    {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA},
}};

Descriptor pointwise(cudnnPointwiseMode_t mode, const Descriptor& input,
                     const std::optional<Descriptor>& operand, const Descriptor& output) {
  Descriptor operation(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
  operation
      .set(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR,
           Descriptor(CUDNN_BACKEND_POINTWISE_DESCRIPTOR)
               .set(CUDNN_ATTR_POINTWISE_MODE, mode)
               .set(CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_DATA_FLOAT)
               .finalize())
      .set(CUDNN_ATTR_OPERATION_POINTWISE_XDESC, input)
      .set(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, output)
      .set(CUDNN_ATTR_OPERATION_POINTWISE_ALPHA1, 1.F)
      .set(CUDNN_ATTR_OPERATION_POINTWISE_ALPHA2, 1.F);
  if (operand) {
    operation.set(CUDNN_ATTR_OPERATION_POINTWISE_BDESC, *operand);
  }
  return operation.finalize();
}

}  // namespace

std::vector<Descriptor> describe_operations(const ConvProblem& problem) {
  const ConvShape& shape = problem.shape;
  const auto coarse = [&](std::int64_t uid) {
    return tensor(uid, problem.type, shape.batch, shape.filters, shape.coarse_size());
  };
  // A virtual tensor lives only in registers, in fp32.
  auto intermediate = [&, uid = kAddUid]() mutable {
    return tensor(++uid, Dtype::kF32, shape.batch, shape.filters, shape.coarse_size(), true);
  };

  const PassNames& names = kPassNames.at(static_cast<std::size_t>(problem.pass));
  Descriptor result = problem.fused() ? intermediate() : coarse(kCoarseUid);
  std::vector<Descriptor> operations{
      Descriptor(names.type)
          .set(names.fine, tensor(kFineUid, problem.type, shape.batch, shape.channels, shape.size))
          .set(names.weights,
               tensor(kWeightsUid, problem.type, shape.filters, shape.channels, shape.kernel))
          .set(names.coarse, result)
          .set(names.convolution, convolution(shape))
          .set(names.alpha, 1.F)
          .set(names.beta, 0.F)
          .finalize()};

  // The precompiled fusion is matched by this order: the residual, the bias, the ReLU.
  const auto append = [&](cudnnPointwiseMode_t mode, const std::optional<Descriptor>& operand,
                          bool last) {
    const Descriptor next = last ? coarse(kCoarseUid) : intermediate();
    operations.push_back(pointwise(mode, result, operand, next));
    result = next;
  };
  if (problem.add) {
    append(CUDNN_POINTWISE_ADD, coarse(kAddUid), !problem.bias && !problem.relu);
  }
  if (problem.bias) {
    append(CUDNN_POINTWISE_ADD, tensor(kBiasUid, problem.type, 1, shape.filters, 1), !problem.relu);
  }
  if (problem.relu) {
    append(CUDNN_POINTWISE_RELU_FWD, std::nullopt, true);
  }
  return operations;
}

}  // namespace vqmorph::cuda
